followspot_module(render FOLDERS . assets shader warp
    PUBLIC followspot_gpu followspot_media followspot_show
    PRIVATE glad nlohmann_json::nlohmann_json)
followspot_embed_text(followspot_render
    shaders/isf.frag shaders/isf.vert shaders/isf_bodies.glsl shaders/isf_common.glsl shaders/pattern.frag
    shaders/screen.vert shaders/video.comp shaders/warp.glsl)
followspot_embed_folder(glsl.cpp shaders)
