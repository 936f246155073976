# Hiding shaders, `vkhone find` and the watchdog, on real drivers.
add_executable(diagnosis_frames frames.c)
set_target_properties(diagnosis_frames PROPERTIES OUTPUT_NAME frames)
target_link_libraries(diagnosis_frames PRIVATE vkhone_test_gpu)

vkhone_unit_test(narrow narrow.c ${PROJECT_SOURCE_DIR}/src/cli/commands/find/narrow.c LIBRARIES vkhone_host)
foreach(name find watchdog scenes)
    vkhone_python_test(${name} test_${name}.py)
endforeach()
