#include <math.h>
#include <string.h>

#include "rig.h"

enum { CARS = 50, CAR = 1, DRONE = 2, PAINT = 1 };

typedef struct {
    uint8_t shade;
    NcSlice label;
    uint32_t secret;
} Paint;

static int shown[NC_DISPLAY_EVENT_KIND_COMPONENT_REFUSED + 1];
static uint32_t emitted;

static void spread(void *user, const NcJobs *jobs, size_t count) {
    for (size_t index = 0; index < count; index++) OK(nc_job_run(jobs, index));
    EXPECT(nc_job_run(jobs, count) == NC_STATUS_INVALID_ARGUMENT && user == NULL);
}

static void send_world(Rig *rig, uint32_t tick) {
    OK(tick % 2 ? nc_world_send(rig->server) : nc_world_send_in_jobs(rig->server, 2, spread, NULL));
}

static void show(Rig *rig) {
    NcDisplayEvent events[2 * CARS];
    size_t count;
    OK(nc_display_update(rig->client));
    OK(nc_display_events(rig->client, events, COUNT(events), &count));
    for (size_t index = 0; index < count; index++) {
        shown[events[index].kind]++;
        if (events[index].value) emitted = ((const Note *)events[index].value)->number;
    }
}

static Rig replicating(void) {
    static const NcField fields[] = {
        {NC_MEMBER(Paint, shade, NC_TYPE_U8), .max = 100},
        {NC_MEMBER(Paint, label, NC_TYPE_TEXT)},
        {NC_MEMBER(Paint, secret, NC_TYPE_U32), .flags = NC_FIELD_OWNER_ONLY},
    };
    const NcComponentType paint = {sizeof paint, PAINT, NC_STRUCT(Paint, fields),
                                   .strategy = NC_STRATEGY_OWNER_AUTHORITATIVE};
    const NcPrefab car = {sizeof car, CAR, .name = "car"};
    const NcPrefab drone = {sizeof drone,       DRONE, "drone", NC_MOTION_FULL, .owner_moves = 1,
                            .outlives_owner = 1};
    NcProtocol *protocol = make_protocol();
    OK(nc_protocol_add_component(protocol, &paint));
    OK(nc_protocol_add_prefab(protocol, &car));
    OK(nc_protocol_add_prefab(protocol, &drone));
    Rig rig = rig_create(protocol);
    FAILS(nc_world_send(rig.server), NC_STATUS_INVALID_STATE, "nc_world_enable");
    OK(nc_world_enable(rig.server, NULL));
    OK(nc_display_enable(rig.client, NULL));
    rig.on_tick = send_world, rig.on_frame = show;
    memset(shown, 0, sizeof shown);
    rig_connect(&rig);
    return rig;
}

static uint32_t shown_count(const Rig *rig) {
    NcDisplayInfo info;
    OK(nc_display_info(rig->client, &info, sizeof info));
    return info.entities;
}

static void arrays_of_entities_reach_the_display(void) {
    Rig rig = replicating();
    uint64_t cars[CARS];
    NcEntityPose poses[CARS];
    Paint paints[CARS];
    uint8_t found[CARS];
    size_t count;
    OK(nc_world_spawn(rig.server, CAR, cars, CARS));
    for (int index = 0; index < CARS; index++) {
        poses[index] =
            (NcEntityPose){cars[index], {{10.0f * (float)index, 0, 0}, .yaw_degrees = 90}};
        paints[index] = (Paint){(uint8_t)index, text("taxi"), 9};
    }
    paints[3].shade = 101;
    OK(nc_world_set_poses(rig.server, poses, CARS));
    FAILS(nc_world_set(rig.server, PAINT, cars, CARS, paints, sizeof(Paint)),
          NC_STATUS_INVALID_VALUE, "item 3");
    OK(nc_world_set_owner(rig.server, cars, 1, rig.client_id));
    RUN_UNTIL(&rig, shown[NC_DISPLAY_EVENT_KIND_SPAWNED] == CARS);

    memset(paints, 0, sizeof paints);
    FAILS(nc_display_get(rig.client, PAINT, cars, CARS, paints, sizeof(Paint), NULL),
          NC_STATUS_NOT_FOUND, "item 3");
    OK(nc_display_get(rig.client, PAINT, cars, CARS, paints, sizeof(Paint), found));
    EXPECT(!found[3] && found[4] && paints[49].shade == 49 &&
           strcmp(paints[49].label.items, "taxi") == 0);
    EXPECT(paints[0].secret == 9 && paints[1].secret == 0);
    EXPECT(nc_display_poses(rig.client, poses, 10, &count) == NC_STATUS_BUFFER_TOO_SMALL &&
           count == CARS);
    OK(nc_display_poses_of(rig.client, cars, CARS, poses));
    OK(nc_poses_complete(poses, CARS, NC_AXIS_Y));
    EXPECT(is_near(poses[7].pose.position[0], 70, 0.1f) &&
           is_near(poses[7].pose.rotation[1], 0.707f, 0.03f));

    const NcViewpoint near_the_first = {.radius_m = 25};
    OK(nc_world_set_viewpoints(rig.server, rig.client_id, &near_the_first, 1));
    OK(nc_world_set_relevance(rig.server, &cars[40], 1, NC_RELEVANCE_ALWAYS));
    OK(nc_world_set_visibility(rig.server, &cars[1], 1, rig.client_id, NC_VISIBILITY_HIDDEN));
    RUN_UNTIL(&rig, shown_count(&rig) == 3);
    OK(nc_world_sees(rig.server, rig.client_id, cars, CARS, found));
    EXPECT(found[0] && !found[1] && found[2] && !found[3] && found[40]);

    OK(nc_world_remove(rig.server, PAINT, cars, 1));
    OK(nc_world_set_parent(rig.server, &cars[2], 1, cars[0]));
    RUN_UNTIL(&rig, shown[NC_DISPLAY_EVENT_KIND_COMPONENT_REMOVED] &&
                        shown[NC_DISPLAY_EVENT_KIND_PARENT_CHANGED]);
    NcEntityInfo infos[3];
    OK(nc_display_describe(rig.client, cars, 3, infos));
    EXPECT(infos[0].is_owner && infos[0].prefab == CAR && infos[1].entity == 0 &&
           infos[2].parent == cars[0]);
    OK(nc_world_despawn(rig.server, cars, 1));
    RUN_UNTIL(&rig, shown_count(&rig) == 1);

    const uint64_t placement = 1234;
    uint64_t door, bound;
    OK(nc_world_bind(rig.server, CAR, 7, &placement, 1, &door));
    OK(nc_world_set_client_room(rig.server, rig.client_id, 7));
    rig_run(&rig, 100);
    OK(nc_display_placed(rig.client, &placement, 1, &bound));
    EXPECT(bound == door && shown_count(&rig) == 1);
    rig_destroy(&rig);
}

static NcWorldEvent next_request(Rig *rig) {
    NcWorldEvent event;
    RUN_UNTIL(rig, nc_world_poll(rig->server, &event, sizeof event) == NC_STATUS_OK &&
                       event.kind != NC_WORLD_EVENT_KIND_NONE);
    return event;
}

static void an_owner_calls_and_proposes(void) {
    Rig rig = replicating();
    const Paint plain = {0}, red = {33, text("red"), 1};
    const Note note = {12};
    uint64_t drone;
    OK(nc_world_spawn(rig.server, DRONE, &drone, 1));
    OK(nc_world_set(rig.server, PAINT, &drone, 1, &plain, sizeof plain));
    OK(nc_world_set_player(rig.server, drone, rig.client_id));
    RUN_UNTIL(&rig, shown[NC_DISPLAY_EVENT_KIND_SPAWNED]);

    OK(nc_display_call(rig.client, drone, NOTE, &note, sizeof note));
    NcWorldEvent event = next_request(&rig);
    EXPECT(event.kind == NC_WORLD_EVENT_KIND_CALL && event.entity == drone && event.id == NOTE);
    EXPECT(nc_world_refuse(rig.server) == NC_STATUS_INVALID_STATE);
    OK(nc_world_emit(rig.server, drone, event.id, event.value, event.size));
    RUN_UNTIL(&rig, emitted == 12);

    Paint taken;
    OK(nc_display_propose(rig.client, PAINT, &drone, 1, &red, sizeof red));
    event = next_request(&rig);
    OK(nc_world_set(rig.server, event.id, &event.entity, 1, event.value, event.size));
    OK(nc_world_get(rig.server, PAINT, &drone, 1, &taken, sizeof taken, NULL));
    EXPECT(taken.shade == 33 && taken.label.count == 3);

    const NcEntityPose rolled = {drone, {{1, 2, 3}, .rotation = {0, 0, 1, 0}}};
    OK(nc_display_propose_poses(rig.client, &rolled, 1));
    event = next_request(&rig);
    EXPECT(event.pose.position[2] == 3 && fabsf(event.pose.rotation[2]) > 0.99f);
    OK(nc_world_refuse(rig.server));
    RUN_UNTIL(&rig, shown[NC_DISPLAY_EVENT_KIND_POSE_REFUSED]);

    OK(nc_stop(rig.client, ""));
    EXPECT(next_request(&rig).kind == NC_WORLD_EVENT_KIND_OWNER_LEFT_RELEASED);
    rig_destroy(&rig);
}

void test_replication(void) {
    arrays_of_entities_reach_the_display();
    an_owner_calls_and_proposes();
}
