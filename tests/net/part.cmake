target_sources(media_tests PRIVATE media/recording_test.cpp)

add_library(test_peers STATIC net/peers.cpp)
target_link_libraries(test_peers PUBLIC test_files followspot_engine)
followspot_tests(net cpu SOURCES net/osc_test.cpp net/tracks_test.cpp net/tuio_test.cpp LIBRARIES test_peers)
followspot_tests(net_show gl SOURCES net/show_control_test.cpp LIBRARIES test_peers)
add_dependencies(net_show_tests followspot)
