followspot_module(engine
    PUBLIC followspot_calibrate followspot_detect followspot_io followspot_media followspot_render followspot_track
    PRIVATE nlohmann_json::nlohmann_json PkgConfig::glib)
set_source_files_properties(rig_check.cpp PROPERTIES COMPILE_DEFINITIONS FOLLOWSPOT_VERSION="${PROJECT_VERSION}")
