followspot_module(io PUBLIC followspot_media followspot_show PRIVATE PkgConfig::osc opencv followspot_detect)
