followspot_module(model
    model/array.cpp model/built_in.cpp model/darknet.cpp model/darknet_cfg.cpp model/darknet_weights.cpp model/graph.cpp
    model/load_model.cpp model/model.cpp model/onnx.cpp model/onnx_body.cpp model/onnx_evaluate.cpp
    model/onnx_file.cpp model/onnx_head.cpp model/onnx_layers.cpp model/simplify.cpp)
target_link_libraries(followspot_model PUBLIC followspot_core PRIVATE onnx_messages PkgConfig::yaml)

set(props_model ${PROJECT_SOURCE_DIR}/resources/props.onnx)
set_source_files_properties(model/built_in.cpp PROPERTIES
    OBJECT_DEPENDS ${props_model} COMPILE_DEFINITIONS FOLLOWSPOT_PROPS_MODEL="${props_model}")

followspot_module(detect
    backends.cpp inference_loop.cpp
    cpu/cpu_detector.cpp cpu/decode.cpp cpu/opencv_network.cpp
    cuda/plan.cpp cuda/tuning_cache.cpp
    simple/floor_detector.cpp simple/floor_model.cpp simple/ghost_filter.cpp simple/mask_detector.cpp
    track/assignment.cpp track/corner_filter.cpp track/motion_filter.cpp track/outline.cpp track/target.cpp
    track/tracker.cpp)
target_link_libraries(followspot_detect PUBLIC followspot_model followspot_gpu PRIVATE opencv)

if(FOLLOWSPOT_HAS_CUDA)
    target_sources(followspot_detect PRIVATE
        cuda/cuda_detector.cpp cuda/device_network.cpp cuda/frame_uploader.cpp cuda/schedule.cpp cuda/tuner.cpp
        cuda/attention.cu cuda/conv_float.cu cuda/conv_half.cu cuda/decode.cu cuda/input.cu cuda/layers.cu)
    target_link_libraries(followspot_detect PRIVATE CUDA::cudart_static)
else()
    target_sources(followspot_detect PRIVATE cuda/no_cuda.cpp)
endif()
