cmake_minimum_required(VERSION 3.25)
project(Followspot VERSION 0.1.0 LANGUAGES C CXX)

option(FOLLOWSPOT_CUDA "Build the CUDA back end if a toolkit is found" ON)
option(FOLLOWSPOT_WERROR "Treat compiler warnings as errors" OFF)
option(FOLLOWSPOT_FUZZ "Build the fuzzer; see the preset fuzz" OFF)
option(BUILD_TESTING "Build the tests" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(cmake/Modules.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Cuda.cmake)

foreach(module core world gpu media show calibrate detect track render io engine sim app)
    add_subdirectory(${module})
endforeach()

# Unoptimised, the simulated camera takes seconds for a frame, and Eigen inlines nothing.
if(CMAKE_BUILD_TYPE STREQUAL Debug)
    followspot_precompiled(optimised)
    target_compile_options(precompiled_optimised PRIVATE -O1)
    foreach(module core world calibrate track sim)
        target_compile_options(followspot_${module} PRIVATE -O1)
        set_target_properties(followspot_${module} PROPERTIES PRECOMPILE_HEADERS_REUSE_FROM precompiled_optimised)
        add_dependencies(followspot_${module} precompiled_optimised)
    endforeach()
endif()

include(cmake/Package.cmake)

if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(tests)
endif()
