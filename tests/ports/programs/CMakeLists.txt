# What runs on another system beside its package: the C tests that need no tools, and the workload.
set(tests ${PROJECT_SOURCE_DIR}/tests)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/programs)
add_custom_target(port_programs)

add_library(cmocka STATIC ${VKHONE_CMOCKA_SOURCE}/src/cmocka.c)
target_include_directories(cmocka SYSTEM PUBLIC ${VKHONE_CMOCKA_SOURCE}/include)
target_compile_definitions(cmocka PRIVATE HAVE_MALLOC_H HAVE_INTTYPES_H HAVE_SIGNAL_H HAVE_STRINGS_H HAVE_SNPRINTF
    HAVE_VSNPRINTF)
target_compile_options(cmocka PRIVATE -w)

file(GLOB sources CONFIGURE_DEPENDS ${tests}/unit/*.c ${tests}/os/*.c)
foreach(source IN LISTS sources)
    get_filename_component(name ${source} NAME_WE)
    add_executable(test_${name} ${source})
    target_link_libraries(test_${name} PRIVATE vkhone_host vkhone_os_tool cmocka m)
    add_dependencies(port_programs test_${name})
endforeach()

add_subdirectory(${tests}/kernels kernels)
add_executable(workload ${tests}/workload/main.c ${tests}/workload/gpu.c)
target_include_directories(workload SYSTEM PRIVATE ${Vulkan_INCLUDE_DIR} ${CMAKE_CURRENT_BINARY_DIR}/kernels)
add_dependencies(workload vkhone_kernels)
add_dependencies(port_programs workload)

if(WIN32)
    add_library(vulkan-1 SHARED loader.c)
    set_target_properties(vulkan-1 PROPERTIES PREFIX "")
    target_include_directories(vulkan-1 SYSTEM PRIVATE ${Vulkan_INCLUDE_DIR})
    target_link_libraries(vulkan-1 PRIVATE vkhone_os_tool vkhone_cjson)
    target_link_libraries(workload PRIVATE vulkan-1 pthread)
else()
    # The loader's own needs are met where it runs.
    target_link_libraries(workload PRIVATE ${VKHONE_PORT_LOADER})
    target_link_options(workload PRIVATE LINKER:--allow-shlib-undefined)
endif()
