find_package(GTest REQUIRED)
find_library(rapidcheck_library rapidcheck REQUIRED)
pkg_check_modules(gst_peers REQUIRED IMPORTED_TARGET gstreamer-base-1.0 gstreamer-rtsp-server-1.0)
include(GoogleTest)

add_library(test_files STATIC support/files.cpp support/onnx_builder.cpp support/program.cpp media/flaky_camera.cpp)
target_link_libraries(test_files PUBLIC followspot_world GTest::gmock GTest::gtest_main PRIVATE onnx_messages PkgConfig::gst_peers)
target_compile_definitions(test_files PUBLIC
    FOLLOWSPOT_SOURCE="${PROJECT_SOURCE_DIR}" FOLLOWSPOT_PROGRAM="${PROJECT_BINARY_DIR}/followspot")

add_library(test_checks STATIC
    support/plain_graph.cpp support/random_graph.cpp support/references.cpp support/ring_check.cpp)
target_link_libraries(test_checks
    PUBLIC test_files followspot_detect followspot_render
    PRIVATE glad nlohmann_json::nlohmann_json opencv)

add_library(test_peers STATIC support/peers.cpp)
target_link_libraries(test_peers PUBLIC test_files followspot_io)

add_library(test_screen STATIC support/screen.cpp)
target_link_libraries(test_screen PUBLIC test_files followspot_gpu PkgConfig::xrandr)

followspot_precompiled(tests HEADERS gmock/gmock.h LIBRARIES GTest::gmock)

# A test program NAME_tests, whose tests carry the CTest label LABEL. Those labelled gui get a display of their own.
# SOURCES may be patterns, and those that match EXCEPT are left out.
function(followspot_tests name label)
    cmake_parse_arguments(arg "" "EXCEPT" "SOURCES;LIBRARIES" ${ARGN})
    file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${arg_SOURCES})
    if(arg_EXCEPT)
        list(FILTER sources EXCLUDE REGEX ${arg_EXCEPT})
    endif()
    add_executable(${name}_tests ${sources})
    target_link_libraries(${name}_tests PRIVATE ${arg_LIBRARIES})
    target_precompile_headers(${name}_tests REUSE_FROM precompiled_tests)
    if(label STREQUAL gui)
        set_target_properties(${name}_tests PROPERTIES CROSSCOMPILING_EMULATOR ${CMAKE_CURRENT_SOURCE_DIR}/with_display)
    endif()
    gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
        PROPERTIES LABELS ${label} TIMEOUT 300)
endfunction()

# Small, since it is also built with ThreadSanitizer.
followspot_tests(hand_over cpu SOURCES core/hand_over_test.cpp LIBRARIES followspot_world GTest::gtest_main)
followspot_tests(core cpu SOURCES core/*.cpp EXCEPT hand_over LIBRARIES test_files ${rapidcheck_library})

followspot_tests(world cpu SOURCES world/*.cpp LIBRARIES test_files)

followspot_tests(gpu gui SOURCES gpu/*.cpp LIBRARIES test_screen)
followspot_tests(media cpu SOURCES media/*_test.cpp LIBRARIES test_files followspot_media PkgConfig::gst_peers)
followspot_tests(show cpu SOURCES show/*.cpp LIBRARIES test_files followspot_show)

followspot_tests(calibrate cpu SOURCES calibrate/*.cpp LIBRARIES test_files followspot_sim opencv)
followspot_tests(detect cpu SOURCES detect/*.cpp fuzz/*.cpp EXCEPT cuda LIBRARIES test_checks followspot_io opencv)
followspot_tests(track cpu SOURCES track/*.cpp LIBRARIES test_files followspot_track)
followspot_tests(render gl SOURCES render/*.cpp render/shader/*.cpp LIBRARIES test_checks followspot_sim glad)
followspot_tests(io cpu SOURCES io/*.cpp LIBRARIES test_peers)

add_library(test_live STATIC engine/live_fixture.cpp)
target_link_libraries(test_live PUBLIC test_peers followspot_sim)
followspot_tests(engine gl SOURCES engine/*_test.cpp EXCEPT desktop|changes|live_show LIBRARIES test_live)
# Also built with ThreadSanitizer.
followspot_tests(changes gl SOURCES engine/changes_test.cpp engine/live_show_test.cpp LIBRARIES test_live glad)
followspot_tests(desktop gui SOURCES engine/desktop_test.cpp LIBRARIES test_files followspot_engine)
followspot_tests(sim gl SOURCES sim/*.cpp LIBRARIES test_files followspot_sim nlohmann_json::nlohmann_json)
target_sources(sim_tests PRIVATE render/render_fixture.cpp)

followspot_tests(cli gl SOURCES app/cli/*.cpp LIBRARIES test_files followspot_app glad nlohmann_json::nlohmann_json)
target_compile_definitions(cli_tests PRIVATE CMAKE_PROGRAM="${CMAKE_COMMAND}")
followspot_tests(console gui
    SOURCES app/console/*.cpp EXCEPT cycles
    LIBRARIES test_files followspot_console Qt6::Widgets Qt6::Test)
followspot_tests(kiosk cpu
    SOURCES app/kiosk/*.cpp EXCEPT kiosk_test
    LIBRARIES test_files followspot_app ${rapidcheck_library})
followspot_tests(kiosk_desktop gui SOURCES app/kiosk/kiosk_test.cpp LIBRARIES test_screen)

# These two are also built with AddressSanitizer.
followspot_tests(cycles gui SOURCES app/console/cycles_test.cpp LIBRARIES test_peers followspot_console)
followspot_tests(soak gl SOURCES app/bench/soak_test.cpp LIBRARIES test_files nlohmann_json::nlohmann_json)

# Those that run the program.
foreach(name cli desktop engine kiosk_desktop soak)
    add_dependencies(${name}_tests followspot)
endforeach()

if(FOLLOWSPOT_HAS_CUDA)
    followspot_tests(cuda cuda SOURCES detect/cuda_test.cpp LIBRARIES test_checks CUDA::cudart_static)
endif()

if(FOLLOWSPOT_FUZZ)
    add_executable(fuzz_importers fuzz/importers.cpp ${PROJECT_SOURCE_DIR}/detect/cuda/plan.cpp)
    target_link_libraries(fuzz_importers PRIVATE followspot_model -fsanitize=fuzzer)
    add_executable(fuzz_protocols fuzz/protocols.cpp)
    target_compile_definitions(fuzz_protocols PRIVATE FOLLOWSPOT_FUZZ)
    target_link_libraries(fuzz_protocols PRIVATE followspot_io -fsanitize=fuzzer)
endif()
