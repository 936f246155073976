vkhone_python_test(cases cases.py)
vkhone_python_test(precise precise.py)
vkhone_python_test(new_edges new_edges.py)
vkhone_python_test(divergence divergence.py)
vkhone_python_test(tint tint.py)
vkhone_python_test(hlsl_discard hlsl_discard.py)

# The driver's view of a fragment shader.
add_executable(workaround_draw draw.c)
target_link_libraries(workaround_draw PRIVATE vkhone_test_gpu)

# Starting spirv-val for every workaround on every module would take minutes, so the validator is linked in.
unset(VALIDATOR_LIBRARY CACHE)
find_library(VALIDATOR_LIBRARY NAMES SPIRV-Tools-shared SPIRV-Tools NAMES_PER_DIR HINTS ${VKHONE_NEW_TOOLS}/lib)
if(VALIDATOR_LIBRARY AND CMAKE_SIZEOF_VOID_P EQUAL 8)
    get_filename_component(validator_folder ${VALIDATOR_LIBRARY} DIRECTORY)
    add_executable(workaround_sweep sweep.c)
    target_include_directories(workaround_sweep SYSTEM PRIVATE ${validator_folder}/../include)
    target_link_libraries(workaround_sweep PRIVATE test_interpreter vkhone_test_support ${VALIDATOR_LIBRARY})
    if(VALIDATOR_LIBRARY MATCHES "\\.a$")
        target_link_libraries(workaround_sweep PRIVATE stdc++)
    endif()
endif()
vkhone_python_test(corpus corpus.py)

find_program(GLSLANG_VALIDATOR glslangValidator REQUIRED)
foreach(name discard-to-demote force-nonuniform zero-nan-outputs)
    add_custom_command(OUTPUT ${name}.spv
        COMMAND ${GLSLANG_VALIDATOR} --quiet -V ${CMAKE_CURRENT_SOURCE_DIR}/cases/${name}.frag -o ${name}.spv
        DEPENDS cases/${name}.frag
        VERBATIM)
    list(APPEND fragment_modules ${name}.spv)
endforeach()
vkhone_unit_test(library library.c ${fragment_modules})
target_compile_definitions(test_workarounds_library PRIVATE MODULES="${CMAKE_CURRENT_BINARY_DIR}")
