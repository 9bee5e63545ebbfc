cmake_minimum_required(VERSION 3.20)
project(netcore_example C)
include(../../netcore.cmake)

add_executable(race race.c)
set_target_properties(race PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_link_libraries(race netcore::static)
