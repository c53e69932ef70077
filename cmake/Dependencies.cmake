# Third-party libraries, all from the distribution: scripts/packages.txt lists their packages.

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets Test)
find_package(glfw3 3.3 REQUIRED)
find_package(OpenGL REQUIRED COMPONENTS EGL)
find_package(nlohmann_json REQUIRED)
find_package(spdlog REQUIRED)
find_package(CLI11 REQUIRED)
find_package(toml11 REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
pkg_check_modules(gstreamer REQUIRED IMPORTED_TARGET gstreamer-1.0 gstreamer-app-1.0 gstreamer-video-1.0)
pkg_check_modules(stills REQUIRED IMPORTED_TARGET libturbojpeg libpng)
pkg_check_modules(xrandr REQUIRED IMPORTED_TARGET xrandr x11 xcomposite xext xscrnsaver)
pkg_check_modules(freetype REQUIRED IMPORTED_TARGET freetype2 fontconfig)
pkg_check_modules(osc REQUIRED IMPORTED_TARGET liblo)
pkg_check_modules(glib REQUIRED IMPORTED_TARGET glib-2.0)
pkg_check_modules(systemd REQUIRED IMPORTED_TARGET libsystemd)
pkg_check_modules(curl REQUIRED IMPORTED_TARGET libcurl)
pkg_check_modules(protobuf REQUIRED IMPORTED_TARGET protobuf)
pkg_check_modules(apriltag REQUIRED IMPORTED_TARGET apriltag)
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-cpp)

# OpenCV's own CMake file comes only with the package that pulls in every module, so the few we use are named here.
find_path(opencv_include opencv2/dnn.hpp PATH_SUFFIXES opencv4 REQUIRED)
add_library(opencv INTERFACE)
target_include_directories(opencv SYSTEM INTERFACE ${opencv_include})
foreach(part core imgproc dnn calib3d features2d flann video aruco)
    find_library(opencv_${part}_library opencv_${part} REQUIRED)
    target_link_libraries(opencv INTERFACE ${opencv_${part}_library})
endforeach()
# Only for `bench props`, which times its CSRT tracker. It needs no other modules than those above.
find_library(opencv_tracking_library opencv_tracking REQUIRED)

# Only the message classes: ONNX's own checker refuses current models.
find_library(onnx_proto_library onnx_proto REQUIRED)
add_library(onnx_messages INTERFACE)
target_compile_definitions(onnx_messages INTERFACE ONNX_ML=1 ONNX_NAMESPACE=onnx)
target_link_libraries(onnx_messages INTERFACE ${onnx_proto_library} PkgConfig::protobuf)

find_program(glad_program glad PATHS /usr/bin NO_DEFAULT_PATH REQUIRED)
set(glad_folder ${PROJECT_BINARY_DIR}/glad)
add_custom_command(OUTPUT ${glad_folder}/src/gl.c ${glad_folder}/include/glad/gl.h
    COMMAND ${glad_program} --reproducible --quiet --api gl:core=4.5 --extensions= --out-path ${glad_folder} c)
add_library(glad STATIC ${glad_folder}/src/gl.c)
target_include_directories(glad SYSTEM PUBLIC ${glad_folder}/include)
