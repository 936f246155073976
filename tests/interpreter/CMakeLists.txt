# The reference interpreter, as a library and as the tool `interpret`.
add_library(test_interpreter STATIC
    composite.c execute.c extended.c image.c interface.c interpreter.c load.c memory.c module_file.c
    scalar.c subgroup.c)
target_include_directories(test_interpreter PUBLIC ..)
target_link_libraries(test_interpreter PUBLIC vkhone_core m)
target_compile_options(test_interpreter PRIVATE -ffp-contract=off)
if(CMAKE_SIZEOF_VOID_P EQUAL 4 AND CMAKE_SYSTEM_PROCESSOR MATCHES "86")
    # The x87 rounds twice.
    target_compile_options(test_interpreter PRIVATE -msse2 -mfpmath=sse)
endif()

add_executable(interpret main.c)
target_link_libraries(interpret PRIVATE test_interpreter)
