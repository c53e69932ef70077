followspot_module(media FOLDERS . codec content
    PUBLIC followspot_world
    PRIVATE opencv PkgConfig::clips PkgConfig::gstreamer PkgConfig::pango PkgConfig::stills ${CMAKE_DL_LIBS})

# lib/followspot/NAME.so from modules/LIBRARY. It is loaded when a file needs it: see codec/modules.h.
function(followspot_loaded_module name library)
    file(GLOB sources CONFIGURE_DEPENDS modules/${library}/*.cpp)
    add_library(followspot_${name} MODULE ${sources})
    target_link_libraries(followspot_${name} PRIVATE followspot_options PkgConfig::${library})
    target_link_options(followspot_${name} PRIVATE LINKER:--as-needed)
    set_target_properties(followspot_${name} PROPERTIES
        PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/followspot)
    add_dependencies(followspot_media followspot_${name})
endfunction()

followspot_loaded_module(video ffmpeg)
target_compile_definitions(followspot_video PRIVATE __STDC_CONSTANT_MACROS)
followspot_loaded_module(stills vips)
