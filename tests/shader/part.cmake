followspot_tests(content cpu
    SOURCES shader/content_test.cpp
    LIBRARIES test_files followspot_media PkgConfig::gst_peers)

followspot_tests(shader gl
    SOURCES shader/dialect_test.cpp shader/draw_test.cpp shader/file_test.cpp shader/preview_test.cpp
            ${PROJECT_SOURCE_DIR}/app/cli/run_preview.cpp
    LIBRARIES test_files followspot_shader glad)
