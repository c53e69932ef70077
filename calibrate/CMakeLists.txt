followspot_module(calibrate
    PUBLIC followspot_media followspot_show
    PRIVATE opencv PkgConfig::glib PkgConfig::yaml)
