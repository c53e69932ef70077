followspot_tests(looks gl
    SOURCES looks/contents_test.cpp looks/loader_test.cpp looks/master_test.cpp looks/shapes_test.cpp looks/studio.cpp
            ../app/bench/troupe.cpp
    LIBRARIES test_files followspot_render glad)
