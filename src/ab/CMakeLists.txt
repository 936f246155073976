# Turns the layer's timing records into a comparison of A and B, or a profile. Only the command line uses it.
file(GLOB_RECURSE ab_files CONFIGURE_DEPENDS *.c *.h)
find_path(CJSON_INCLUDE_DIR cjson/cJSON.h REQUIRED)
find_library(CJSON_LIBRARY cjson REQUIRED)

add_library(vkhone_ab STATIC ${ab_files})
target_include_directories(vkhone_ab SYSTEM PRIVATE ${CJSON_INCLUDE_DIR})
target_link_libraries(vkhone_ab PUBLIC vkhone_host PRIVATE ${CJSON_LIBRARY} m)
