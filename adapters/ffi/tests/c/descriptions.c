// Descriptions and values that are wrong get an error that says why.
#include <math.h>
#include <string.h>

#include "rig.h"

typedef struct {
    float share;
    char name[8];
    NcSlice list;
} Sample;

static void is_refused(NcField field, const char *words) {
    NcProtocol *protocol = make_protocol();
    const NcField fields[] = {field};
    const NcMessageType message = {sizeof message, 2, NC_STRUCT(Sample, fields)};
    const NcComponentType component = {sizeof component, 2, NC_STRUCT(Sample, fields)};
    FAILS(nc_protocol_add_message(protocol, &message), NC_STATUS_INVALID_ARGUMENT, words);
    EXPECT(nc_protocol_add_component(protocol, &component) == NC_STATUS_INVALID_ARGUMENT);
    OK(nc_protocol_destroy(protocol));
}

static void a_bad_field_is_refused(void) {
    static const NcField endless[] = {
        {.name = "self", .kind = NC_TYPE_LIST, .parts = endless, .part_count = 1}};
    is_refused((NcField){.name = "a"}, "`Sample`: `a`: `kind` is 0");
    is_refused((NcField){.name = "a", .kind = NC_TYPE_U64, .offset = 28},
               "`a` does not lie within");
    is_refused((NcField){.kind = NC_TYPE_U8, .array_length = 33}, "does not lie within");
    is_refused((NcField){.kind = NC_TYPE_U8, .size = 4}, "takes 1 bytes, not 4");
    is_refused((NcField){.kind = NC_TYPE_CHARS, .size = 8, .max_length = 8}, "less than `size`");
    is_refused((NcField){.kind = NC_TYPE_F32, .min = 2, .max = 1, .precision = 1},
               "less than `max`");
    is_refused((NcField){.kind = NC_TYPE_F32, .bits = 3}, "no `bits`");
    is_refused((NcField){.kind = NC_TYPE_BOOL, .max = 1}, "only a number has a range");
    is_refused((NcField){.kind = NC_TYPE_LIST}, "needs one part");
    is_refused((NcField){.kind = NC_TYPE_ENUM}, "no variant");
    is_refused((NcField){.kind = NC_TYPE_STRUCT, .array_length = UINT32_MAX}, "need a `size`");
    is_refused((NcField){.kind = NC_TYPE_U8, .reserved = {0, 1}}, "must be zero");
    is_refused(endless[0], "nested too deeply");
}

static void a_bad_type_is_refused(void) {
    NcProtocol *protocol = make_protocol();
    NcMessageType type = {sizeof type, NOTE, .name = "Other"};
    FAILS(nc_protocol_add_message(protocol, &type), NC_STATUS_INVALID_ARGUMENT,
          "`Note` already has id 1");
    type.id = 32768;
    FAILS(nc_protocol_add_message(protocol, &type), NC_STATUS_INVALID_ARGUMENT, "at most 32767");
    type.id = 2, type.lane = 16;
    FAILS(nc_protocol_add_message(protocol, &type), NC_STATUS_INVALID_ARGUMENT, "lane");
    type.lane = 0, type.delivery = 9;
    FAILS(nc_protocol_add_message(protocol, &type), NC_STATUS_INVALID_ARGUMENT, "`delivery` is 9");
    type.struct_size = sizeof type + 8;
    FAILS(nc_protocol_add_message(protocol, &type), NC_STATUS_INVALID_ARGUMENT,
          "size of `NcMessageType`");
    // The size of a pointer, given by mistake, would lose every setting.
    type.delivery = NC_DELIVERY_UNRELIABLE, type.struct_size = sizeof &type;
    FAILS(nc_protocol_add_message(protocol, &type), NC_STATUS_INVALID_ARGUMENT,
          "size of `NcMessageType`");
    type.struct_size = sizeof type;
    OK(nc_protocol_add_message(protocol, &type));
    OK(nc_protocol_destroy(protocol));
}

static NcStatus encode(NcProtocol *protocol, Sample sample, size_t capacity) {
    uint8_t bytes[64];
    size_t count;
    return nc_message_encode(protocol, 2, &sample, sizeof sample, bytes, capacity, &count);
}

static void a_short_buffer_is_told_the_length(NcProtocol *protocol) {
    static const uint16_t items[1000] = {0};
    const Sample sample = {.name = "four", .list = {items, 1000}};
    uint8_t whole[2011], start[9];
    size_t count;
    FAILS(nc_message_encode(protocol, 2, &sample, sizeof sample, NULL, 0, &count),
          NC_STATUS_BUFFER_TOO_SMALL, "room for 0");
    EXPECT(count == sizeof whole);
    OK(nc_message_encode(protocol, 2, &sample, sizeof sample, whole, count, &count));
    FAILS(nc_message_encode(protocol, 2, &sample, sizeof sample, start, sizeof start, &count),
          NC_STATUS_BUFFER_TOO_SMALL, "room for 9");
    EXPECT(count == sizeof whole && memcmp(start, whole, sizeof start) == 0);
}

static void a_bad_value_is_refused(void) {
    static const NcField item[] = {{.kind = NC_TYPE_U16}};
    static const NcField fields[] = {
        {NC_MEMBER(Sample, share, NC_TYPE_F32)},
        {NC_MEMBER(Sample, name, NC_TYPE_CHARS), .size = 8, .max_length = 4},
        {NC_MEMBER(Sample, list, NC_TYPE_LIST), NC_PARTS(item)},
    };
    const NcMessageType type = {sizeof type, 2, NC_STRUCT(Sample, fields)};
    NcProtocol *protocol = make_protocol();
    OK(nc_protocol_add_message(protocol, &type));

    Sample unended = {0};
    memset(unended.name, 'x', sizeof unended.name);
    OK(encode(protocol, (Sample){.name = "four"}, 10));
    a_short_buffer_is_told_the_length(protocol);
    FAILS(encode(protocol, (Sample){.name = "fiver"}, 64), NC_STATUS_INVALID_VALUE, "limit of 4");
    FAILS(encode(protocol, (Sample){.share = NAN}, 64), NC_STATUS_INVALID_VALUE, "NaN");
    EXPECT(encode(protocol, unended, 64) == NC_STATUS_INVALID_VALUE);
    EXPECT(encode(protocol, (Sample){.name = "\xff"}, 64) == NC_STATUS_INVALID_VALUE);
    EXPECT(encode(protocol, (Sample){.list = {NULL, 1}}, 64) == NC_STATUS_INVALID_VALUE);

    const uint8_t zero_in_name[] = {0, 0, 0, 0, 2, 'a', 0, 0};
    const void *value;
    FAILS(nc_message_decode(protocol, 2, zero_in_name, sizeof zero_in_name, &value),
          NC_STATUS_MALFORMED, "C string");
    OK(nc_protocol_destroy(protocol));
}

void test_descriptions(void) {
    a_bad_field_is_refused();
    a_bad_type_is_refused();
    a_bad_value_is_refused();
}
