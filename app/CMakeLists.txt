followspot_precompiled(widgets HEADERS QWidget LIBRARIES Qt6::Widgets)
followspot_module(console FOLDERS console PRECOMPILED widgets PUBLIC followspot_sim PRIVATE Qt6::Widgets)
qt_add_resources(followspot_console console PREFIX /
    BASE ${PROJECT_SOURCE_DIR}/resources FILES ${PROJECT_SOURCE_DIR}/resources/followspot.png)
qt_add_resources(followspot_console demo PREFIX /
    BASE ${PROJECT_SOURCE_DIR}/examples/media FILES ${PROJECT_SOURCE_DIR}/examples/media/sail.avi)

followspot_module(app FOLDERS bench cli kiosk run
    PUBLIC followspot_console
    PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json PkgConfig::clips PkgConfig::glib PkgConfig::gstreamer PkgConfig::systemd
            spdlog::spdlog opencv ${opencv_tracking_library})

add_executable(followspot main.cpp)
target_link_libraries(followspot PRIVATE followspot_app CLI11::CLI11)
target_compile_definitions(followspot PRIVATE FOLLOWSPOT_VERSION="${PROJECT_VERSION}")
set_target_properties(followspot PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
