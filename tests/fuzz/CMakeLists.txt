# Each NAME.c here is a libFuzzer target. It starts from the files in seeds/NAME, or if there is no such
# folder, from the modules of tests/cases. scripts/fuzz builds the targets with libFuzzer and runs them.
# In other builds they are tests, which replay the seeds and a few mutations of each.

file(GLOB targets CONFIGURE_DEPENDS *.c)
foreach(source IN LISTS targets)
    get_filename_component(name ${source} NAME_WE)
    add_executable(fuzz_${name} ${source})
    add_dependencies(fuzz_${name} vkhone_case_modules)
    target_link_libraries(fuzz_${name} PRIVATE vkhone_mutator vkhone_test_support)
    foreach(library vkhone_ab vkhone_diff vkhone_rules vkhone_cache vkhone_host)
        target_link_libraries(fuzz_${name} PRIVATE $<TARGET_NAME_IF_EXISTS:${library}>)
    endforeach()

    if(VKHONE_SANITIZE MATCHES fuzzer)
        target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    else()
        target_link_libraries(fuzz_${name} PRIVATE vkhone_replay)
        set(seeds ${CMAKE_CURRENT_SOURCE_DIR}/seeds/${name})
        if(NOT EXISTS ${seeds})
            set(seeds ${VKHONE_CASE_MODULES})
        endif()
        vkhone_test(${name} fuzz_${name} ${seeds})
    endif()
endforeach()

add_library(vkhone_mutator STATIC support/mutator.c)
target_link_libraries(vkhone_mutator PUBLIC vkhone_core)
add_library(vkhone_replay OBJECT support/replay.c)
target_link_libraries(vkhone_replay PUBLIC vkhone_test_support)
