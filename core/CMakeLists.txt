followspot_module(core PUBLIC Threads::Threads)
