followspot_module(track PUBLIC followspot_show PRIVATE Eigen3::Eigen opencv)
