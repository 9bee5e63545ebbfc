#include <stdio.h>
#include <string.h>

#include "rig.h"

enum { SLOTS = 32, DATAGRAM_BYTES = 500, HANDLE = 77 };

static void exchange_a_note(Rig *rig) {
    const Note note = {5};
    rig_connect(rig);
    OK(nc_send(rig->client, NC_SERVER, NOTE, &note, sizeof note));
    RUN_UNTIL(rig, rig->note[SERVER].number == 5);
}

static Rig without_transports(void) {
    Rig rig = rig_create(make_protocol());
    OK(nc_transport_destroy(rig.transports[SERVER]));
    OK(nc_transport_destroy(rig.transports[CLIENT]));
    return rig;
}

static void a_socket_carries_a_session(NcSocket socket, const char *scheme, const char *name) {
    Rig rig = without_transports();
    NcTransport *second;
    uint16_t port;
    char address[64];
    OK(nc_transport_listen(socket, "127.0.0.1:0", NULL, &rig.transports[SERVER]));
    OK(nc_transport_port(rig.transports[SERVER], &port));
    snprintf(address, sizeof address, "%s127.0.0.1:%d", scheme, port);
    EXPECT(nc_transport_listen(socket, address + strlen(scheme), NULL, &second) ==
               NC_STATUS_SYSTEM &&
           !second);
    OK(nc_transport_connect(socket, address, NULL, &rig.transports[CLIENT]));
    exchange_a_note(&rig);

    NcClientInfo info;
    OK(nc_client_info(rig.server, rig.client_id, &info, sizeof info));
    EXPECT(strcmp(info.transport, name) == 0 && strncmp(info.address, "127.0.0.1:", 10) == 0);
    rig_destroy(&rig);
}

static void a_simulated_link_can_be_steered_while_it_runs(void) {
    Rig rig = rig_create(make_protocol());
    NcLinkConditions link = {sizeof link, .delay_ms = 50}, dead = {sizeof dead, .loss = 1};
    OK(nc_transport_simulate(rig.transports[CLIENT], &link, 1));
    exchange_a_note(&rig);
    NcConnectionStats stats;
    OK(nc_connection_stats(rig.client, NC_SERVER, &stats, sizeof stats));
    EXPECT(stats.round_trip_ms >= 100);

    NcLinkCounters outgoing, incoming;
    OK(nc_transport_set_conditions(rig.transports[CLIENT], &dead, &link));
    RUN_UNTIL(&rig, rig.reason[SERVER] == NC_REASON_TIMED_OUT);
    OK(nc_transport_counters(rig.transports[CLIENT], &outgoing, &incoming, sizeof outgoing));
    EXPECT(outgoing.lost_datagrams > 0 && outgoing.lost_bytes > outgoing.lost_datagrams);
    EXPECT(incoming.lost_datagrams == 0 && incoming.delivered_datagrams > 0);
    rig_destroy(&rig);
}

typedef struct End {
    struct End *other;
    NcService *service;
    uint8_t datagrams[SLOTS][DATAGRAM_BYTES];
    size_t lengths[SLOTS], written, read;
    int is_dead, destroyed;
} End;

static int32_t receive(void *user, uint64_t now_ns, uint8_t *buffer, size_t capacity, size_t *count,
                       uint64_t *from) {
    End *end = user;
    EXPECT(capacity == DATAGRAM_BYTES);
    EXPECT(nc_flush(end->service, now_ns) == NC_STATUS_BUSY &&
           nc_service_destroy(end->service) == NC_STATUS_BUSY);
    if (end->is_dead) return -5;
    if (end->read == end->written) return NC_ARRIVAL_NONE;
    const size_t slot = end->read++ % SLOTS;
    *count = end->lengths[slot], *from = HANDLE;
    memcpy(buffer, end->datagrams[slot], *count);
    return NC_ARRIVAL_DATAGRAM;
}

static void send(void *user, uint64_t now_ns, uint64_t to, const uint8_t *bytes, size_t count) {
    End *other = ((End *)user)->other;
    const size_t slot = other->written++ % SLOTS;
    EXPECT(count <= DATAGRAM_BYTES && now_ns % FRAME_NS == 0 && (to == HANDLE || to == NC_SERVER));
    memcpy(other->datagrams[slot], bytes, other->lengths[slot] = count);
}

static void destroy(void *user) { ((End *)user)->destroyed++; }

static void callbacks_make_a_transport(void) {
    static End ends[2];
    Rig rig = without_transports();
    for (int side = 0; side < 2; side++) {
        ends[side].other = &ends[1 - side];
        ends[side].service = side == SERVER ? rig.server : rig.client;
        const NcTransportCallbacks callbacks = {
            sizeof callbacks,   DATAGRAM_BYTES, side == SERVER,    .user = &ends[side],
            .receive = receive, .send = send,   .destroy = destroy};
        OK(nc_transport_from_callbacks(&callbacks, &rig.transports[side]));
    }
    exchange_a_note(&rig);
    NcClientInfo info;
    OK(nc_client_info(rig.server, rig.client_id, &info, sizeof info));
    EXPECT(info.handle == HANDLE);

    ends[SERVER].is_dead = 1;
    RUN_UNTIL(&rig, rig.seen[SERVER][NC_EVENT_KIND_TRANSPORT_FAILED]);
    rig_destroy(&rig);
    EXPECT(ends[SERVER].destroyed == 1 && ends[CLIENT].destroyed == 1);
}

void test_transports(void) {
    a_socket_carries_a_session(NC_SOCKET_UDP, "", "udp");
    a_socket_carries_a_session(NC_SOCKET_TCP, "", "tcp");
    a_socket_carries_a_session(NC_SOCKET_WEBSOCKET, "ws://", "websocket");
    a_simulated_link_can_be_steered_while_it_runs();
    callbacks_make_a_transport();
}
