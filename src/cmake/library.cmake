# The installed library, static and shared. Both offer the functions of vkhone.h and no other symbol.

add_library(vkhone_shared SHARED $<TARGET_OBJECTS:vkhone_core>)
set_target_properties(vkhone_shared PROPERTIES EXPORT_NAME vkhone VERSION ${PROJECT_VERSION} SOVERSION 0)
target_link_options(vkhone_shared PRIVATE LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map)
add_dependencies(vkhone_shared vkhone_core)
set(libraries vkhone_shared)

# Hidden visibility means nothing in an archive, where `job_init` would clash with a user's. So the
# core is linked into one object first, whose inner symbols can then be made local. 32-bit x86's thunks
# are shared between objects, and must stay global. mingw's linker cannot do this.
if(NOT WIN32)
    add_executable(vkhone_prelinked $<TARGET_OBJECTS:vkhone_core>)
    set_target_properties(vkhone_prelinked PROPERTIES LINKER_LANGUAGE C POSITION_INDEPENDENT_CODE OFF)
    target_link_options(vkhone_prelinked PRIVATE
        -r -nostdlib -fno-sanitize=all LINKER:--build-id=none $<$<C_COMPILER_ID:GNU>:-flinker-output=nolto-rel>)
    add_custom_command(OUTPUT vkhone.o
        COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=vkhone_* --keep-global-symbol=__x86.get_pc_thunk.*
                $<TARGET_FILE:vkhone_prelinked> vkhone.o
        DEPENDS vkhone_prelinked
        VERBATIM)
    add_library(vkhone_static STATIC vkhone.o)
    set_target_properties(vkhone_static PROPERTIES EXPORT_NAME static)
    add_dependencies(vkhone_prelinked vkhone_core)
    list(APPEND libraries vkhone_static)
endif()

set_target_properties(${libraries} PROPERTIES
    LINKER_LANGUAGE C
    OUTPUT_NAME vkhone
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
    ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(vkhone-config-version.cmake COMPATIBILITY SameMajorVersion)
configure_file(cmake/vkhone.pc.in vkhone.pc @ONLY)

install(TARGETS ${libraries} EXPORT vkhone
    RUNTIME DESTINATION bin
    LIBRARY DESTINATION lib
    ARCHIVE DESTINATION lib
    INCLUDES DESTINATION include)
install(FILES include/vkhone.h DESTINATION include)
install(EXPORT vkhone NAMESPACE vkhone:: FILE vkhone-config.cmake DESTINATION lib/cmake/vkhone)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/vkhone-config-version.cmake DESTINATION lib/cmake/vkhone)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/vkhone.pc DESTINATION lib/pkgconfig)
