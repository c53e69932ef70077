target_sources(followspot_media PRIVATE content/typeface.cpp content/video_clip.cpp)
target_link_libraries(followspot_media PRIVATE PkgConfig::freetype)
