#include "rig.h"

enum { WALKER = 1, LIFT = 2 };

static uint8_t stand_on_lift(void *user, uint64_t character, float *position, const float *motion,
                             uint64_t *platform) {
    EXPECT(character != 0);
    position[0] += motion[0], position[1] = 0, position[2] += motion[2];
    *platform = *(const uint64_t *)user;
    return 1;
}

// The lift moves east at 2 m/s.
static void simulate(const NcStep *step, uint64_t *lift) {
    uint64_t walker;
    size_t count;
    OK(nc_step_entities(step, NC_COMPONENT_PLATFORM, lift, 1, &count));
    const NcEntityPose moved = {*lift, {.position = {2 * step->seconds * (float)step->tick, 0, 0}}};
    OK(nc_step_move_platforms(step, &moved, count));
    OK(nc_step_entities(step, NC_COMPONENT_CHARACTER, &walker, 1, &count));
    OK(nc_step_walk_on_platforms(step, &walker, count, NULL, stand_on_lift, lift));
}

static void serve(Rig *rig, uint32_t tick) {
    NcStep step;
    uint64_t lift = 0;
    OK(nc_input_step(rig->server, &step, sizeof step));
    EXPECT(step.tick == tick);
    simulate(&step, &lift);
    OK(nc_input_send(rig->server));
    OK(nc_world_send(rig->server));
}

static void predict(Rig *rig) {
    NcStep step;
    uint64_t lift = 0;
    for (OK(nc_prediction_next_step(rig->client, &step, sizeof step)); step.is_due;
         OK(nc_prediction_next_step(rig->client, &step, sizeof step))) {
        simulate(&step, &lift);
    }
    OK(nc_display_update(rig->client));
    OK(nc_prediction_update_riders(rig->client, rig->now_ns));
}

static void a_rider_is_shown_on_its_platform(void) {
    const NcPrefab prefabs[] = {
        {sizeof(NcPrefab), WALKER, .name = "walker"},
        {sizeof(NcPrefab), LIFT, .name = "lift", .is_predicted_by_all = 1},
    };
    NcProtocol *protocol = make_protocol();
    OK(nc_protocol_add_character(protocol));
    OK(nc_protocol_add_character_parts(protocol));
    for (int index = 0; index < 2; index++) OK(nc_protocol_add_prefab(protocol, &prefabs[index]));
    Rig rig = rig_create(protocol);
    rig_enable_prediction(&rig);
    rig.on_tick = serve, rig.on_frame = predict;

    const NcCharacter standing = {.position = {1, 0, 3}};
    const NcPlatform at_rest = {0};
    uint64_t entities[2], spectator;
    OK(nc_world_spawn(rig.server, WALKER, &entities[0], 1));
    OK(nc_world_spawn(rig.server, LIFT, &entities[1], 1));
    OK(nc_world_spawn(rig.server, WALKER, &spectator, 1));
    OK(nc_world_set(rig.server, NC_COMPONENT_CHARACTER, &entities[0], 1, &standing,
                    sizeof standing));
    OK(nc_world_set(rig.server, NC_COMPONENT_PLATFORM, &entities[1], 1, &at_rest, sizeof at_rest));
    rig_connect(&rig);
    OK(nc_world_set_player(rig.server, spectator, rig.client_id));
    OK(nc_input_set_control(rig.server, rig.client_id, spectator));
    rig_run(&rig, 400);

    NcFooting footing;
    NcEntityPose drawn[2], trailing;
    OK(nc_world_get(rig.server, NC_COMPONENT_FOOTING, entities, 1, &footing, sizeof footing, NULL));
    OK(nc_prediction_poses_of(rig.client, entities, 2, drawn));
    OK(nc_display_poses_of(rig.client, entities, 1, &trailing));
    EXPECT(footing.parent == entities[1] && footing.anchor[2] == 3 &&
           is_near(footing.parent_velocity[0], 2, 0.05f));
    EXPECT(
        is_near(drawn[0].pose.position[0] - drawn[1].pose.position[0], footing.anchor[0], 0.01f));
    EXPECT(drawn[0].pose.position[0] > trailing.pose.position[0] + 0.15f);
    rig_destroy(&rig);
}

static float wall_behind(void *user, const NcRay *ray) {
    return ray->direction[0] < -0.99f ? *(const float *)user : -1;
}

static void eyes_and_cameras_look_where_the_player_does(void) {
    const NcCharacter facing_east = {.position = {5, 0, 0}, .yaw_degrees = 90};
    const NcWalkInput input = {.camera_yaw_degrees = 90};
    const uint8_t has_input = 1;
    NcOrbitCamera camera = {.distance_m = 4};
    NcEye own, behind;
    float wall_m = 2;
    OK(nc_characters_eyes(&facing_east, 1, 1.75f, &own));
    OK(nc_cameras_follow(&camera, &facing_east, &input, &has_input, 1, NULL, 0.05f, wall_behind,
                         &wall_m));
    OK(nc_cameras_eyes(&camera, facing_east.position, 1, NULL, &behind));
    EXPECT(own.pose.position[1] == 1.75f && own.direction[0] > 0.99f);
    EXPECT(is_near(behind.pose.position[0], 3.2f, 0.01f) && behind.direction[0] > 0.99f);

    const float slope[] = {0, 1, 1};
    NcTilt tilt;
    NcPose upright, leaning;
    OK(nc_tilts_towards(slope, 1, &tilt));
    OK(nc_characters_poses(&facing_east, NULL, 1, &upright));
    OK(nc_characters_poses(&(NcCharacter){0}, &tilt, 1, &leaning));
    EXPECT(upright.yaw_degrees == 90 &&
           is_near(leaning.rotation[0] / leaning.rotation[3], 0.414f, 0.01f));
}

void test_characters(void) {
    a_rider_is_shown_on_its_platform();
    eyes_and_cameras_look_where_the_player_does();
}
