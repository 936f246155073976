# The manual's place in the installed tree, and the .deb and tarball that `cpack` makes of that tree.

install(FILES README.md DESTINATION share/doc/vkhone)
install(DIRECTORY docs DESTINATION share/doc/vkhone)

set(CPACK_GENERATOR TGZ)
find_program(DPKG_SHLIBDEPS dpkg-shlibdeps)
if(DPKG_SHLIBDEPS)
    list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_FILE_NAME vkhone-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The vkhone project")
set(CPACK_PACKAGE_DESCRIPTION
    "A Vulkan layer that optimizes and repairs an unmodified application's shaders as
they load, with its command line and C library. It does nothing until it is turned on.")
set(CPACK_STRIP_FILES ON)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/package_prefix.cmake)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_DEPENDS libvulkan1)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

# CPack can write this itself, but then warns that the layer has no soname, which a plug-in does not need.
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/debian/shlibs)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
file(WRITE ${CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA} "libvkhone 0 vkhone (>= ${PROJECT_VERSION})\n")
include(CPack)
