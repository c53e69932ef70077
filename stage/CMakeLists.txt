followspot_module(stage
    calibration/depths.cpp calibration/fitting.cpp calibration/gray_code.cpp calibration/plane_fit.cpp
    calibration/procedures.cpp calibration/solve_floor.cpp calibration/solve_lenses.cpp calibration/verdict.cpp
    calibration/watcher.cpp
    sim/scene.cpp sim/sim_camera.cpp sim/sim_rig.cpp sim/stage.cpp)
target_link_libraries(followspot_stage PUBLIC followspot_core PRIVATE opencv)
