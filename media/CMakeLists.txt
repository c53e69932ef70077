followspot_module(media FOLDERS . content
    PUBLIC followspot_world
    PRIVATE PkgConfig::freetype PkgConfig::gstreamer PkgConfig::stills)
