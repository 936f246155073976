# The Vulkan layer. The build tree has its library and manifests where the installed tree has them.
option(VKHONE_32_BIT_LAYER "Also build a 32-bit layer, for 32-bit games (needs gcc-multilib)" OFF)

find_path(Vulkan_INCLUDE_DIR vulkan/vk_layer.h HINTS ENV VULKAN_SDK PATH_SUFFIXES include REQUIRED)
include(${PROJECT_SOURCE_DIR}/manifest/manifests.cmake)
file(GLOB_RECURSE layer_files CONFIGURE_DEPENDS *.c *.h)
set(layer_libraries vkhone_observe vkhone_cache vkhone_rules vkhone_host vkhone_os vkhone_core)

function(add_layer target bits)
    # On a 64-bit system a 32-bit layer is a guest, and keeps out of the native one's way.
    set(folder lib)
    if(WIN32)
        set(folder bin)
    endif()
    set(manifest VkLayer_hone_optimizer.json)
    if(bits EQUAL 32 AND CMAKE_SYSTEM_PROCESSOR MATCHES "64")
        string(APPEND folder 32)
        set(manifest VkLayer_hone_optimizer.32.json)
    endif()

    add_library(${target} MODULE ${layer_files})
    target_include_directories(${target} PRIVATE .)
    target_include_directories(${target} SYSTEM PRIVATE ${Vulkan_INCLUDE_DIR})
    # Current headers declare some structs always, but hide their structure types behind this switch.
    target_compile_definitions(${target} PRIVATE VK_ENABLE_BETA_EXTENSIONS)
    set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
    if(WIN32)
        # The loader asks for plain names, which 32-bit Windows would decorate.
        set_target_properties(${target} PROPERTIES PREFIX "")
        target_link_options(${target} PRIVATE LINKER:--kill-at)
        set(library ${folder}/VkLayer_hone_optimizer.dll)
    else()
        # The loader closes a layer after each instance. Staying loaded lets a process show a warning only once.
        target_link_options(${target} PRIVATE LINKER:-z,nodelete)
        set(library ${folder}/libVkLayer_hone_optimizer.so)
    endif()
    target_link_options(${target} PRIVATE LINKER:--version-script=${exports})
    if(NOT VKHONE_SANITIZE) # clang leaves a sanitizer's functions to the program
        target_link_options(${target} PRIVATE LINKER:--no-undefined)
    endif()
    set_target_properties(${target} PROPERTIES
        OUTPUT_NAME VkLayer_hone_optimizer
        LIBRARY_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/${folder}>
        LINK_DEPENDS ${exports})
    install(TARGETS ${target} LIBRARY DESTINATION ${folder})
    add_manifests(${manifest} ${library} ${bits})
endfunction()

math(EXPR native_bits "8 * ${CMAKE_SIZEOF_VOID_P}")
add_layer(vkhone_layer ${native_bits})
target_link_libraries(vkhone_layer PRIVATE ${layer_libraries})

if(VKHONE_32_BIT_LAYER AND native_bits EQUAL 64)
    add_layer(vkhone_layer_32 32)
    foreach(library IN LISTS layer_libraries)
        get_target_property(folder ${library} SOURCE_DIR)
        get_target_property(files ${library} SOURCES)
        list(FILTER files INCLUDE REGEX "\\.c$")
        list(TRANSFORM files PREPEND ${folder}/ REGEX "^[^/]")
        target_sources(vkhone_layer_32 PRIVATE ${files})
        set_property(SOURCE ${files} PROPERTY COMPILE_DEFINITIONS $<TARGET_PROPERTY:${library},COMPILE_DEFINITIONS>)
        target_include_directories(vkhone_layer_32 PRIVATE $<TARGET_PROPERTY:${library},INCLUDE_DIRECTORIES>)
    endforeach()
    add_dependencies(vkhone_layer_32 vkhone_core) # for its generated header
    target_compile_options(vkhone_layer_32 PRIVATE -m32 -msse2 -mfpmath=sse -mstackrealign)
    target_link_options(vkhone_layer_32 PRIVATE -m32 -pthread)
endif()
