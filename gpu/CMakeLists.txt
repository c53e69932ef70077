followspot_module(gpu
    backdrop.cpp desktop_gl.cpp displays.cpp driver_environment.cpp full_screen.cpp gl_context.cpp gl_objects.cpp
    headless_gl.cpp interop_ring.cpp mapped_buffer.cpp texture_pool.cpp x_server.cpp)
target_link_libraries(followspot_gpu PUBLIC followspot_core PRIVATE glad glfw OpenGL::EGL PkgConfig::xrandr)

if(FOLLOWSPOT_HAS_CUDA)
    target_sources(followspot_gpu PRIVATE cuda_device.cpp cuda_interop.cpp cuda_objects.cpp)
    target_link_libraries(followspot_gpu PRIVATE CUDA::cudart_static)
else()
    target_sources(followspot_gpu PRIVATE no_cuda.cpp)
endif()
