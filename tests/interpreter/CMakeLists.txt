# The reference interpreter, as a library and as the tool `interpret`.
add_library(test_interpreter STATIC
    composite.c execute.c extended.c image.c interface.c interpreter.c load.c memory.c
    scalar.c subgroup.c uniforms.c)
target_link_libraries(test_interpreter PUBLIC vkhone_test_support m)
target_compile_options(test_interpreter PRIVATE -ffp-contract=off)
if(CMAKE_SIZEOF_VOID_P EQUAL 4 AND CMAKE_SYSTEM_PROCESSOR MATCHES "86")
    # The x87 rounds twice.
    target_compile_options(test_interpreter PRIVATE -msse2 -mfpmath=sse)
endif()

add_executable(interpret main.c)
target_link_libraries(interpret PRIVATE test_interpreter)

vkhone_python_test(judgement test_interpreter.py)
