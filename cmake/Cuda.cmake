# Sets FOLLOWSPOT_HAS_CUDA. The runtime is linked statically, so a CUDA build starts where there is no driver.

set(FOLLOWSPOT_HAS_CUDA OFF)
if(FOLLOWSPOT_CUDA AND NOT CMAKE_CUDA_COMPILER)
    execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/find-nvcc
        OUTPUT_VARIABLE nvcc_program OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    if(nvcc_program)
        set(CMAKE_CUDA_COMPILER ${nvcc_program})
    endif()
endif()

if(FOLLOWSPOT_CUDA AND CMAKE_CUDA_COMPILER)
    # 80 also serves 86 and 89; a card with no code of its own compiles the PTX of 90.
    set(CMAKE_CUDA_ARCHITECTURES "75-real;80-real;90" CACHE STRING "CUDA architectures")
    enable_language(CUDA)
    set(CMAKE_CUDA_STANDARD 20)
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20) # CMake knows this flag only from 3.25.2.
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
    find_package(CUDAToolkit REQUIRED)
    if(CUDAToolkit_VERSION VERSION_LESS 12)
        message(FATAL_ERROR "CUDA ${CUDAToolkit_VERSION} is too old: install 12 or later, or set FOLLOWSPOT_CUDA=OFF")
    endif()
    set(FOLLOWSPOT_HAS_CUDA ON)

    # Hopper's warpgroup instructions need the target 90a, which CMake 3.25 cannot name.
    if("90" IN_LIST CMAKE_CUDA_ARCHITECTURES)
        set(architectures ${CMAKE_CUDA_ARCHITECTURES})
        list(TRANSFORM architectures REPLACE "^90$" "90-virtual")
        # A driver compiles PTX slowly, and only if it is as new as the toolkit, so the RTX 50 series gets its own code.
        if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8)
            list(APPEND architectures 120-real)
        endif()
        set(CMAKE_CUDA_ARCHITECTURES ${architectures})
        add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:--generate-code=arch=compute_90a,code=sm_90a>")
    endif()
    add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>")
endif()
message(STATUS "CUDA back end: ${FOLLOWSPOT_HAS_CUDA}")
