include(support/testing.cmake)

# Each folder holds one kind of test, and registers it with CTest.
file(GLOB kinds CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(kind IN LISTS kinds)
    get_filename_component(folder ${kind} DIRECTORY)
    add_subdirectory(${folder})
endforeach()
