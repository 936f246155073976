# Observing: the instrumented shaders on real drivers, and their validity over the corpus.
find_package(Vulkan REQUIRED)
add_executable(observe_tool observe_tool.c)
target_link_libraries(observe_tool PRIVATE vkhone_observe)
add_executable(observe_application observe_application.c)
target_include_directories(observe_application PRIVATE ${PROJECT_SOURCE_DIR}/layer)
target_link_libraries(observe_application PRIVATE vkhone_test_support Vulkan::Vulkan)
set_target_properties(observe_application PROPERTIES SKIP_BUILD_RPATH ON) # tests choose the loader
add_dependencies(observe_application vkhone_layer)
vkhone_python_test(observe-drivers observe_drivers.py)
vkhone_python_test(observe-corpus observe_corpus.py)

find_program(GLSLANG_VALIDATOR glslangValidator REQUIRED)
add_custom_command(OUTPUT observed.spv
    COMMAND ${GLSLANG_VALIDATOR} --quiet -V -S comp -DCOMPUTE ${CMAKE_CURRENT_SOURCE_DIR}/shaders/observe.glsl
            -o observed.spv
    DEPENDS shaders/observe.glsl
    VERBATIM)
vkhone_unit_test(observe observe_test.c observed.spv LIBRARIES layer_fixture vkhone_observe)
target_include_directories(test_learn_observe PRIVATE ${PROJECT_SOURCE_DIR}/layer)
target_compile_definitions(test_learn_observe PRIVATE OBSERVED_MODULE="${CMAKE_CURRENT_BINARY_DIR}/observed.spv")

# Choosing what to freeze: from made-up samples, by the optimizer's appraisal, and as `vkhone learn`.
add_custom_command(OUTPUT appraised.spv
    COMMAND ${GLSLANG_VALIDATOR} --quiet --target-env vulkan1.2 ${CMAKE_CURRENT_SOURCE_DIR}/shaders/appraised.vert
            -o appraised.spv
    DEPENDS shaders/appraised.vert
    VERBATIM)

vkhone_unit_test(choose choose_test.c LIBRARIES vkhone_choose)
vkhone_unit_test(oracle oracle_test.c appraised.spv LIBRARIES vkhone_choose)
target_compile_definitions(test_learn_oracle PRIVATE APPRAISED_MODULE="${CMAKE_CURRENT_BINARY_DIR}/appraised.spv")
vkhone_python_test(command test_command.py)
