// Talks over UDP to `c_peer serve`, which derives these types in Rust and checks what it gets.
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "rig.h"

enum { ORDER = 2, AIM = 3, CARGO = 1, TRUCK = 1 };

typedef struct {
    uint32_t tag;
    union {
        uint64_t client;
        float way[3];
    } as;
} Aim;

typedef struct {
    uint8_t has_value;
    uint64_t value;
} MaybeNumber;

typedef struct {
    uint8_t is_urgent;
    int8_t small;
    MaybeNumber count;
    float place[2];
    char name[16];
    NcSlice aims, bytes, stops;
    uint32_t tick;
} Order;

typedef struct {
    int16_t tons;
    double share;
} Load;

typedef struct {
    Load loads[2];
    uint8_t mood;
    float heading;
    NcSlice route;
    Aim aim;
    uint64_t trailer;
} Cargo;

static const NcField at[] = {{"0", NC_TYPE_CLIENT, .offset = offsetof(Aim, as)}};
static const NcField along[] = {{"way", NC_TYPE_HALF3, .offset = offsetof(Aim, as)}};
static const NcField aims[] = {
    {.name = "Nowhere"}, {.name = "At", NC_PARTS(at)}, {.name = "Along", NC_PARTS(along)}};
static const NcField stop[] = {{.kind = NC_TYPE_U16}};

static void add_messages(NcProtocol *protocol) {
    static const NcField number[] = {
        {NC_MEMBER(MaybeNumber, value, NC_TYPE_U64), .flags = NC_FIELD_VARINT}};
    static const NcField aim[] = {{.kind = NC_TYPE_ENUM, .size = sizeof(Aim), NC_PARTS(aims)}};
    static const NcField fields[] = {
        {NC_MEMBER(Order, is_urgent, NC_TYPE_BOOL)},
        {NC_MEMBER(Order, small, NC_TYPE_I8), .bits = 5},
        {NC_MEMBER(Order, count, NC_TYPE_OPTION), .size = sizeof(MaybeNumber), NC_PARTS(number)},
        {NC_MEMBER(Order, place, NC_TYPE_F32), .array_length = 2, .min = -8, .max = 8,
         .precision = 0.5},
        {NC_MEMBER(Order, name, NC_TYPE_CHARS), .size = 16, .max_length = 15},
        {NC_MEMBER(Order, aims, NC_TYPE_LIST), NC_PARTS(aim)},
        {NC_MEMBER(Order, bytes, NC_TYPE_BYTES)},
        {NC_MEMBER(Order, stops, NC_TYPE_RECORDS), NC_PARTS(stop)},
        {NC_MEMBER(Order, tick, NC_TYPE_TICK)},
    };
    const NcMessageType order = {sizeof order, ORDER, NC_STRUCT(Order, fields)};
    const NcMessageType whole_enum = {sizeof whole_enum, AIM, NC_STRUCT(Aim, aims),
                                      .direction = NC_DIRECTION_TO_CLIENT, .is_enum = 1};
    OK(nc_protocol_add_message(protocol, &order));
    OK(nc_protocol_add_message(protocol, &whole_enum));
    OK(nc_protocol_add_payload(protocol, NC_MESSAGE_TRAFFIC_BATCH));
}

static void add_entities(NcProtocol *protocol) {
    static const NcField moods[] = {{.name = "Calm"}, {.name = "Late"}};
    static const NcField load[] = {
        {NC_MEMBER(Load, tons, NC_TYPE_I16), .min = -5, .max = 40},
        {NC_MEMBER(Load, share, NC_TYPE_F64)},
    };
    static const NcField fields[] = {
        {NC_MEMBER(Cargo, loads, NC_TYPE_STRUCT), .size = sizeof(Load), .array_length = 2,
         NC_PARTS(load)},
        {NC_MEMBER(Cargo, mood, NC_TYPE_ENUM), .size = 1, NC_PARTS(moods)},
        {NC_MEMBER(Cargo, heading, NC_TYPE_ANGLE)},
        {NC_MEMBER(Cargo, route, NC_TYPE_LIST), .max_length = 64, NC_PARTS(stop)},
        {NC_MEMBER(Cargo, aim, NC_TYPE_ENUM), .size = sizeof(Aim), NC_PARTS(aims)},
        {NC_MEMBER(Cargo, trailer, NC_TYPE_ENTITY)},
    };
    const NcComponentType cargo = {sizeof cargo, CARGO, NC_STRUCT(Cargo, fields),
                                   .strategy = NC_STRATEGY_OWNER_AUTHORITATIVE};
    const NcPrefab truck = {sizeof truck, TRUCK, .name = "truck"};
    OK(nc_protocol_add_component(protocol, &cargo));
    OK(nc_protocol_add_prefab(protocol, &truck));
    OK(nc_protocol_add_character(protocol));
    OK(nc_protocol_add_character_parts(protocol));
}

// Checks a message, and sends an order back as it came.
static void take(NcService *client, const NcEvent *event) {
    if (event->message == AIM) {
        EXPECT(((const Aim *)event->value)->tag == 1 &&
               ((const Aim *)event->value)->as.client == 4);
    } else if (event->message == NC_MESSAGE_TRAFFIC_BATCH) {
        const NcTrafficBatch *batch = event->value;
        EXPECT(batch->count == 2 && batch->vehicles[1].id == 8);
    } else {
        const Order *order = event->value;
        const Aim *aim = order->aims.items;
        EXPECT(order->is_urgent && order->small == -3 && order->count.has_value &&
               order->count.value == 300);
        EXPECT(order->place[1] == -8 && strcmp(order->name, "bus") == 0 && order->tick == 70000);
        EXPECT(order->aims.count == 2 && aim[0].tag == 0 && aim[1].as.way[2] == 3);
        EXPECT(order->bytes.count == 2 && ((const uint16_t *)order->stops.items)[1] == 600);
        OK(nc_send(client, NC_SERVER, ORDER, order, sizeof *order));
    }
}

// Checks the truck once it is shown, and proposes its cargo as it came.
static int return_cargo(NcService *client) {
    uint64_t truck;
    size_t count;
    Cargo cargo;
    OK(nc_display_entities(client, &truck, 1, &count));
    if (count == 0) return 0;
    OK(nc_display_get(client, CARGO, &truck, 1, &cargo, sizeof cargo, NULL));
    EXPECT(cargo.loads[0].tons == -5 && cargo.loads[1].share == 0.1 && cargo.mood == 1 &&
           cargo.heading == 45);
    EXPECT(cargo.route.count == 3 && cargo.aim.as.client == 4 && cargo.trailer == truck);
    OK(nc_display_propose(client, CARGO, &truck, 1, &cargo, sizeof cargo));
    return 1;
}

void test_rust_peer(void) {
    char address[64];
    FILE *peer = popen("'" PEER "' serve", "r");
    EXPECT(peer && fscanf(peer, "%63s", address) == 1);
    NcProtocol *protocol = make_protocol();
    NcService *client;
    NcTransport *transport;
    add_messages(protocol);
    add_entities(protocol);
    OK(nc_service_create(protocol, NULL, &client));
    OK(nc_display_enable(client, NULL));
    OK(nc_transport_connect(NC_SOCKET_UDP, address, NULL, &transport));
    OK(nc_start_client(client, transport, NULL));

    NcEvent event = {0};
    NcConnectionStats stats = {0};
    int messages = 0, has_cargo = 0;
    while (event.reason == NC_REASON_NONE) {
        if (!has_cargo) has_cargo = messages == 3 && return_cargo(client);
        OK(nc_connection_stats(client, NC_SERVER, &stats, sizeof stats));
        OK(nc_flush(client, nc_now_ns()));
        nanosleep(&(struct timespec){.tv_nsec = FRAME_NS}, NULL);
        OK(nc_receive(client, nc_now_ns()));
        do {
            OK(nc_poll(client, &event, sizeof event));
            if (event.kind == NC_EVENT_KIND_MESSAGE) take(client, &event), messages++;
        } while (event.kind != NC_EVENT_KIND_NONE && event.reason == NC_REASON_NONE);
        OK(nc_display_update(client));
    }
    expect(strcmp(event.text, "all is as it was sent") == 0, event.description, __FILE__, __LINE__);
    EXPECT(stats.invalid_messages == 1);
    OK(nc_service_destroy(client));
    OK(nc_transport_destroy(transport));
    OK(nc_protocol_destroy(protocol));
    EXPECT(pclose(peer) == 0);
}
