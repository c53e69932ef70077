followspot_tests(warp gl SOURCES calibration/warp_test.cpp LIBRARIES followspot_render glad GTest::gtest_main)
followspot_tests(calibration cpu
    SOURCES calibration/procedures_test.cpp calibration/solvers_test.cpp
    LIBRARIES test_files followspot_stage)
followspot_tests(calibrate gl
    SOURCES calibration/commands_test.cpp calibration/files_test.cpp calibration/stages_test.cpp
    LIBRARIES test_files followspot_engine nlohmann_json::nlohmann_json)
add_dependencies(calibrate_tests followspot)
