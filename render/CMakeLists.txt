followspot_module(render FOLDERS . assets shader warp
    PUBLIC followspot_gpu followspot_media followspot_show
    PRIVATE glad nlohmann_json::nlohmann_json)
followspot_embed_text(followspot_render
    shaders/isf.frag shaders/isf.vert shaders/isf_common.glsl shaders/pattern.frag shaders/warp.glsl)

set(look_shaders
    objects.glsl copy.frag cover.glsl field.comp glow.glsl keep_out.vert label.glsl layer.glsl load.frag master.frag
    particles.glsl picture.glsl remember.comp ripples.glsl screen.vert shape.glsl skeleton.glsl slot.glsl spot.glsl
    test_card.frag trail.glsl)
foreach(name ${look_shaders})
    followspot_embed_text(followspot_render shaders/${name})
    string(APPEND look_shader_table "{\"${name}\",\n#include \"shaders/${name}.inc\"\n},\n")
endforeach()
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/embedded/look_shaders.inc CONTENT "${look_shader_table}")
