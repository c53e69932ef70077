# A script for followspot_embed_folder: writes FILES to OUTPUT as the C++ initialisers {"name", "content"}.

set(table "")
foreach(file ${FILES})
    cmake_path(GET file FILENAME name)
    file(READ ${file} content)
    string(APPEND table "{\"${name}\", R\"embedded(${content})embedded\"},\n")
endforeach()
file(WRITE ${OUTPUT} "${table}")
