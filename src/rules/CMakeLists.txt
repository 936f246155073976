# Rule files: reading them, deciding by them, and checking replacements. Needs only libc.
file(GLOB_RECURSE rules_files CONFIGURE_DEPENDS *.c *.h)
add_library(vkhone_rules STATIC ${rules_files})
target_link_libraries(vkhone_rules PUBLIC vkhone_host)
