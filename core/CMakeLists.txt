followspot_module(core
    frame.cpp governor.cpp gpu_turns.cpp lens.cpp pacer.cpp parameter.cpp statistics.cpp table.cpp text.cpp track.cpp view.cpp
    vsync_probe.cpp)
target_link_libraries(followspot_core PUBLIC Threads::Threads)

target_sources(followspot_core PRIVATE look.cpp)
