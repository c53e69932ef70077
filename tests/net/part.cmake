target_sources(media_tests PRIVATE media/recording_test.cpp)
