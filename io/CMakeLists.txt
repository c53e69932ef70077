followspot_module(io PUBLIC followspot_show PRIVATE PkgConfig::osc PkgConfig::glib)
