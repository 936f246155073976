# CPack reads this for each kind of package. It tells manifest/anchor.cmake where the files will end up.
if(CPACK_GENERATOR MATCHES "^(DEB|RPM)$")
    set(CPACK_CUSTOM_INSTALL_VARIABLES VKHONE_FINAL_PREFIX=${CPACK_PACKAGING_INSTALL_PREFIX})
else()
    set(CPACK_CUSTOM_INSTALL_VARIABLES VKHONE_FINAL_PREFIX=NONE)
endif()
