target_sources(followspot_engine PRIVATE
    net/download.cpp net/model_store.cpp net/osc.cpp net/osc_inbox.cpp net/show_control.cpp net/track_packets.cpp
    net/track_sender.cpp net/tuio_input.cpp net/tuio_scene.cpp net/udp.cpp)
target_link_libraries(followspot_engine PRIVATE PkgConfig::curl PkgConfig::osc opencv)
