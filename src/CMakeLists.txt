# The optimizer core. The layer, the command line and the tests link it, and see its inner headers.
file(GLOB entry_files CONFIGURE_DEPENDS *.c *.h)
file(GLOB_RECURSE core_files CONFIGURE_DEPENDS include/* base/* passes/* spv/* edit/* ir/* opt/* cleanup/* workaround/*
    substitute/*)
list(APPEND core_files ${entry_files})

add_custom_command(OUTPUT build_id.h
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=build_id.h -DVERSION=${PROJECT_VERSION} "-DSOURCES=${core_files}"
            -P ${CMAKE_CURRENT_SOURCE_DIR}/cmake/build_id.cmake
    DEPENDS ${core_files} cmake/build_id.cmake
    VERBATIM)

# What must exist before a linter can read the sources.
add_custom_target(vkhone_generated DEPENDS build_id.h)

add_library(vkhone_core STATIC ${core_files})
add_dependencies(vkhone_core vkhone_generated)
target_include_directories(vkhone_core PUBLIC . include PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
target_include_directories(vkhone_core SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})

file(GLOB parts CONFIGURE_DEPENDS */CMakeLists.txt)
if(CMAKE_SIZEOF_VOID_P EQUAL 4 AND CMAKE_SYSTEM_PROCESSOR MATCHES "64" AND NOT BUILD_TESTING)
    # A build with -m32 is installed beside the native one, and brings only its layer.
    list(FILTER parts INCLUDE REGEX "/(cache|host|learn|os|rules)/CMakeLists.txt$")
else()
    include(cmake/cjson.cmake)
    include(cmake/library.cmake)
endif()
foreach(part IN LISTS parts)
    get_filename_component(folder ${part} DIRECTORY)
    add_subdirectory(${folder})
endforeach()
