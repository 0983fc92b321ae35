cmake_minimum_required(VERSION 3.16)
project(demo C)

find_library(MATH_LIBRARY m)
find_package(Threads REQUIRED)

add_library(statistics statistics.c)
set_target_properties(statistics PROPERTIES SOVERSION 1)
target_link_libraries(statistics PRIVATE ${MATH_LIBRARY} Threads::Threads)

add_executable(demo main.c)
target_link_libraries(demo statistics)
