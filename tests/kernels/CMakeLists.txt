# Compute kernels for run-time measurements. Each reads and writes one storage buffer of 2^23 words.
# They are built to BUILD/kernels/NAME.spv, and to C initializers that vkhone-workload bundles.
find_program(GLSLANG_VALIDATOR glslangValidator REQUIRED)

set(folder ${PROJECT_BINARY_DIR}/kernels)
file(MAKE_DIRECTORY ${folder})
file(GLOB sources CONFIGURE_DEPENDS *.comp)
foreach(source IN LISTS sources)
    get_filename_component(name ${source} NAME_WE)
    string(MAKE_C_IDENTIFIER ${name} identifier)
    add_custom_command(OUTPUT ${folder}/${name}.spv ${CMAKE_CURRENT_BINARY_DIR}/${name}.words
        COMMAND ${GLSLANG_VALIDATOR} --quiet -V ${source} -o ${folder}/${name}.spv
        COMMAND ${GLSLANG_VALIDATOR} --quiet -V -x ${source} -o ${name}.words
        DEPENDS ${source}
        VERBATIM)
    list(APPEND modules ${folder}/${name}.spv)
    string(APPEND arrays "static const uint32_t ${identifier}[] = {\n#include \"${name}.words\"\n};\n")
    string(APPEND rows "    {\"${name}\", ${identifier}, sizeof ${identifier}},\n")
endforeach()
file(CONFIGURE OUTPUT bundled_kernels.inc
    CONTENT "${arrays}static const struct kernel bundled_kernels[] = {\n${rows}};\n")

add_custom_target(vkhone_kernels ALL DEPENDS ${modules})
