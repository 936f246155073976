# Runs while installing. The loader follows a relative library_path from where it found the manifest, which
# may be a symbolic link in another folder. So an installed manifest names its library by an absolute path.
#
# VKHONE_FINAL_PREFIX overrides the prefix, for a package that is put together elsewhere. A tarball has none,
# and sets it to NONE.
function(anchor_manifest build_folder manifest)
    get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}/" ABSOLUTE)
    set(installed "$ENV{DESTDIR}${prefix}/${manifest}")
    if(VKHONE_FINAL_PREFIX STREQUAL "NONE")
        return()
    elseif(VKHONE_FINAL_PREFIX)
        set(prefix "${VKHONE_FINAL_PREFIX}")
    endif()
    string(REGEX REPLACE "([\"\\\\])" "\\\\\\1" prefix_in_json "${prefix}")
    file(READ "${build_folder}/${manifest}" text)
    string(REPLACE "\"../../.." "\"${prefix_in_json}" text "${text}")
    file(WRITE "${installed}" "${text}")
endfunction()
