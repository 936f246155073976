find_package(Threads REQUIRED)

# With its own copy of job.c, the core asks the allocator for every object, so that each can be refused.
add_executable(test_process process.c ${PROJECT_SOURCE_DIR}/src/base/job.c)
target_compile_definitions(test_process PRIVATE VKHONE_SEPARATE_ALLOCATIONS)
target_link_libraries(test_process PRIVATE vkhone_test_support ${CMOCKA_LIBRARY} Threads::Threads m)
add_dependencies(test_process vkhone_case_modules vkhone_kernels)

vkhone_test(process test_process ${VKHONE_CASE_MODULES} ${PROJECT_BINARY_DIR}/kernels)
if(VKHONE_SANITIZE) # refusing each allocation in turn is quadratic, and takes minutes there
    set_tests_properties(robustness.process PROPERTIES TIMEOUT 1800)
endif()
vkhone_python_test(limits limits.py)
