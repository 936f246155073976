# Small shaders that a wrong optimization breaks. check.py says what is asked of them.
# Those in driver-disagrees are correct, but lavapipe gets them wrong with no optimizer involved.
set(here ${CMAKE_CURRENT_SOURCE_DIR})
vkhone_python_test(interpreted check.py ${here}/run ${here}/driver-disagrees)
vkhone_python_test(on-lavapipe check.py --driver ${here}/run)
vkhone_python_test(shape check.py ${here}/shape)
vkhone_python_test(debug-lines check.py --debug lines ${here}/run ${here}/shape)
vkhone_python_test(debug-full check.py --debug full ${here}/run ${here}/shape)

# The cases as modules, for the tests written in C.
find_program(GLSLANG_VALIDATOR glslangValidator REQUIRED)
find_program(SPIRV_AS spirv-as REQUIRED)
file(MAKE_DIRECTORY ${VKHONE_CASE_MODULES})
file(GLOB sources CONFIGURE_DEPENDS */*.comp */*.frag */*.vert */*.spvasm)
foreach(source IN LISTS sources)
    get_filename_component(name ${source} NAME_WE)
    set(compiler ${GLSLANG_VALIDATOR} --quiet)
    if(source MATCHES "spvasm$")
        set(compiler ${SPIRV_AS})
    endif()
    add_custom_command(OUTPUT ${VKHONE_CASE_MODULES}/${name}.spv
        COMMAND ${compiler} --target-env vulkan1.2 ${source} -o ${VKHONE_CASE_MODULES}/${name}.spv
        DEPENDS ${source}
        VERBATIM)
    list(APPEND modules ${VKHONE_CASE_MODULES}/${name}.spv)
endforeach()
add_custom_target(vkhone_case_modules ALL DEPENDS ${modules})
