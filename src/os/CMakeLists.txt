# Everything beyond ISO C. The headers here are the same on every system. One folder implements them, with
# the help of common/.
if(WIN32)
    set(system windows)
    set(definitions _WIN32_WINNT=0x0A00 WIN32_LEAN_AND_MEAN)
else()
    set(system posix)
    set(definitions _GNU_SOURCE)
    find_package(Threads REQUIRED)
    set(libraries Threads::Threads)
endif()
file(GLOB_RECURSE guest_files CONFIGURE_DEPENDS common/*.c ${system}/*.c)
set(tool_files ${guest_files})
set(tool_pattern "/(keeper|library|loader|output|process|spawn|terminal|thread)\\.c$")
list(FILTER guest_files EXCLUDE REGEX ${tool_pattern})
list(FILTER tool_files INCLUDE REGEX ${tool_pattern})

# What a guest in another program may use. The layer links only this.
add_library(vkhone_os STATIC ${guest_files})
target_include_directories(vkhone_os PUBLIC ..)
target_link_libraries(vkhone_os PRIVATE ${libraries})

# What only a program of our own may use: threads, processes, signals and the terminal.
add_library(vkhone_os_tool STATIC ${tool_files})
target_link_libraries(vkhone_os_tool PUBLIC vkhone_os PRIVATE ${libraries} ${CMAKE_DL_LIBS})

target_compile_definitions(vkhone_os PRIVATE ${definitions})
target_compile_definitions(vkhone_os_tool PRIVATE ${definitions})
