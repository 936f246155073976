# How a folder of tests registers them. A test is named FOLDER.NAME, and exits 77 when it is skipped.
#
#     vkhone_test(NAME COMMAND...)                           any command
#     vkhone_python_test(NAME SCRIPT [ARGUMENT...])          a script that may `import support`
#     vkhone_unit_test(NAME SOURCE... [LIBRARIES LIB...])    a cmocka program, linked with vkhone_core

find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
find_library(CMOCKA_LIBRARY cmocka REQUIRED)

set(VKHONE_NEW_TOOLS "$ENV{VKHONE_NEW_TOOLS}" CACHE PATH "A prefix with current Vulkan and SPIR-V tools")
set(VKHONE_CORPUS "$ENV{VKHONE_CORPUS}" CACHE PATH "Folders of modules from elsewhere, separated by ':'")

set(VKHONE_CASE_MODULES ${PROJECT_BINARY_DIR}/cases) # where the target vkhone_case_modules compiles them to

set(VKHONE_TEST_ENVIRONMENT
    VKHONE_BUILD=${PROJECT_BINARY_DIR}
    VKHONE_SANITIZE=${VKHONE_SANITIZE}
    PYTHONPATH=${PROJECT_SOURCE_DIR}/tests
    PYTHONDONTWRITEBYTECODE=1)
foreach(setting VKHONE_NEW_TOOLS VKHONE_CORPUS)
    if(${setting})
        list(APPEND VKHONE_TEST_ENVIRONMENT ${setting}=${${setting}})
    endif()
endforeach()

function(vkhone_test name)
    get_filename_component(folder ${CMAKE_CURRENT_SOURCE_DIR} NAME)
    add_test(NAME ${folder}.${name} COMMAND ${ARGN})
    set_tests_properties(${folder}.${name} PROPERTIES
        SKIP_RETURN_CODE 77 TIMEOUT 600 ENVIRONMENT "${VKHONE_TEST_ENVIRONMENT}")
endfunction()

function(vkhone_python_test name script)
    vkhone_test(${name} ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
endfunction()

function(vkhone_unit_test name)
    cmake_parse_arguments(PARSE_ARGV 1 test "" "" LIBRARIES)
    get_filename_component(folder ${CMAKE_CURRENT_SOURCE_DIR} NAME)
    set(program test_${folder}_${name})
    add_executable(${program} ${test_UNPARSED_ARGUMENTS})
    target_link_libraries(${program} PRIVATE ${test_LIBRARIES} vkhone_test_support ${CMOCKA_LIBRARY})
    vkhone_test(${name} ${program})
endfunction()

file(GLOB support_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.c)
add_library(vkhone_test_support STATIC ${support_sources})
target_include_directories(vkhone_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(vkhone_test_support PUBLIC vkhone_core)
