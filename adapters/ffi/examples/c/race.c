// A server drives cars down a road, and a client watches them over UDP until one has won.
#define _POSIX_C_SOURCE 199309L

#include <netcore.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define CHECK(call)                                              \
    do {                                                         \
        if ((call) != NC_STATUS_OK) {                            \
            fprintf(stderr, "%s: %s\n", #call, nc_last_error()); \
            exit(EXIT_FAILURE);                                  \
        }                                                        \
    } while (0)

enum { CAR_COUNT = 100, FINISH_M = 30, FRAME_NS = 16000000 };
enum { CHEER = 1 };
enum { ENGINE = 1 };
enum { CAR = 1 };

typedef struct {
    char words[32];
} Cheer;

typedef struct {
    float speed_m_s;
    uint8_t gear;
} Engine;

static NcProtocol *make_protocol(void) {
    static const NcField cheer_fields[] = {
        {NC_MEMBER(Cheer, words, NC_TYPE_CHARS), .size = 32, .max_length = 31},
    };
    static const NcField engine_fields[] = {
        {NC_MEMBER(Engine, speed_m_s, NC_TYPE_F32), .min = 0, .max = 100, .precision = 0.125},
        {NC_MEMBER(Engine, gear, NC_TYPE_U8), .min = 0, .max = 6},
    };
    const NcMessageType cheer = {sizeof cheer, CHEER, NC_STRUCT(Cheer, cheer_fields),
                                 .direction = NC_DIRECTION_TO_SERVER};
    const NcComponentType engine = {sizeof engine, ENGINE, NC_STRUCT(Engine, engine_fields),
                                    .strategy = NC_STRATEGY_INTERPOLATED};
    const NcPrefab car = {sizeof car, CAR, .name = "car"};

    NcProtocol *protocol;
    CHECK(nc_protocol_create(&protocol));
    CHECK(nc_protocol_add_message(protocol, &cheer));
    CHECK(nc_protocol_add_component(protocol, &engine));
    CHECK(nc_protocol_add_prefab(protocol, &car));
    return protocol;
}

static void drive(NcService *server, const uint64_t *cars, uint32_t tick) {
    NcEntityPose poses[CAR_COUNT];
    Engine engines[CAR_COUNT];
    for (int lane = 0; lane < CAR_COUNT; lane++) {
        const float speed_m_s = 10.0f + (float)lane / 8.0f;
        const float north_m = speed_m_s * (float)tick / 20.0f;
        poses[lane] = (NcEntityPose){cars[lane], {.position = {3.0f * (float)lane, 0, north_m}}};
        engines[lane] = (Engine){speed_m_s, (uint8_t)(speed_m_s / 5.0f)};
    }
    CHECK(nc_world_set_poses(server, poses, CAR_COUNT));
    CHECK(nc_world_set(server, ENGINE, cars, CAR_COUNT, engines, sizeof(Engine)));
}

// Returns whether the client has cheered.
static int serve(NcService *server, const uint64_t *cars, uint64_t now_ns) {
    int has_cheered = 0;
    CHECK(nc_receive(server, now_ns));
    for (;;) {
        NcEvent event;
        CHECK(nc_poll(server, &event, sizeof event));
        if (event.kind == NC_EVENT_KIND_NONE) break;
        if (event.kind == NC_EVENT_KIND_MESSAGE && event.message == CHEER) {
            printf("server: the crowd shouts \"%s\"\n", ((const Cheer *)event.value)->words);
            CHECK(nc_stop(server, "the race is over"));
            has_cheered = 1;
        }
    }
    for (;;) {
        uint8_t has_begun;
        uint32_t tick;
        CHECK(nc_next_tick(server, &has_begun, &tick));
        if (!has_begun) break;
        drive(server, cars, tick);
        CHECK(nc_world_send(server));
    }
    CHECK(nc_flush(server, now_ns));
    return has_cheered;
}

// Returns whether a car on display has crossed the line.
static int cheer_for_a_winner(NcService *client) {
    NcEntityPose poses[CAR_COUNT];
    size_t count;
    CHECK(nc_display_poses(client, poses, CAR_COUNT, &count));
    for (size_t index = 0; index < count; index++) {
        if (poses[index].pose.position[2] < FINISH_M) continue;
        Engine engine;
        Cheer cheer;
        CHECK(
            nc_display_get(client, ENGINE, &poses[index].entity, 1, &engine, sizeof engine, NULL));
        snprintf(cheer.words, sizeof cheer.words, "%d m/s in gear %d!", (int)engine.speed_m_s,
                 engine.gear);
        CHECK(nc_send(client, NC_SERVER, CHEER, &cheer, sizeof cheer));
        return 1;
    }
    return 0;
}

// Returns whether the client is still running.
static int watch(NcService *client, int *has_a_winner, uint64_t now_ns) {
    CHECK(nc_receive(client, now_ns));
    for (;;) {
        NcEvent event;
        CHECK(nc_poll(client, &event, sizeof event));
        if (event.kind == NC_EVENT_KIND_NONE) break;
        if (event.kind == NC_EVENT_KIND_CLIENT_STOPPED) return 0;
        if (event.reason != NC_REASON_NONE) printf("client: %s\n", event.description);
    }
    CHECK(nc_display_update(client));
    if (!*has_a_winner) *has_a_winner = cheer_for_a_winner(client);
    CHECK(nc_flush(client, now_ns));
    return 1;
}

int main(void) {
    NcProtocol *protocol = make_protocol();
    NcService *server, *client;
    CHECK(nc_service_create(protocol, NULL, &server));
    CHECK(nc_service_create(protocol, NULL, &client));
    CHECK(nc_world_enable(server, NULL));
    CHECK(nc_display_enable(client, NULL));

    NcTransport *listener, *connector;
    uint16_t port;
    char address[32];
    CHECK(nc_transport_listen(NC_SOCKET_UDP, "127.0.0.1:0", NULL, &listener));
    CHECK(nc_transport_port(listener, &port));
    snprintf(address, sizeof address, "127.0.0.1:%d", port);
    CHECK(nc_transport_connect(NC_SOCKET_UDP, address, NULL, &connector));
    CHECK(nc_start_server(server, listener, NULL));
    CHECK(nc_start_client(client, connector, NULL));

    uint64_t cars[CAR_COUNT];
    CHECK(nc_world_spawn(server, CAR, cars, CAR_COUNT));
    int has_cheered = 0, has_a_winner = 0;
    // Both sides share a clock of frames, so a slow machine or a breakpoint ends no connection.
    // In separate programs, pass nc_now_ns().
    for (uint64_t now_ns = 0; watch(client, &has_a_winner, now_ns); now_ns += FRAME_NS) {
        has_cheered |= serve(server, cars, now_ns);
        nanosleep(&(struct timespec){.tv_nsec = FRAME_NS}, NULL);
    }

    CHECK(nc_service_destroy(client));
    CHECK(nc_service_destroy(server));
    CHECK(nc_transport_destroy(connector));
    CHECK(nc_transport_destroy(listener));
    CHECK(nc_protocol_destroy(protocol));
    return has_cheered ? EXIT_SUCCESS : EXIT_FAILURE;
}
