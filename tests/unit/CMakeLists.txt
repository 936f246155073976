# Each C file is a cmocka program of its own.
file(GLOB programs CONFIGURE_DEPENDS *.c)
foreach(source IN LISTS programs)
    get_filename_component(name ${source} NAME_WE)
    vkhone_unit_test(${name} ${source} LIBRARIES vkhone_host m)
endforeach()
