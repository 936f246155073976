# The disassembler and the structural diff.
file(GLOB_RECURSE diff_files CONFIGURE_DEPENDS *.c *.h)
add_library(vkhone_diff STATIC ${diff_files})
target_link_libraries(vkhone_diff PUBLIC vkhone_host)
