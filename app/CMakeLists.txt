pkg_check_modules(glib REQUIRED IMPORTED_TARGET glib-2.0)

followspot_module(engine
    engine/calibration_job.cpp engine/capped_file.cpp engine/capture.cpp engine/engine.cpp engine/engine_rig.cpp engine/live_show.cpp
    engine/object_lock.cpp engine/recorder.cpp engine/setup.cpp engine/snapshot.cpp engine/timing_log.cpp engine/worker.cpp
    show/history.cpp show/save_file.cpp show/settings.cpp show/show.cpp show/show_document.cpp show/show_file.cpp
    show/toml.cpp show/toml_writer.cpp show/user_folders.cpp
    sim/closed_loop.cpp)
target_link_libraries(followspot_engine
    PUBLIC followspot_detect followspot_media followspot_render followspot_stage
    PRIVATE PkgConfig::glib toml11::toml11)

followspot_module(ui
    ui/banner.cpp ui/calibration_pages.cpp ui/calibration_wizard.cpp
    ui/camera_panel.cpp ui/console.cpp ui/desk.cpp ui/editors.cpp ui/form.cpp
    ui/looks_panel.cpp ui/main_window.cpp ui/master_bar.cpp ui/model_panel.cpp ui/picture_view.cpp
    ui/projector_panel.cpp ui/setup_wizard.cpp ui/show_files.cpp ui/status_lights.cpp ui/theme.cpp ui/timing_charts.cpp
    ui/timing_panel.cpp ui/track_view.cpp ui/views_panel.cpp ui/widgets.cpp)
qt_add_resources(followspot_ui console PREFIX /
    BASE ${PROJECT_SOURCE_DIR}/resources FILES ${PROJECT_SOURCE_DIR}/resources/followspot.png)
target_link_libraries(followspot_ui PUBLIC followspot_engine PRIVATE Qt6::Widgets)

followspot_module(cli
    bench/contention.cpp bench/duty.cpp bench/fixtures.cpp bench/load_process.cpp bench/model.cpp bench/slip.cpp
    bench/looks.cpp bench/swap.cpp bench/troupe.cpp
    cli/frame_log.cpp cli/json.cpp cli/log.cpp cli/run_check.cpp cli/run_detect.cpp cli/run_models.cpp
    cli/run_preview.cpp cli/run_show.cpp cli/run_stats.cpp cli/run_track.cpp cli/show_run.cpp)
target_link_libraries(followspot_cli PUBLIC followspot_ui PRIVATE nlohmann_json::nlohmann_json spdlog::spdlog)

add_executable(followspot cli/main.cpp)
target_link_libraries(followspot PRIVATE followspot_cli CLI11::CLI11)
target_compile_definitions(followspot PRIVATE FOLLOWSPOT_VERSION="${PROJECT_VERSION}")
set_target_properties(followspot PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Each adds its sources and libraries to the targets above.
foreach(part calibrate kiosk net)
    include(${part}/part.cmake)
endforeach()
