pkg_check_modules(systemd REQUIRED IMPORTED_TARGET libsystemd)

target_sources(followspot_cli PRIVATE
    bench/soak.cpp
    kiosk/doctor.cpp kiosk/engine_process.cpp kiosk/kiosk_engine.cpp kiosk/kiosk_show.cpp kiosk/overlay.cpp
    kiosk/projector.cpp kiosk/supervisor.cpp kiosk/watchdog.cpp)
target_link_libraries(followspot_cli PRIVATE PkgConfig::glib PkgConfig::gstreamer PkgConfig::systemd)
