# What the layer and the command line share: settings, log, report, hashes and text. Needs only libc.
file(GLOB host_files CONFIGURE_DEPENDS *.c *.h *.def)

add_library(vkhone_host STATIC ${host_files})
target_include_directories(vkhone_host SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(vkhone_host PUBLIC vkhone_core vkhone_os)
