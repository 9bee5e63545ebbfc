#include <string.h>

#include "rig.h"

static NcServiceInfo info_of(NcService *service) {
    NcServiceInfo info;
    OK(nc_service_info(service, &info, sizeof info));
    return info;
}

static void messages_travel_both_ways_and_are_counted(void) {
    Rig rig = rig_create(make_protocol());
    rig_connect(&rig);
    const Note up = {7}, down = {8}, unheard = {9};
    NcRoute route = {sizeof route, NC_SERVER, .has_channel = 1, .lane = 3,
                     .delivery = NC_DELIVERY_SEQUENCED};
    OK(nc_send_routed(rig.client, &route, NOTE, &up, sizeof up));
    OK(nc_send(rig.server, NC_ALL_CLIENTS, NOTE, &down, sizeof down));
    route = (NcRoute){sizeof route, NC_ALL_CLIENTS, .except = rig.client_id};
    OK(nc_send_routed(rig.server, &route, NOTE, &unheard, sizeof unheard));
    rig_run(&rig, 10);
    const NcEvent *event = &rig.note_event[SERVER];
    EXPECT(rig.note[SERVER].number == 7 && rig.note[CLIENT].number == 8);
    EXPECT(event->peer == rig.client_id && event->lane == 3 &&
           event->delivery == NC_DELIVERY_SEQUENCED);

    FAILS(nc_send(rig.server, 99, NOTE, &up, sizeof up), NC_STATUS_NOT_FOUND, "client 99");
    FAILS(nc_send(rig.client, NC_SERVER, 5, &up, sizeof up), NC_STATUS_NOT_FOUND, "id 5");
    FAILS(nc_send(rig.client, NC_SERVER, NOTE, &up, 2), NC_STATUS_INVALID_ARGUMENT,
          "takes 4 bytes");

    NcConnectionStats stats;
    NcMessageTraffic traffic;
    uint64_t client;
    size_t count;
    OK(nc_connection_stats(rig.client, NC_SERVER, &stats, sizeof stats));
    EXPECT(stats.is_encrypted && stats.sent.count > 0 && stats.round_trip_ms > 0);
    OK(nc_message_traffic(rig.server, rig.client_id, &traffic, 1, &count));
    EXPECT(strcmp(traffic.name, "Note") == 0 && traffic.sent.count == 1 &&
           traffic.received.bytes == 6);
    EXPECT(nc_clients(rig.server, NULL, 0, &count) == NC_STATUS_BUFFER_TOO_SMALL && count == 1);
    OK(nc_clients(rig.server, &client, 1, &count));
    EXPECT(client == info_of(rig.client).client && info_of(rig.client).tick_rate_hz == 20);

    OK(nc_set_loading(rig.client, 1));
    rig_run(&rig, 10);
    OK(nc_connection_stats(rig.server, client, &stats, sizeof stats));
    EXPECT(stats.is_loading);
    OK(nc_kick(rig.server, client, "be nice"));
    RUN_UNTIL(&rig, info_of(rig.client).state == NC_STATE_STOPPED);
    EXPECT(rig.reason[CLIENT] == NC_REASON_KICKED && strcmp(rig.words[CLIENT], "be nice") == 0);
    rig_destroy(&rig);
}

// Runs a client with a pinned key and a ticket until it asks to join, or has failed.
static Rig present_ticket(uint64_t expires_at_unix_s) {
    NcKey secret, public_key;
    NcTicketKey ticket_key = {.id = 4};
    OK(nc_key_generate(&secret));
    OK(nc_key_generate(&ticket_key.secret));
    OK(nc_key_public(&secret, &public_key));
    const NcTicketPolicy policy = {sizeof policy, &ticket_key, 1, 0};
    NcServerConfig server;
    OK(nc_server_config_default(&server, sizeof server));
    server.key = &secret, server.tickets = &policy, server.admits_manually = 1;

    const NcTicket ticket = {sizeof ticket, 42, expires_at_unix_s, (const uint8_t *)"gold", 4};
    uint8_t sealed[128];
    NcClientConfig client = {sizeof client, &public_key, sealed, 0, (const uint8_t *)"Ada", 3};
    OK(nc_ticket_seal(&ticket, &ticket_key, sealed, sizeof sealed, &client.ticket_bytes));

    Rig rig = rig_create(make_protocol());
    rig_start(&rig, &server, &client);
    RUN_UNTIL(&rig, rig.seen[SERVER][NC_EVENT_KIND_JOIN_REQUESTED] || rig.reason[CLIENT]);
    return rig;
}

static void tickets_and_the_game_decide_who_joins(void) {
    Rig rig = present_ticket(UINT32_MAX);
    NcClientInfo info;
    OK(nc_client_info(rig.server, rig.client_id, &info, sizeof info));
    EXPECT(info.account == 42 && info.user_data_bytes == 4 &&
           memcmp(info.join_data, "Ada", 3) == 0);
    OK(nc_accept(rig.server, rig.client_id));
    RUN_UNTIL(&rig, rig.seen[CLIENT][NC_EVENT_KIND_CONNECTED]);
    rig_destroy(&rig);

    rig = present_ticket(UINT32_MAX);
    OK(nc_reject(rig.server, rig.client_id, "closed"));
    RUN_UNTIL(&rig, rig.reason[CLIENT] == NC_REASON_REJECTED);
    rig_destroy(&rig);

    rig = present_ticket(1000);
    EXPECT(rig.reason[CLIENT] == NC_REASON_EXPIRED_TICKET);
    rig_destroy(&rig);
}

static void a_host_hears_itself_and_stops(void) {
    Rig rig = rig_create(make_protocol());
    NcServerConfig config;
    OK(nc_server_config_default(&config, sizeof config));
    config.tick_rate_hz = 0;
    FAILS(nc_start_host(rig.server, rig.transports[SERVER], &config, NULL),
          NC_STATUS_INVALID_ARGUMENT, "tick_rate_hz");
    OK(nc_start_host(rig.server, rig.transports[SERVER], NULL, NULL));
    FAILS(nc_add_transport(rig.server, rig.transports[SERVER]), NC_STATUS_INVALID_STATE, "used up");
    const Note note = {3};
    OK(nc_send(rig.server, NC_SERVER, NOTE, &note, sizeof note));
    RUN_UNTIL(&rig, rig.note[SERVER].number == 3);

    uint32_t tick;
    const NcServiceInfo before = info_of(rig.server);
    OK(nc_advance_tick(rig.server, &tick));
    EXPECT(before.mode == NC_MODE_HOST && tick == before.tick + 1);
    FAILS(nc_world_enable(rig.server, NULL), NC_STATUS_INVALID_STATE, "stopped");
    OK(nc_stop(rig.server, "good night"));
    RUN_UNTIL(&rig, rig.seen[SERVER][NC_EVENT_KIND_SERVER_STOPPED]);
    rig_destroy(&rig);
}

static void count_line(void *user, NcLogLevel level, const char *line) {
    EXPECT(level <= NC_LOG_LEVEL_DEBUG && strlen(line) > 0);
    ++*(int *)user;
}

static void the_log_reaches_its_callback_until_that_is_taken_back(void) {
    int lines = 0;
    OK(nc_set_log_callback(count_line, &lines, NC_LOG_LEVEL_DEBUG));
    messages_travel_both_ways_and_are_counted();
    const int heard = lines;
    OK(nc_set_log_callback(NULL, NULL, NC_LOG_LEVEL_DEBUG));
    a_host_hears_itself_and_stops();
    // cppcheck-suppress knownConditionTrueFalse
    EXPECT(heard > 0 && lines == heard);
}

void test_service(void) {
    the_log_reaches_its_callback_until_that_is_taken_back();
    tickets_and_the_game_decide_who_joins();
}
