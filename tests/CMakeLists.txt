find_package(GTest REQUIRED)
find_library(rapidcheck_library rapidcheck REQUIRED)
pkg_check_modules(gst_peers REQUIRED IMPORTED_TARGET gstreamer-base-1.0 gstreamer-rtsp-server-1.0)
include(GoogleTest)

add_library(test_files STATIC support/files.cpp support/onnx_builder.cpp support/program.cpp media/flaky_camera.cpp)
target_link_libraries(test_files PUBLIC followspot_core GTest::gmock GTest::gtest_main PRIVATE onnx_messages PkgConfig::gst_peers)
target_compile_definitions(test_files PUBLIC
    FOLLOWSPOT_SOURCE="${PROJECT_SOURCE_DIR}" FOLLOWSPOT_PROGRAM="${PROJECT_BINARY_DIR}/followspot")

add_library(test_checks STATIC
    support/plain_graph.cpp support/random_graph.cpp support/references.cpp support/ring_check.cpp)
target_link_libraries(test_checks
    PUBLIC test_files followspot_engine
    PRIVATE glad nlohmann_json::nlohmann_json opencv)

# A test program NAME_tests, whose tests carry the CTest label LABEL. Those labelled gui get a display of their own.
function(followspot_tests name label)
    cmake_parse_arguments(arg "" "" "SOURCES;LIBRARIES" ${ARGN})
    add_executable(${name}_tests ${arg_SOURCES})
    target_link_libraries(${name}_tests PRIVATE ${arg_LIBRARIES})
    if(label STREQUAL gui)
        set_target_properties(${name}_tests PROPERTIES CROSSCOMPILING_EMULATOR ${CMAKE_CURRENT_SOURCE_DIR}/with_display)
    endif()
    gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
        PROPERTIES LABELS ${label} TIMEOUT 300)
endfunction()

# Small, since it is also built with ThreadSanitizer.
followspot_tests(hand_over cpu
    SOURCES core/hand_over_test.cpp
    LIBRARIES followspot_core GTest::gtest_main)

followspot_tests(core cpu
    SOURCES core/governor_test.cpp core/layers_test.cpp core/pacer_test.cpp core/pacing_rig.cpp core/statistics_test.cpp
    LIBRARIES test_files ${rapidcheck_library})

followspot_tests(media cpu
    SOURCES media/camera_test.cpp media/content_test.cpp media/recording_test.cpp media/video_test.cpp
    LIBRARIES test_files followspot_media PkgConfig::gst_peers)

followspot_tests(detect cpu
    SOURCES detect/cpu_test.cpp detect/darknet_test.cpp detect/onnx_test.cpp detect/plan_test.cpp
            detect/track_test.cpp
            fuzz/importers.cpp fuzz/replay_test.cpp
    LIBRARIES test_checks)

followspot_tests(calibration cpu
    SOURCES calibration/procedures_test.cpp calibration/solvers_test.cpp
    LIBRARIES test_files followspot_stage)
followspot_tests(calibrate gl
    SOURCES calibration/commands_test.cpp calibration/files_test.cpp calibration/stages_test.cpp
    LIBRARIES test_files followspot_engine nlohmann_json::nlohmann_json)

followspot_tests(render gl SOURCES calibration/warp_test.cpp render/render_test.cpp LIBRARIES test_checks glad)
followspot_tests(looks gl
    SOURCES looks/contents_test.cpp looks/loader_test.cpp looks/master_test.cpp looks/shapes_test.cpp
            looks/staged_test.cpp looks/studio.cpp
    LIBRARIES test_files followspot_cli glad)
followspot_tests(shader gl
    SOURCES shader/dialect_test.cpp shader/draw_test.cpp shader/file_test.cpp shader/preview_test.cpp
    LIBRARIES test_files followspot_cli glad)

followspot_tests(app cpu
    SOURCES app/model_store_test.cpp app/stats_test.cpp show/show_file_test.cpp
    LIBRARIES test_files followspot_cli)
followspot_tests(show gl
    SOURCES app/cli_test.cpp app/engine_test.cpp show/live_show_test.cpp
    LIBRARIES test_files followspot_engine)
followspot_tests(stage gl SOURCES app/closed_loop_test.cpp LIBRARIES test_files followspot_engine)
followspot_tests(desktop gui SOURCES app/desktop_test.cpp LIBRARIES test_files followspot_engine)
followspot_tests(console gui SOURCES ui/console_test.cpp LIBRARIES test_files followspot_ui Qt6::Widgets Qt6::Test)

add_library(test_peers STATIC net/peers.cpp)
target_link_libraries(test_peers PUBLIC test_files followspot_engine)
followspot_tests(net cpu SOURCES net/osc_test.cpp net/tracks_test.cpp net/tuio_test.cpp LIBRARIES test_peers)
followspot_tests(control gl SOURCES net/show_control_test.cpp LIBRARIES test_peers)

followspot_tests(kiosk cpu
    SOURCES kiosk/displays_test.cpp kiosk/recovery_test.cpp
    LIBRARIES test_files followspot_cli ${rapidcheck_library})
followspot_tests(kiosk_desktop gui
    SOURCES kiosk/kiosk_test.cpp kiosk/output_test.cpp kiosk/screen.cpp
    LIBRARIES test_files followspot_gpu PkgConfig::xrandr)
followspot_tests(install gl SOURCES kiosk/install_test.cpp LIBRARIES test_files)
target_compile_definitions(install_tests PRIVATE CMAKE_PROGRAM="${CMAKE_COMMAND}")

# These two are also built with AddressSanitizer.
followspot_tests(cycles gui SOURCES ui/cycles_test.cpp LIBRARIES test_files followspot_ui)
followspot_tests(soak gl SOURCES kiosk/soak_test.cpp LIBRARIES test_files nlohmann_json::nlohmann_json)

# Those that run the program.
foreach(name calibrate control desktop install kiosk_desktop show soak)
    add_dependencies(${name}_tests followspot)
endforeach()

if(FOLLOWSPOT_HAS_CUDA)
    followspot_tests(cuda cuda SOURCES detect/cuda_test.cpp LIBRARIES test_checks CUDA::cudart_static)
endif()

if(FOLLOWSPOT_FUZZ)
    add_executable(fuzz_importers fuzz/importers.cpp ${PROJECT_SOURCE_DIR}/detect/cuda/plan.cpp)
    target_link_libraries(fuzz_importers PRIVATE followspot_model -fsanitize=fuzzer)
endif()
