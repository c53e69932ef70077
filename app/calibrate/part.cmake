target_sources(followspot_engine PRIVATE
    calibrate/calibration_file.cpp calibrate/capture_folder.cpp calibrate/lens_import.cpp calibrate/show_calibration.cpp)
target_link_libraries(followspot_engine PRIVATE PkgConfig::yaml)
followspot_embed_text(followspot_engine
    resources/calibrations/front.toml resources/calibrations/hall.toml resources/calibrations/table.toml)

target_sources(followspot_cli PRIVATE calibrate/commands.cpp calibrate/run_calibrate.cpp calibrate/run_map.cpp)
target_link_libraries(followspot_cli PRIVATE CLI11::CLI11)
