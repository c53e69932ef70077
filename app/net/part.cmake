target_sources(followspot_engine PRIVATE net/download.cpp net/model_store.cpp)
target_link_libraries(followspot_engine PRIVATE PkgConfig::curl)
