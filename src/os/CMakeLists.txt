# Everything beyond ISO C. The headers here are the same on every system, and one folder implements them.
find_package(Threads REQUIRED)
file(GLOB tool_files CONFIGURE_DEPENDS posix/*.c)
set(guest_files clock.c encoding.c environment.c error_stream.c file.c folder.c lock.c path.c private_file.c
    self.c strings.c ticker.c)
list(TRANSFORM guest_files PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/posix/)
list(REMOVE_ITEM tool_files ${guest_files})

# What a guest in another program may use. The layer links only this.
add_library(vkhone_os STATIC ${guest_files})
target_include_directories(vkhone_os PUBLIC ..)
target_link_libraries(vkhone_os PRIVATE Threads::Threads)

# What only a program of our own may use: threads, processes, signals and the terminal.
add_library(vkhone_os_tool STATIC ${tool_files})
target_link_libraries(vkhone_os_tool PUBLIC vkhone_os PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

target_compile_definitions(vkhone_os PRIVATE _GNU_SOURCE)
target_compile_definitions(vkhone_os_tool PRIVATE _GNU_SOURCE)
