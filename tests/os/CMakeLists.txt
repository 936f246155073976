vkhone_unit_test(files files.c LIBRARIES vkhone_os_tool)
vkhone_unit_test(threads threads.c LIBRARIES vkhone_os_tool)
vkhone_unit_test(text text.c LIBRARIES vkhone_os)
