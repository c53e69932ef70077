followspot_module(gpu EXCEPT cuda PUBLIC followspot_world PRIVATE glad glfw OpenGL::EGL PkgConfig::xrandr)

if(FOLLOWSPOT_HAS_CUDA)
    target_sources(followspot_gpu PRIVATE cuda_device.cpp cuda_interop.cpp cuda_objects.cpp)
    target_link_libraries(followspot_gpu PRIVATE CUDA::cudart_static)
else()
    target_sources(followspot_gpu PRIVATE no_cuda.cpp)
endif()
