cmake_minimum_required(VERSION 3.20)
project(netcore_tests C CXX)
enable_testing()

set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
# Otherwise the header would count as the system's, and its warnings would be hidden.
set(CMAKE_NO_SYSTEM_FROM_IMPORTED ON)
add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Werror)
include_directories(${PROJECT_BINARY_DIR})

set(root ${PROJECT_SOURCE_DIR}/../../../..)
set(header ${root}/adapters/ffi/include/netcore.h)
set(peer ${NETCORE_LIBRARY_DIR}/examples/c_peer)
set_property(DIRECTORY PROPERTY CMAKE_CONFIGURE_DEPENDS ${header} ${root}/docs/c.md)
add_subdirectory(../../examples/c example)

file(READ ${root}/docs/c.md guide)
string(REGEX MATCH "```c\n([^`]*)```" block "${guide}")
file(WRITE ${PROJECT_BINARY_DIR}/quick_start.c "${CMAKE_MATCH_1}")
add_executable(quick_start ${PROJECT_BINARY_DIR}/quick_start.c)
target_link_libraries(quick_start netcore::shared)

file(STRINGS ${header} declarations REGEX "^NcStatus nc_")
list(JOIN declarations " " declarations)
string(REGEX MATCHALL "NcStatus nc_[a-z0-9_]+" functions "${declarations}")
list(TRANSFORM functions REPLACE "NcStatus (.*)" "FUNCTION(\\1)\n")
file(WRITE ${PROJECT_BINARY_DIR}/functions.inc ${functions})
add_executable(nulls nulls.cpp)
target_link_libraries(nulls netcore::shared)

add_custom_command(OUTPUT vectors.inc COMMAND ${peer} vectors > vectors.inc
    DEPENDS ${peer} ${root}/protocol/vectors/payloads.json)
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(suite ${sources} vectors.inc)
target_compile_definitions(suite PRIVATE _POSIX_C_SOURCE=200809L PEER="${peer}")
target_link_libraries(suite netcore::shared m)

set(valgrind valgrind --quiet --error-exitcode=1 --leak-check=full --read-inline-info=no)
# On a service that never started, optimised Rust tests the inside of an absent `Option` and then
# discards the answer, which valgrind cannot tell from a use.
set(nulls_options --undef-value-errors=no)
foreach(program race quick_start nulls suite)
    add_test(NAME ${program} COMMAND ${valgrind} ${${program}_options} $<TARGET_FILE:${program}>)
    set_tests_properties(${program} PROPERTIES TIMEOUT 600)
endforeach()
