followspot_tests(warp gl SOURCES calibration/warp_test.cpp LIBRARIES followspot_render glad GTest::gtest_main)
