#include <stdio.h>

#include "rig.h"

#define RUN(tests)    \
    void tests(void); \
    puts(#tests);     \
    tests()

int main(void) {
    EXPECT(nc_abi_version() == NC_ABI_VERSION);
    RUN(test_descriptions);
    RUN(test_vectors);
    RUN(test_service);
    RUN(test_transports);
    RUN(test_replication);
    RUN(test_prediction);
    RUN(test_characters);
    RUN(test_hits);
    RUN(test_city);
    RUN(test_mesh);
    RUN(test_operations);
    RUN(test_rust_peer);
    return 0;
}
