# Defines test_generator, if glslang and SPIRV-Tools can be linked.
# They are C++ libraries with C interfaces.
include(CheckSymbolExists)
find_package(PkgConfig)
if(PKG_CONFIG_FOUND)
    pkg_check_modules(GLSLANG spirv glslang SPIRV-Tools)
endif()
set(glslang_libraries
    -Wl,--start-group glslang-default-resource-limits ${GLSLANG_LIBRARIES} -Wl,--end-group stdc++ m)

# pkg-config may answer for another word size than the build's.
set(CMAKE_REQUIRED_LIBRARIES ${glslang_libraries})
if(GLSLANG_FOUND)
    check_symbol_exists(glslang_initialize_process glslang/Include/glslang_c_interface.h GLSLANG_LINKS)
endif()
if(NOT GLSLANG_LINKS)
    return()
endif()

file(GLOB_RECURSE generator_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.c)
add_library(test_generator STATIC ${generator_sources})
target_link_libraries(test_generator PUBLIC vkhone_test_support ${glslang_libraries})
