# Learning which values to freeze. The layer observes with these files, which need only libc.
file(GLOB observe_files CONFIGURE_DEPENDS instrument* samples.*)
add_library(vkhone_observe STATIC ${observe_files})
target_link_libraries(vkhone_observe PUBLIC vkhone_host vkhone_core)
