# How our own targets are declared.

add_library(followspot_options INTERFACE)
target_include_directories(followspot_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(followspot_options INTERFACE
    "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wno-missing-field-initializers>"
    "$<$<AND:$<COMPILE_LANGUAGE:CXX>,$<BOOL:${FOLLOWSPOT_WERROR}>>:-Werror>"
    # GCC 12 reports overlaps that do not exist inside std::string.
    "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-restrict>")

# A static library followspot_NAME from the sources that follow.
function(followspot_module name)
    add_library(followspot_${name} STATIC ${ARGN})
    target_link_libraries(followspot_${name} PUBLIC followspot_options)
endfunction()

# Compiles text files into TARGET: `#include "shaders/light.vert.inc"` is that file as a string literal.
function(followspot_embed_text target)
    foreach(file ${ARGN})
        file(READ ${PROJECT_SOURCE_DIR}/${file} content)
        file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/embedded/${file}.inc CONTENT "R\"embedded(@content@)embedded\"\n" @ONLY)
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${file})
    endforeach()
    target_include_directories(${target} PRIVATE ${PROJECT_BINARY_DIR}/embedded)
endfunction()
