followspot_module(show PUBLIC followspot_world PRIVATE followspot_media PkgConfig::glib toml11::toml11)
followspot_embed_folder(effect_table.cpp shaders/effects)
