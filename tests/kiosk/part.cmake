followspot_tests(kiosk cpu
    SOURCES kiosk/displays_test.cpp kiosk/recovery_test.cpp
    LIBRARIES test_files followspot_cli ${rapidcheck_library})
followspot_tests(kiosk_desktop gui
    SOURCES kiosk/kiosk_test.cpp kiosk/output_test.cpp kiosk/screen.cpp
    LIBRARIES test_files followspot_gpu PkgConfig::xrandr)
followspot_tests(soak gl SOURCES kiosk/soak_test.cpp LIBRARIES test_files nlohmann_json::nlohmann_json)
followspot_tests(install gl SOURCES kiosk/install_test.cpp LIBRARIES test_files)
target_compile_definitions(install_tests PRIVATE CMAKE_PROGRAM="${CMAKE_COMMAND}")
foreach(name kiosk_desktop soak install)
    add_dependencies(${name}_tests followspot)
endforeach()
