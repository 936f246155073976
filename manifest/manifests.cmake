# Writes the layer's manifests from the template and the table of settings.
#
# The implicit one lets ENABLE_VKHONE turn the layer on. Loaders before 1.3.247 ignore VK_INSTANCE_LAYERS
# for an implicit layer, hence the explicit one. As they share a name, the layer is never loaded twice.

option(VKHONE_MOVABLE "Install manifests that work wherever the tree is moved, but not through a link" OFF)

# The settings as Vulkan Configurator reads them.
function(describe_settings output)
    set(table ${PROJECT_SOURCE_DIR}/src/host/settings.def)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${table})
    set(type_FILE SAVE_FILE)
    set(type_FOLDER SAVE_FOLDER)
    set(type_LEVEL ENUM)
    set(type_WHEN ENUM)
    set(text "(\"[^\"]*\")")

    file(STRINGS ${table} rows REGEX "^SETTING\\(")
    foreach(row IN LISTS rows)
        if(NOT row MATCHES "^SETTING\\(([A-Z_]+), ${text}, ([A-Z_]+), ${text}, ${text}, ${text}\\)$")
            message(FATAL_ERROR "${table}: cannot read the row ${row}")
        endif()
        set(type STRING)
        if(DEFINED type_${CMAKE_MATCH_3})
            set(type ${type_${CMAKE_MATCH_3}})
        endif()
        string(CONCAT fields "\"key\": ${CMAKE_MATCH_2}, \"env\": \"VK_HONE_${CMAKE_MATCH_1}\", "
            "\"type\": \"${type}\", \"default\": ${CMAKE_MATCH_4}, \"label\": ${CMAKE_MATCH_5}, "
            "\"description\": ${CMAKE_MATCH_6}")
        if(type STREQUAL ENUM)
            # Its description ends in the choices: "...: a, b or c".
            string(REGEX REPLACE ".*: | or|[,\"]" "" words "${CMAKE_MATCH_6}")
            string(REGEX REPLACE "[a-z]+" [[{"key": "\0", "label": "\0", "description": "\0"}]] choices "${words}")
            string(REPLACE "} {" "}, {" choices "${choices}")
            string(APPEND fields ", \"flags\": [${choices}]")
        endif()
        string(APPEND settings "${separator}{${fields}}")
        set(separator ",\n                ")
    endforeach()
    set(${output} "${settings}" PARENT_SCOPE)
endfunction()

# `library` is relative to the prefix. So is its path in the build tree's manifests; see anchor.cmake for others.
function(add_manifests name library bits)
    describe_settings(settings)
    math(EXPR implementation_version
        "(${PROJECT_VERSION_MAJOR} << 22) | (${PROJECT_VERSION_MINOR} << 12) | ${PROJECT_VERSION_PATCH}")
    set(library "../../../${library}")
    if(WIN32)
        string(REPLACE "/" "\\\\" library "${library}")
    endif()
    set(switches_explicit "")
    string(CONCAT switches_implicit
        "\n        \"enable_environment\": {\"ENABLE_VKHONE\": \"1\"},"
        "\n        \"disable_environment\": {\"DISABLE_VKHONE\": \"1\"},"
        "\n        \"pre_instance_functions\": {"
        "\"vkEnumerateInstanceExtensionProperties\": \"vk_layerEnumerateInstanceExtensionProperties\"},")

    foreach(kind implicit explicit)
        set(switches "${switches_${kind}}")
        set(folder share/vulkan/${kind}_layer.d)
        configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/VkLayer_hone_optimizer.json.in
            ${PROJECT_BINARY_DIR}/${folder}/${name} @ONLY)
        install(FILES ${PROJECT_BINARY_DIR}/${folder}/${name} DESTINATION ${folder})
        if(NOT VKHONE_MOVABLE AND NOT WIN32)
            install(CODE "include([[${CMAKE_CURRENT_FUNCTION_LIST_DIR}/anchor.cmake]])
                anchor_manifest([[${PROJECT_BINARY_DIR}]] ${folder}/${name})")
        endif()
    endforeach()
endfunction()
