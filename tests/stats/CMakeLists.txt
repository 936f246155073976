# `vkhone stats` on a driver that does as it is told, on lavapipe, and on Mesa's GPU compilers.
find_package(Vulkan REQUIRED)

add_library(stats_obedient_driver MODULE obedient_driver.c)
target_include_directories(stats_obedient_driver PRIVATE ${PROJECT_SOURCE_DIR}/layer ${PROJECT_SOURCE_DIR}/tests
    $<TARGET_PROPERTY:vkhone_core,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_options(stats_obedient_driver PRIVATE -Wno-unused-parameter -Wno-missing-prototypes)
target_link_libraries(stats_obedient_driver PRIVATE Vulkan::Headers ${CMAKE_DL_LIBS})
file(GENERATE OUTPUT obedient_driver.json CONTENT "{\"file_format_version\": \"1.0.0\", \"ICD\":
    {\"library_path\": \"$<TARGET_FILE:stats_obedient_driver>\", \"api_version\": \"1.3.230\"}}\n")

foreach(name command stages compilers)
    vkhone_python_test(${name} test_${name}.py)
endforeach()
