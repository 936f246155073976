# Original and optimized must compute the same; docs/testing.md has the method.
include(../generator/generator.cmake)
if(TARGET test_generator)
    add_executable(equivalence check.c failure.c freezing.c lists.c main.c)
    target_link_libraries(equivalence PRIVATE test_interpreter test_generator)
endif()

foreach(check programs cases corpus driver)
    vkhone_python_test(${check} run.py ${check})
endforeach()
vkhone_python_test(faults-fit plant_faults.py --dry-run)
