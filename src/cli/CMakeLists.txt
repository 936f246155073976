find_package(Threads REQUIRED)
find_path(CJSON_INCLUDE_DIR cjson/cJSON.h REQUIRED)
find_library(CJSON_LIBRARY cjson REQUIRED)

file(GLOB cli_files CONFIGURE_DEPENDS *.c *.h *.def)
add_executable(vkhone_cli ${cli_files})
set_target_properties(vkhone_cli PROPERTIES
    OUTPUT_NAME vkhone RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_include_directories(vkhone_cli SYSTEM PRIVATE ${CJSON_INCLUDE_DIR})
target_link_libraries(vkhone_cli PRIVATE vkhone_cache vkhone_rules ${CJSON_LIBRARY} Threads::Threads m)

install(TARGETS vkhone_cli RUNTIME DESTINATION bin)
