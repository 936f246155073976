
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
