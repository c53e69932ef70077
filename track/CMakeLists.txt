followspot_module(track PUBLIC followspot_show)
