# Learning which values to freeze. The layer observes with these files, which need only libc.
file(GLOB observe_files CONFIGURE_DEPENDS instrument* samples.*)
add_library(vkhone_observe STATIC ${observe_files})
target_link_libraries(vkhone_observe PUBLIC vkhone_rules vkhone_core)

# The command line chooses from what it saw.
file(GLOB choose_files CONFIGURE_DEPENDS choose/*)
add_library(vkhone_choose STATIC EXCLUDE_FROM_ALL ${choose_files})
target_link_libraries(vkhone_choose PUBLIC vkhone_observe vkhone_rules)
