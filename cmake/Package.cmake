# `cmake --install`, and `cpack` for a .deb that suits the distribution on which it is built.

include(GNUInstallDirs)
set(CMAKE_INSTALL_DOCDIR ${CMAKE_INSTALL_DATAROOTDIR}/doc/followspot)
set(packaging ${PROJECT_SOURCE_DIR}/packaging)
set(icons ${CMAKE_INSTALL_DATADIR}/icons/hicolor)

install(TARGETS followspot)
install(TARGETS followspot_video followspot_stills DESTINATION lib/followspot)
install(FILES packaging/followspot.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications)
install(FILES resources/followspot.svg DESTINATION ${icons}/scalable/apps)
install(FILES resources/followspot.png DESTINATION ${icons}/256x256/apps)
install(FILES README.md TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY docs examples TYPE DOC OPTIONAL)

# These are made while installing, since they name the prefix, which `--prefix` and CPack choose only then.
install(CODE "
    foreach(folder IN ITEMS BINDIR=${CMAKE_INSTALL_BINDIR} LIBEXECDIR=${CMAKE_INSTALL_LIBEXECDIR} DOCDIR=${CMAKE_INSTALL_DOCDIR})
        string(REPLACE = \";\" folder \${folder})
        list(POP_FRONT folder name)
        cmake_path(ABSOLUTE_PATH folder BASE_DIRECTORY \${CMAKE_INSTALL_PREFIX} OUTPUT_VARIABLE CMAKE_INSTALL_FULL_\${name})
    endforeach()
    set(PROJECT_VERSION ${PROJECT_VERSION})
    foreach(file followspot-kiosk@.service kiosk-session followspot.1)
        configure_file(\"${packaging}/\${file}.in\" \"${PROJECT_BINARY_DIR}/packaging/\${file}\" @ONLY)
    endforeach()
    execute_process(COMMAND gzip -9nf \"${PROJECT_BINARY_DIR}/packaging/followspot.1\" COMMAND_ERROR_IS_FATAL ANY)")
install(FILES ${PROJECT_BINARY_DIR}/packaging/followspot-kiosk@.service DESTINATION lib/systemd/system)
install(PROGRAMS ${PROJECT_BINARY_DIR}/packaging/kiosk-session DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/followspot)
install(FILES ${PROJECT_BINARY_DIR}/packaging/followspot.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME followspot)
set(CPACK_PACKAGE_CONTACT "Followspot <followspot@localhost>" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "projection mapping onto moving things")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
"A camera sees dancers, balls or carried boards, YOLO finds them, and a
projector puts light or pictures on them. It has a console, a kiosk mode for
unattended installations, and speaks OSC and TUIO.")
set(CPACK_STRIP_FILES ON)
set(CPACK_SET_DESTDIR ON) # So that the prefix seen while installing is the final one.
set(CPACK_INSTALL_PREFIX /usr)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION video)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

# What is loaded at run time, which dpkg-shlibdeps cannot see.
string(JOIN ", " CPACK_DEBIAN_PACKAGE_DEPENDS
    fonts-dejavu-core fonts-noto-color-emoji gstreamer1.0-libav gstreamer1.0-plugins-base gstreamer1.0-plugins-good
    libegl-mesa0 libgl1 libgl1-mesa-dri qt6-qpa-plugins x11-xserver-utils)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ca-certificates, fonts-noto-core, libasound2-plugins, xauth, xserver-xorg")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "gstreamer1.0-plugins-bad, liblo-tools")
include(CPack)
