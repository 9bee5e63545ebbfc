#include "rig.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void expect(int holds, const char *what, const char *file, int line) {
    if (!holds) {
        fprintf(stderr, "%s:%d: expected %s\nthe last error: %s\n", file, line, what,
                nc_last_error());
        exit(EXIT_FAILURE);
    }
}

int error_has(const char *words) { return strstr(nc_last_error(), words) != NULL; }

int is_near(float value, float expected, float tolerance) {
    return fabsf(value - expected) <= tolerance;
}

NcSlice text(const char *string) { return (NcSlice){string, strlen(string)}; }

NcProtocol *make_protocol(void) {
    static const NcField fields[] = {{NC_MEMBER(Note, number, NC_TYPE_U32)}};
    const NcMessageType note = {sizeof note, NOTE, NC_STRUCT(Note, fields)};
    NcProtocol *protocol;
    OK(nc_protocol_create(&protocol));
    OK(nc_protocol_add_message(protocol, &note));
    return protocol;
}

Rig rig_create(NcProtocol *protocol) {
    Rig rig = {0};
    NcKey seed = {{1}};
    NcServiceConfig config;
    OK(nc_service_config_default(&config, sizeof config));
    config.seed = &seed;
    OK(nc_service_create(protocol, &config, &rig.server));
    seed.bytes[0] = 2;
    OK(nc_service_create(protocol, &config, &rig.client));
    OK(nc_protocol_destroy(protocol));

    NcMemoryNetwork *network;
    OK(nc_memory_network_create(&network));
    OK(nc_memory_network_server(network, &rig.transports[SERVER]));
    OK(nc_memory_network_client(network, &rig.transports[CLIENT]));
    OK(nc_memory_network_destroy(network));
    return rig;
}

void rig_enable_prediction(const Rig *rig) {
    OK(nc_world_enable(rig->server, NULL));
    OK(nc_input_enable(rig->server, NULL));
    OK(nc_display_enable(rig->client, NULL));
    OK(nc_prediction_enable(rig->client, NULL));
}

void rig_start(Rig *rig, const NcServerConfig *server, const NcClientConfig *client) {
    OK(nc_start_server(rig->server, rig->transports[SERVER], server));
    OK(nc_start_client(rig->client, rig->transports[CLIENT], client));
}

void rig_connect(Rig *rig) {
    rig_start(rig, NULL, NULL);
    RUN_UNTIL(rig, rig->seen[SERVER][NC_EVENT_KIND_CLIENT_CONNECTED] &&
                       rig->seen[CLIENT][NC_EVENT_KIND_CONNECTED]);
}

static void read_events(Rig *rig, int side, NcService *service) {
    NcEvent event;
    OK(nc_receive(service, rig->now_ns));
    for (OK(nc_poll(service, &event, sizeof event)); event.kind != NC_EVENT_KIND_NONE;
         OK(nc_poll(service, &event, sizeof event))) {
        rig->seen[side][event.kind]++;
        if (event.kind == NC_EVENT_KIND_MESSAGE && event.message == NOTE) {
            rig->note[side] = *(const Note *)event.value;
            rig->note_event[side] = event;
        } else if (event.kind == NC_EVENT_KIND_MESSAGE) {
            rig->on_message(rig, side, &event);
        } else if (event.reason != NC_REASON_NONE) {
            rig->reason[side] = event.reason;
            snprintf(rig->words[side], sizeof rig->words[side], "%s", event.text);
        } else if (event.peer != NC_SERVER) {
            rig->client_id = event.peer;
        }
    }
}

void rig_frame(Rig *rig) {
    OK(nc_flush(rig->server, rig->now_ns));
    OK(nc_flush(rig->client, rig->now_ns));
    rig->now_ns += FRAME_NS;
    read_events(rig, SERVER, rig->server);
    for (;;) {
        uint8_t has_begun;
        uint32_t tick;
        OK(nc_next_tick(rig->server, &has_begun, &tick));
        if (!has_begun) break;
        if (rig->on_tick) rig->on_tick(rig, tick);
    }
    read_events(rig, CLIENT, rig->client);
    if (rig->on_frame) rig->on_frame(rig);
}

void rig_run(Rig *rig, int frames) {
    while (frames-- > 0) rig_frame(rig);
}

void rig_destroy(Rig *rig) {
    OK(nc_service_destroy(rig->client));
    OK(nc_service_destroy(rig->server));
    OK(nc_transport_destroy(rig->transports[SERVER]));
    OK(nc_transport_destroy(rig->transports[CLIENT]));
}
