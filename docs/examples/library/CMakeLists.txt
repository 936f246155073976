cmake_minimum_required(VERSION 3.16)
project(optimize LANGUAGES C)

find_package(vkhone 0.1 REQUIRED)

add_executable(optimize optimize.c)
target_link_libraries(optimize PRIVATE vkhone::vkhone)

add_executable(optimize-static optimize.c)
target_link_libraries(optimize-static PRIVATE vkhone::static)
