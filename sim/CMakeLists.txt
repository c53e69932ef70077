followspot_module(sim PUBLIC followspot_engine PRIVATE opencv)
followspot_embed_text(followspot_sim
    resources/calibrations/front.toml resources/calibrations/hall.toml resources/calibrations/table.toml)
