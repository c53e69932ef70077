followspot_module(world PUBLIC followspot_core)
