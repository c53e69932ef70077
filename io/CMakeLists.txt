followspot_module(io
    PUBLIC followspot_show
    PRIVATE followspot_media nlohmann_json::nlohmann_json PkgConfig::glib PkgConfig::http PkgConfig::ltc PkgConfig::midi
            PkgConfig::osc PkgConfig::zeromq)
