followspot_module(media
    camera.cpp camera_list.cpp gst_pipeline.cpp gst_support.cpp jpeg.cpp recording.cpp recording_file.cpp replay.cpp
    source_watch.cpp still.cpp video_source.cpp)
target_link_libraries(followspot_media PUBLIC followspot_core PRIVATE PkgConfig::gstreamer PkgConfig::stills)

include(content/part.cmake)
