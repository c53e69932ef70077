target_sources(followspot_render PRIVATE warp/pattern_painter.cpp warp/warp.cpp)
followspot_embed_text(followspot_render shaders/pattern.frag shaders/screen.vert shaders/warp.glsl)
