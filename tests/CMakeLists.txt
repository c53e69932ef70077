find_package(GTest REQUIRED)
include(GoogleTest)

add_library(test_files STATIC support/files.cpp)
target_link_libraries(test_files PUBLIC followspot_core GTest::gmock GTest::gtest_main)
target_compile_definitions(test_files PUBLIC FOLLOWSPOT_SOURCE="${PROJECT_SOURCE_DIR}")

add_library(test_checks STATIC
    support/plain_graph.cpp support/random_graph.cpp support/references.cpp support/ring_check.cpp)
target_link_libraries(test_checks
    PUBLIC test_files followspot_engine
    PRIVATE glad nlohmann_json::nlohmann_json opencv)

# A test program NAME_tests, whose tests carry the CTest label LABEL.
function(followspot_tests name label)
    cmake_parse_arguments(arg "" "" "SOURCES;LIBRARIES" ${ARGN})
    add_executable(${name}_tests ${arg_SOURCES})
    target_link_libraries(${name}_tests PRIVATE ${arg_LIBRARIES})
    gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
        PROPERTIES LABELS ${label} TIMEOUT 300)
endfunction()

followspot_tests(detect cpu
    SOURCES detect/cpu_test.cpp
    LIBRARIES test_checks)

if(FOLLOWSPOT_HAS_CUDA)
    followspot_tests(cuda cuda SOURCES detect/cuda_test.cpp LIBRARIES test_checks CUDA::cudart_static)
endif()
