foreach(name usage opt spirv_opt run doctor)
    vkhone_python_test(${name} ${name}.py)
endforeach()

vkhone_unit_test(spec_values spec_values.c ${PROJECT_SOURCE_DIR}/src/cli/commands/opt/spec_values.c LIBRARIES m)
vkhone_unit_test(likeness likeness.c ${PROJECT_SOURCE_DIR}/src/cli/launch/likeness.c LIBRARIES vkhone_host m)
vkhone_unit_test(search search.c ${PROJECT_SOURCE_DIR}/src/cli/commands/bisect/search.c)
vkhone_unit_test(process process.c LIBRARIES vkhone_os_tool)
