followspot_module(show PUBLIC followspot_world PRIVATE PkgConfig::glib toml11::toml11)
