# A library of its own, so that reading a file needs nothing of the renderer.
followspot_module(shader
    shader/compile.cpp shader/glsl_source.cpp shader/isf_header.cpp shader/shader.cpp shader/shader_file.cpp
    shader/size_expression.cpp shader/translate.cpp)
target_link_libraries(followspot_shader
    PUBLIC followspot_gpu followspot_media
    PRIVATE glad nlohmann_json::nlohmann_json)
followspot_embed_text(followspot_shader shaders/isf.frag shaders/isf.vert shaders/isf_common.glsl)

followspot_module(render
    cast.cpp fader.cpp finisher.cpp glsl.cpp hang_guard.cpp keep_out.cpp layer_painter.cpp look_loader.cpp painter.cpp
    prepared.cpp render_loop.cpp tap.cpp
    assets/asset.cpp assets/lettering.cpp assets/shader_asset.cpp assets/still.cpp assets/uploader.cpp
    assets/video.cpp warp/pattern_painter.cpp warp/warp.cpp)
target_link_libraries(followspot_render PUBLIC followspot_shader PRIVATE glad)
followspot_embed_text(followspot_render shaders/pattern.frag shaders/warp.glsl)

set(look_shaders
    cast.glsl copy.frag cover.glsl field.comp glow.glsl keep_out.vert label.glsl layer.glsl load.frag master.frag
    particles.glsl picture.glsl remember.comp ripples.glsl screen.vert shape.glsl skeleton.glsl slot.glsl spot.glsl
    test_card.frag trail.glsl)
foreach(name ${look_shaders})
    followspot_embed_text(followspot_render shaders/${name})
    string(APPEND look_shader_table "{\"${name}\",\n#include \"shaders/${name}.inc\"\n},\n")
endforeach()
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/embedded/look_shaders.inc CONTENT "${look_shader_table}")
