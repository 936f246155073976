# The programs behind scripts/bench. SPIRV-Tools, the peer, has a C++ interface.
include(CheckLanguage)
check_language(CXX)
unset(PEER_LIBRARY CACHE)
find_library(PEER_LIBRARY SPIRV-Tools-opt HINTS ${VKHONE_NEW_TOOLS}/lib)
if(CMAKE_CXX_COMPILER AND PEER_LIBRARY AND NOT VKHONE_SANITIZE AND CMAKE_SIZEOF_VOID_P EQUAL 8)
    enable_language(CXX)
    set(CMAKE_CXX_STANDARD 17)
    get_filename_component(peer_folder ${PEER_LIBRARY} DIRECTORY)

    add_executable(vkhone_measure measure.c peer.cpp)
    target_include_directories(vkhone_measure SYSTEM PRIVATE ${peer_folder}/../include)
    target_link_directories(vkhone_measure PRIVATE ${peer_folder})
    target_link_libraries(vkhone_measure PRIVATE vkhone_test_support vkhone_host ${PEER_LIBRARY} SPIRV-Tools)
endif()

add_executable(vkhone_load load.c)
target_link_libraries(vkhone_load PRIVATE vkhone_test_gpu)

find_package(Vulkan REQUIRED)
add_executable(vkhone_many many.c)
target_include_directories(vkhone_many PRIVATE ${PROJECT_SOURCE_DIR}/layer)
target_link_libraries(vkhone_many PRIVATE layer_driver vkhone_test_support Vulkan::Vulkan)

vkhone_python_test(tables test_tables.py)
