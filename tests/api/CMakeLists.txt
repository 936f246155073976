vkhone_unit_test(library library.c LIBRARIES vkhone_shared)
target_compile_definitions(test_api_library PRIVATE MODULES="${VKHONE_CASE_MODULES}/")
add_dependencies(test_api_library vkhone_case_modules)
