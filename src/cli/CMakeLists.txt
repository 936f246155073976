find_package(Threads REQUIRED)

file(GLOB cli_files CONFIGURE_DEPENDS *.c *.h *.def)
add_executable(vkhone_cli ${cli_files})
set_target_properties(vkhone_cli PROPERTIES
    OUTPUT_NAME vkhone RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_link_libraries(vkhone_cli PRIVATE vkhone_host Threads::Threads m)

install(TARGETS vkhone_cli RUNTIME DESTINATION bin)
