# How our own targets are declared.

add_library(followspot_options INTERFACE)
target_include_directories(followspot_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(followspot_options INTERFACE
    "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wno-missing-field-initializers>"
    "$<$<AND:$<COMPILE_LANGUAGE:CXX>,$<BOOL:${FOLLOWSPOT_WERROR}>>:-Werror>"
    # Precompiled headers need the same flags everywhere, and Qt and GLib ask for these.
    "$<$<COMPILE_LANGUAGE:CXX>:-fPIC;-fno-semantic-interposition;-pthread>"
    "$<$<COMPILE_LANG_AND_ID:CXX,Clang>:SHELL:-Xclang -fno-pch-timestamp>" # For ccache.
    # GCC 12 reports overlaps that do not exist inside std::string.
    "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-restrict>")

# Reading the standard headers takes a third of a build, so targets share them precompiled, with HEADERS besides.
function(followspot_precompiled name)
    cmake_parse_arguments(arg "" "" "HEADERS;LIBRARIES" ${ARGN})
    set(headers algorithm chrono cmath condition_variable deque filesystem functional future map mutex optional span
        sstream thread variant ${arg_HEADERS})
    list(TRANSFORM headers REPLACE ".+" "$<$<COMPILE_LANGUAGE:CXX>:<\\0$<ANGLE-R>>")
    file(CONFIGURE OUTPUT precompiled_${name}.cpp CONTENT "")
    add_library(precompiled_${name} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/precompiled_${name}.cpp)
    target_link_libraries(precompiled_${name} PRIVATE followspot_options ${arg_LIBRARIES})
    target_precompile_headers(precompiled_${name} PRIVATE ${headers})
endfunction()
followspot_precompiled(standard)

# A static library followspot_NAME from every .cpp file in this folder, or in the FOLDERS below it, but those that match
# EXCEPT. So a new observer or sink needs no edit here.
function(followspot_module name)
    cmake_parse_arguments(arg "" "EXCEPT;PRECOMPILED" "FOLDERS;PUBLIC;PRIVATE" ${ARGN})
    if(NOT arg_FOLDERS)
        set(arg_FOLDERS .)
    endif()
    list(TRANSFORM arg_FOLDERS APPEND /*.cpp)
    if(NOT arg_PRECOMPILED)
        set(arg_PRECOMPILED standard)
    endif()
    file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${arg_FOLDERS})
    if(arg_EXCEPT)
        list(FILTER sources EXCLUDE REGEX ${arg_EXCEPT})
    endif()
    add_library(followspot_${name} STATIC ${sources})
    target_link_libraries(followspot_${name} PUBLIC followspot_options ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
    target_precompile_headers(followspot_${name} REUSE_FROM precompiled_${arg_PRECOMPILED})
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

# Compiles every file in FOLDER into SOURCE, where `#include "FOLDER.inc"` is a list of {"name", "content"}.
# Adding a file needs no edit here, and changing one recompiles SOURCE alone.
function(followspot_embed_folder source folder)
    file(GLOB files CONFIGURE_DEPENDS LIST_DIRECTORIES false ${PROJECT_SOURCE_DIR}/${folder}/[a-z]*.*[a-z])
    set(output ${PROJECT_BINARY_DIR}/embedded/${folder}.inc)
    set(script ${PROJECT_SOURCE_DIR}/cmake/EmbedFolder.cmake)
    add_custom_command(OUTPUT ${output} DEPENDS ${files} ${script} VERBATIM
        COMMAND ${CMAKE_COMMAND} "-DFILES=${files}" -DOUTPUT=${output} -P ${script})
    set_source_files_properties(${source} PROPERTIES
        OBJECT_DEPENDS ${output} INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/embedded)
endfunction()
