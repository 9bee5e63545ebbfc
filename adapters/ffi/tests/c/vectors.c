// The payloads' golden vectors, which `c_peer vectors` turns into calls of these functions.
#include <stdlib.h>
#include <string.h>

#include "rig.h"

enum { MAX_BYTES = 256 };

static NcProtocol *protocol;
static int checked;

static size_t from_hex(const char *hex, uint8_t *bytes) {
    const size_t count = strlen(hex) / 2;
    for (size_t index = 0; index < count; index++) {
        const char digits[] = {hex[2 * index], hex[2 * index + 1], 0};
        bytes[index] = (uint8_t)strtoul(digits, NULL, 16);
    }
    return count;
}

static void payload(uint32_t message, uint32_t library_id, uint64_t expected_layout) {
    uint64_t layout;
    EXPECT(message == NC_LIBRARY_ID + library_id);
    OK(nc_protocol_add_payload(protocol, message));
    OK(nc_message_layout(protocol, message, &layout));
    EXPECT(layout == expected_layout);
}

static void valid(uint32_t message, const char *hex, const void *value, size_t size) {
    uint8_t expected[MAX_BYTES] = {0}, bytes[MAX_BYTES];
    const size_t expected_count = from_hex(hex, expected);
    const void *values[2] = {value, NULL};
    OK(nc_message_decode(protocol, message, expected, expected_count, &values[1]));
    // No two values have the same bytes, so this shows that what was read is what was written.
    for (int index = 0; index < 2; index++) {
        size_t count;
        OK(nc_message_encode(protocol, message, values[index], size, bytes, sizeof bytes, &count));
        EXPECT(count == expected_count && memcmp(bytes, expected, count) == 0);
    }
    checked++;
}

static void invalid(uint32_t message, const char *hex) {
    uint8_t bytes[MAX_BYTES] = {0};
    const void *value;
    const size_t count = from_hex(hex, bytes);
    EXPECT(nc_message_decode(protocol, message, bytes, count, &value) == NC_STATUS_MALFORMED);
    checked++;
}

static void packed_numbers_are_those_of_the_vectors(void) {
    const float velocity[] = {13.5f, 0, -2.25f}, yaw_degrees = 98.4f;
    const uint32_t rotation = 3916365098u;
    uint16_t halves[3];
    uint32_t packed;
    uint8_t yaw;
    float floats[4];
    OK(nc_pack_half3s(velocity, 1, halves));
    OK(nc_unpack_half3s(halves, 1, floats));
    EXPECT(halves[0] == 0x4ac0 && halves[2] == 0xc080 && floats[2] == -2.25f);
    OK(nc_pack_yaws(&yaw_degrees, 1, &yaw));
    OK(nc_unpack_yaws(&yaw, 1, floats));
    EXPECT(yaw == 70 && floats[0] == 98.4375f);
    OK(nc_unpack_rotations(&rotation, 1, floats));
    OK(nc_pack_rotations(floats, 1, &packed));
    EXPECT(packed == rotation);
}

static void bits_that_stand_for_nothing_are_not_sent(void) {
    const NcVehicleSnapshot vehicle = {.flags = 16};
    const NcTrafficBatch batch = {1, &vehicle, 1};
    uint8_t bytes[MAX_BYTES];
    size_t count;
    FAILS(nc_message_encode(protocol, NC_MESSAGE_TRAFFIC_BATCH, &batch, sizeof batch, bytes,
                            sizeof bytes, &count),
          NC_STATUS_INVALID_VALUE, "range");
}

void test_vectors(void) {
    OK(nc_protocol_create(&protocol));
#include "vectors.inc"
    EXPECT(checked > 70);
    packed_numbers_are_those_of_the_vectors();
    bits_that_stand_for_nothing_are_not_sent();
    OK(nc_protocol_destroy(protocol));
}
