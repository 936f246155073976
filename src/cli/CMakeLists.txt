find_path(Vulkan_INCLUDE_DIR vulkan/vulkan_core.h HINTS ENV VULKAN_SDK PATH_SUFFIXES include REQUIRED)

file(GLOB_RECURSE cli_files CONFIGURE_DEPENDS *.c *.h)
add_executable(vkhone_cli ${cli_files})
set_target_properties(vkhone_cli PROPERTIES
    OUTPUT_NAME vkhone RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_include_directories(vkhone_cli SYSTEM PRIVATE ${Vulkan_INCLUDE_DIR})
target_link_libraries(vkhone_cli PRIVATE vkhone_ab vkhone_choose vkhone_diff vkhone_cache vkhone_rules vkhone_os_tool vkhone_cjson m)

install(TARGETS vkhone_cli RUNTIME DESTINATION bin)

# The program itself writes the man page and the completions, from its command tables.
if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
    set(formats man bash zsh fish)
    set(paths man/man1/vkhone.1 bash-completion/completions/vkhone zsh/site-functions/_vkhone
        fish/vendor_completions.d/vkhone.fish)
    foreach(format path IN ZIP_LISTS formats paths)
        set(output ${PROJECT_BINARY_DIR}/share/${path})
        get_filename_component(folder ${path} DIRECTORY)
        file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/${folder})
        add_custom_command(OUTPUT ${output}
            COMMAND vkhone_cli describe ${format} > ${output} DEPENDS vkhone_cli VERBATIM)
        list(APPEND descriptions ${output})
        install(FILES ${output} DESTINATION share/${folder})
    endforeach()
    add_custom_target(vkhone_descriptions ALL DEPENDS ${descriptions})
endif()
