# Turns the layer's timing records into a comparison of A and B, or a profile. Only the command line uses it.
file(GLOB_RECURSE ab_files CONFIGURE_DEPENDS *.c *.h)

add_library(vkhone_ab STATIC ${ab_files})
target_link_libraries(vkhone_ab PUBLIC vkhone_host PRIVATE vkhone_cjson m)
