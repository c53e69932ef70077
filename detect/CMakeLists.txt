# A library of its own, so that the fuzzer needs nothing else.
followspot_module(model FOLDERS model PUBLIC followspot_world PRIVATE onnx_messages PkgConfig::yaml)

set(props_model ${PROJECT_SOURCE_DIR}/resources/props.onnx)
set_source_files_properties(model/built_in.cpp PROPERTIES
    OBJECT_DEPENDS ${props_model} COMPILE_DEFINITIONS FOLLOWSPOT_PROPS_MODEL="${props_model}")

followspot_module(detect FOLDERS . cpu props store
    PUBLIC followspot_gpu followspot_model followspot_show
    PRIVATE opencv PkgConfig::apriltag PkgConfig::curl PkgConfig::glib)
target_sources(followspot_detect PRIVATE cuda/choices.cpp cuda/plan.cpp cuda/tuning_cache.cpp)

if(FOLLOWSPOT_HAS_CUDA)
    target_sources(followspot_detect PRIVATE
        cuda/cuda_detector.cpp cuda/device_network.cpp cuda/frame_uploader.cpp cuda/pinned_frames.cpp
        cuda/schedule.cpp cuda/tuner.cpp
        cuda/attention.cu cuda/conv_float.cu cuda/conv_half.cu cuda/conv_direct.cu cuda/conv_patch.cu
        cuda/conv_held.cu cuda/conv_planes.cu cuda/decode.cu cuda/input.cu cuda/layers.cu)
    target_link_libraries(followspot_detect PRIVATE CUDA::cudart_static)
else()
    target_sources(followspot_detect PRIVATE cuda/no_cuda.cpp)
endif()
