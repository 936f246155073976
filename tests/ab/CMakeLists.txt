# The statistics by simulation; and timing, `vkhone ab` and `vkhone tune` on real drivers.
vkhone_unit_test(statistics statistics_test.c LIBRARIES vkhone_ab)

find_package(Threads REQUIRED)
find_package(Vulkan REQUIRED)
find_program(GLSLANG_VALIDATOR glslangValidator REQUIRED)

# The folders slower and much-slower hold shaders that compute the same with 10% more work, and 20 times as much.
add_custom_target(ab_shaders ALL)
function(add_scene_shader folder name scale)
    set(sources ${CMAKE_CURRENT_SOURCE_DIR}/shaders)
    file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${folder})
    add_custom_command(OUTPUT ${folder}/${name}.spv
        COMMAND ${GLSLANG_VALIDATOR} --quiet --target-env vulkan1.2 -DSCALE=${scale}u ${sources}/${name}
                ${ARGN} -o ${folder}/${name}.spv
        DEPENDS ${sources}/${name} ${sources}/work.glsl
        VERBATIM)
    target_sources(ab_shaders PRIVATE ${folder}/${name}.spv)
endfunction()
foreach(name work.comp work.frag work.rgen cover.vert)
    add_scene_shader(shaders ${name} 100)
endforeach()
add_scene_shader(with-source work.comp 100 -g)
add_scene_shader(slower work.comp 110)
add_scene_shader(much-slower work.comp 2000)
add_scene_shader(much-slower work.frag 2000)
add_scene_shader(. slow-combiner.comp 2000)

add_executable(ab_scenes scenes.c stage.c)
set_target_properties(ab_scenes PROPERTIES OUTPUT_NAME scenes)
target_include_directories(ab_scenes PRIVATE ${PROJECT_SOURCE_DIR}/layer)
target_link_libraries(ab_scenes PRIVATE vkhone_test_gpu Threads::Threads)
add_dependencies(ab_scenes ab_shaders)

add_library(ab_pretending_driver MODULE pretending_driver.c working_clock.c)
target_include_directories(ab_pretending_driver PRIVATE ${PROJECT_SOURCE_DIR}/layer
    $<TARGET_PROPERTY:vkhone_core,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_options(ab_pretending_driver PRIVATE -Wno-unused-parameter -Wno-missing-prototypes)
target_link_libraries(ab_pretending_driver PRIVATE Vulkan::Headers Threads::Threads ${CMAKE_DL_LIBS})
file(GENERATE OUTPUT pretending_driver.json CONTENT "{\"file_format_version\": \"1.0.0\", \"ICD\":
    {\"library_path\": \"$<TARGET_FILE:ab_pretending_driver>\", \"api_version\": \"1.3.230\"}}\n")

foreach(name timing ab mishaps ci tune page profile)
    vkhone_python_test(${name} test_${name}.py)
endforeach()
