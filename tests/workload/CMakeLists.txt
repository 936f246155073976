# vkhone_test_gpu is the Vulkan set-up that test programs share. vkhone-workload is the bundled application.
find_package(Vulkan REQUIRED)

add_library(vkhone_test_gpu STATIC gpu.c)
target_include_directories(vkhone_test_gpu PUBLIC .)
target_link_libraries(vkhone_test_gpu PUBLIC Vulkan::Vulkan)

add_executable(vkhone_workload main.c)
add_dependencies(vkhone_workload vkhone_kernels)
target_include_directories(vkhone_workload PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/../kernels)
target_link_libraries(vkhone_workload PRIVATE vkhone_test_gpu)
set_target_properties(vkhone_workload PROPERTIES
    OUTPUT_NAME vkhone-workload
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
