// Resuming, status, draining, redirects, and a capture that is played back.
#include <string.h>

#include "rig.h"

static NcTransport *another_client(NcMemoryNetwork *network) {
    NcTransport *transport;
    OK(nc_memory_network_client(network, &transport));
    return transport;
}

static void a_client_resumes_and_is_sent_on_by_a_draining_server(void) {
    Rig rig = rig_create(make_protocol());
    NcMemoryNetwork *network;
    NcTransport *door;
    NcStatusQuery *query;
    NcServerStatus status = {0};
    NcRedirection next;
    NcServiceInfo info;
    uint8_t is_suspended;
    const Note note = {4};
    const NcKey key = {{7}};
    rig_connect(&rig);
    OK(nc_memory_network_create(&network));
    OK(nc_memory_network_server(network, &door));
    OK(nc_add_transport(rig.server, door));

    NcTransport *second = another_client(network), *asker = another_client(network);
    OK(nc_resume_over(rig.client, second));
    OK(nc_is_suspended(rig.client, NC_SERVER, &is_suspended));
    OK(nc_send(rig.client, NC_SERVER, NOTE, &note, sizeof note));
    RUN_UNTIL(&rig, rig.note[SERVER].number == 4 && rig.seen[CLIENT][NC_EVENT_KIND_RESUMED]);
    EXPECT(is_suspended && rig.seen[SERVER][NC_EVENT_KIND_CLIENT_MOVED] == 1);
    EXPECT(rig.seen[SERVER][NC_EVENT_KIND_CLIENT_CONNECTED] == 1);

    OK(nc_set_status_data(rig.server, (const uint8_t *)"dock", 4));
    OK(nc_drain(rig.server, "closing", 60000));
    OK(nc_query_create(asker, &query));
    RUN_UNTIL(&rig, nc_query_poll(query, rig.now_ns, &status, sizeof status) == NC_STATUS_OK &&
                        status.has_answered);
    EXPECT(status.clients == 1 && !status.is_admitting && status.data_bytes == 4);
    EXPECT(memcmp(status.data, "dock", 4) == 0);
    OK(nc_service_info(rig.server, &info, sizeof info));
    EXPECT(info.state == NC_STATE_SERVING && !info.is_admitting);

    FAILS(nc_redirection(rig.client, &next, sizeof next), NC_STATUS_NOT_FOUND, "not redirected");
    OK(nc_redirect(rig.server, rig.client_id, "next:1", (const uint8_t *)"pass", 4, &key));
    RUN_UNTIL(&rig, rig.seen[SERVER][NC_EVENT_KIND_SERVER_STOPPED]);
    OK(nc_redirection(rig.client, &next, sizeof next));
    EXPECT(rig.reason[CLIENT] == NC_REASON_REDIRECTED && next.pinned_key.bytes[0] == 7);
    EXPECT(next.address_bytes == 6 && next.ticket_bytes == 4 && !memcmp(next.ticket, "pass", 4));

    OK(nc_query_destroy(query));
    OK(nc_transport_destroy(asker));
    OK(nc_transport_destroy(second));
    OK(nc_transport_destroy(door));
    OK(nc_memory_network_destroy(network));
    rig_destroy(&rig);
}

static void count_ticks(Rig *rig, uint32_t tick) {
    const Note note = {tick};
    if (rig->client_id != 0) OK(nc_send(rig->server, rig->client_id, NOTE, &note, sizeof note));
}

static void a_capture_plays_back_with_pause_and_seek(void) {
    Rig live = rig_create(make_protocol()), later = rig_create(make_protocol());
    const uint8_t *bytes;
    size_t count;
    NcReplayInfo info;
    OK(nc_capture_start(live.client, NULL));
    rig_connect(&live);
    live.on_tick = count_ticks;
    rig_run(&live, 300);
    FAILS(nc_capture_dump(live.client, &bytes, &count), NC_STATUS_INVALID_STATE, "rolling");
    OK(nc_capture_stop(live.client, &bytes, &count));
    FAILS(nc_replay_start(later.client, bytes + 1, count - 1, 0), NC_STATUS_MALFORMED, "");
    OK(nc_replay_start(later.client, bytes, count, 0));

    RUN_UNTIL(&later, later.note[CLIENT].number >= 10);
    OK(nc_replay_set_paused(later.client, 1));
    rig_run(&later, 100);
    EXPECT(later.note[CLIENT].number == 10);
    OK(nc_replay_info(later.client, &info, sizeof info));
    OK(nc_replay_seek(later.client, info.end_ns));
    OK(nc_replay_set_paused(later.client, 0));
    rig_run(&later, 10);
    OK(nc_replay_info(later.client, &info, sizeof info));
    EXPECT(info.is_at_end && later.note[CLIENT].number == live.note[CLIENT].number);
    rig_destroy(&later);
    rig_destroy(&live);
}

void test_operations(void) {
    a_client_resumes_and_is_sent_on_by_a_draining_server();
    a_capture_plays_back_with_pause_and_seek();
}
