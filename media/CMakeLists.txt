followspot_module(media
    camera.cpp camera_list.cpp gst_pipeline.cpp gst_support.cpp jpeg.cpp recording.cpp recording_file.cpp replay.cpp
    source_watch.cpp still.cpp video_source.cpp
    content/typeface.cpp content/video_clip.cpp)
target_link_libraries(followspot_media
    PUBLIC followspot_core
    PRIVATE PkgConfig::freetype PkgConfig::gstreamer PkgConfig::stills)
