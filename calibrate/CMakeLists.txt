followspot_module(calibrate
    PUBLIC followspot_media followspot_show
    PRIVATE Eigen3::Eigen opencv PkgConfig::glib PkgConfig::yaml)
