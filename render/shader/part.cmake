# A library of its own, so that reading a file needs nothing of the renderer.
followspot_module(shader
    shader/compile.cpp shader/glsl_source.cpp shader/isf_header.cpp shader/shader.cpp shader/shader_file.cpp
    shader/size_expression.cpp shader/translate.cpp)
target_link_libraries(followspot_shader
    PUBLIC followspot_gpu followspot_media
    PRIVATE glad nlohmann_json::nlohmann_json)
followspot_embed_text(followspot_shader shaders/isf.frag shaders/isf.vert shaders/isf_common.glsl)
target_link_libraries(followspot_render PUBLIC followspot_shader)
