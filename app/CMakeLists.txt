followspot_module(engine
    calibrate/calibration_file.cpp calibrate/capture_folder.cpp calibrate/lens_import.cpp calibrate/show_calibration.cpp
    engine/calibration_job.cpp engine/capped_file.cpp engine/capture.cpp engine/engine.cpp engine/engine_rig.cpp
    engine/live_show.cpp engine/object_lock.cpp engine/recorder.cpp engine/setup.cpp engine/snapshot.cpp
    engine/timing_log.cpp engine/worker.cpp
    net/download.cpp net/model_store.cpp net/osc.cpp net/osc_inbox.cpp net/show_control.cpp net/track_packets.cpp
    net/track_sender.cpp net/tuio_input.cpp net/tuio_scene.cpp net/udp.cpp
    show/history.cpp show/save_file.cpp show/settings.cpp show/show.cpp show/show_document.cpp show/show_file.cpp
    show/toml.cpp show/toml_writer.cpp show/user_folders.cpp
    sim/closed_loop.cpp)
target_link_libraries(followspot_engine
    PUBLIC followspot_detect followspot_media followspot_render followspot_stage
    PRIVATE opencv PkgConfig::curl PkgConfig::glib PkgConfig::osc PkgConfig::yaml toml11::toml11)
followspot_embed_text(followspot_engine
    resources/calibrations/front.toml resources/calibrations/hall.toml resources/calibrations/table.toml)

followspot_module(ui
    ui/banner.cpp ui/calibration_pages.cpp ui/calibration_wizard.cpp ui/camera_panel.cpp ui/console.cpp ui/desk.cpp
    ui/editors.cpp ui/form.cpp ui/looks_panel.cpp ui/main_window.cpp ui/master_bar.cpp ui/model_panel.cpp
    ui/picture_view.cpp ui/projector_panel.cpp ui/setting_panels.cpp ui/setup_wizard.cpp ui/show_files.cpp
    ui/status_lights.cpp ui/theme.cpp ui/timing_charts.cpp ui/timing_panel.cpp ui/track_view.cpp ui/views_panel.cpp
    ui/widgets.cpp)
qt_add_resources(followspot_ui console PREFIX /
    BASE ${PROJECT_SOURCE_DIR}/resources FILES ${PROJECT_SOURCE_DIR}/resources/followspot.png)
target_link_libraries(followspot_ui PUBLIC followspot_engine PRIVATE Qt6::Widgets)

followspot_module(cli
    bench/contention.cpp bench/duty.cpp bench/fixtures.cpp bench/load_process.cpp bench/looks.cpp bench/model.cpp
    bench/slip.cpp bench/soak.cpp bench/swap.cpp bench/troupe.cpp
    calibrate/commands.cpp calibrate/run_calibrate.cpp calibrate/run_map.cpp
    cli/frame_log.cpp cli/json.cpp cli/log.cpp cli/run_check.cpp cli/run_detect.cpp cli/run_models.cpp
    cli/run_preview.cpp cli/run_reference.cpp cli/run_show.cpp cli/run_stats.cpp cli/run_track.cpp cli/show_run.cpp
    kiosk/doctor.cpp kiosk/engine_process.cpp kiosk/kiosk_engine.cpp kiosk/kiosk_show.cpp kiosk/overlay.cpp
    kiosk/projector.cpp kiosk/supervisor.cpp kiosk/watchdog.cpp)
target_link_libraries(followspot_cli
    PUBLIC followspot_ui
    PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json PkgConfig::glib PkgConfig::gstreamer PkgConfig::systemd
            spdlog::spdlog)

add_executable(followspot cli/main.cpp)
target_link_libraries(followspot PRIVATE followspot_cli CLI11::CLI11)
target_compile_definitions(followspot PRIVATE FOLLOWSPOT_VERSION="${PROJECT_VERSION}")
set_target_properties(followspot PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
