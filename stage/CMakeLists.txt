followspot_module(stage sim/scene.cpp sim/sim_camera.cpp sim/stage.cpp)
target_link_libraries(followspot_stage PUBLIC followspot_core)

target_sources(followspot_core PRIVATE ../core/mapping.cpp ../core/pattern.cpp)
