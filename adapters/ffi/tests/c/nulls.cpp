// Calls every function of the header with nulls and zeros, as C++.
#include <netcore.h>

#include <cstdio>
#include <set>
#include <string>
#include <tuple>
#include <type_traits>

namespace {

int failures = 0;
NcProtocol *protocol;
NcService *service;
NcMesh *mesh;

void expect(bool holds, const std::string &name, const char *what) {
    if (!holds) {
        std::fprintf(stderr, "%s %s: %s\n", name.c_str(), what, nc_last_error());
        failures++;
    }
}

bool is_content_with_zeros(const std::string &name) {
    static const std::set<std::string> on_arrays = {
        "nc_chassis_roll",   "nc_tilts_towards",    "nc_pack_half3s",
        "nc_pack_rotations", "nc_pack_yaws",        "nc_poses_complete",
        "nc_unpack_half3s",  "nc_unpack_rotations", "nc_unpack_yaws",
    };
    return on_arrays.count(name) == 1 || name == "nc_set_log_callback" ||
           name.find("nc_characters_") == 0 || name.find("nc_cameras_") == 0 ||
           name.find("_destroy") != std::string::npos;
}

// A live handle, a null pointer, or the number 1, so that an array has an item.
template <typename Type> Type beside_a_handle() {
    if constexpr (std::is_same_v<Type, NcService *>)
        return service;
    else if constexpr (std::is_same_v<Type, NcProtocol *>)
        return protocol;
    else if constexpr (std::is_same_v<Type, NcMesh *>)
        return mesh;
    else if constexpr (std::is_pointer_v<Type>)
        return nullptr;
    else
        return static_cast<Type>(1);
}

template <typename... Types> void call(const std::string &name, NcStatus (*function)(Types...)) {
    const NcStatus expected =
        is_content_with_zeros(name) ? NC_STATUS_OK : NC_STATUS_INVALID_ARGUMENT;
    expect(function(Types{}...) == expected, name, "with zeros");
    if (name.find("_destroy") == std::string::npos) {
        expect(function(beside_a_handle<Types>()...) != NC_STATUS_PANIC, name, "with handles");
    }
}

} // namespace

int main() {
    expect(nc_protocol_create(&protocol) == NC_STATUS_OK, "the protocol", "is made");
    expect(nc_service_create(protocol, nullptr, &service) == NC_STATUS_OK, "the service",
           "is made");
    const NcKey secret{};
    expect(nc_mesh_create(&secret, nullptr, &mesh) == NC_STATUS_OK, "the mesh", "is made");
    int count = 0;
    // The first round enables the systems, so that the second reaches into them.
    for (int round = 0; round < 2; round++) {
#define FUNCTION(name) call(#name, name), count++;
#include "functions.inc"
    }
    expect(count > 2 * 80, "the list of functions", "is whole");
    nc_mesh_destroy(mesh);
    nc_service_destroy(service);
    nc_protocol_destroy(protocol);
    return failures == 0 ? 0 : 1;
}
