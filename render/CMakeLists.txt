followspot_module(render painter.cpp render_loop.cpp tap.cpp)
target_link_libraries(followspot_render PUBLIC followspot_gpu followspot_media PRIVATE glad)
followspot_embed_text(followspot_render
    shaders/light.frag shaders/light.glsl shaders/light.vert shaders/load.frag shaders/screen.vert shaders/slot.glsl)

include(shader/part.cmake)
include(warp/part.cmake)
