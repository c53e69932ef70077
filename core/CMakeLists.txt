followspot_module(core
    frame.cpp governor.cpp gpu_turns.cpp lens.cpp look.cpp mapping.cpp pacer.cpp parameter.cpp pattern.cpp statistics.cpp
    table.cpp text.cpp track.cpp view.cpp vsync_probe.cpp)
target_link_libraries(followspot_core PUBLIC Threads::Threads)
