followspot_module(media FOLDERS . content
    PUBLIC followspot_world
    PRIVATE opencv PkgConfig::freetype PkgConfig::gstreamer PkgConfig::stills)
