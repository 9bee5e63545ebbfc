# Defines the targets netcore::shared and netcore::static, for libraries that cargo has built.
set(NETCORE_LIBRARY_DIR "${CMAKE_CURRENT_LIST_DIR}/../../target/release"
    CACHE PATH "Where `cargo build -p netcore-ffi` put the libraries")

if(NOT TARGET netcore::shared)
    find_package(Threads REQUIRED)
    foreach(kind SHARED STATIC)
        string(TOLOWER "netcore::${kind}" target)
        set(file "${CMAKE_${kind}_LIBRARY_PREFIX}netcore_ffi${CMAKE_${kind}_LIBRARY_SUFFIX}")
        add_library(${target} ${kind} IMPORTED GLOBAL)
        set_target_properties(${target} PROPERTIES
            IMPORTED_LOCATION "${NETCORE_LIBRARY_DIR}/${file}"
            IMPORTED_NO_SONAME TRUE
            INTERFACE_INCLUDE_DIRECTORIES "${CMAKE_CURRENT_LIST_DIR}/include")
    endforeach()
    target_link_libraries(netcore::static INTERFACE Threads::Threads ${CMAKE_DL_LIBS} m)
endif()
