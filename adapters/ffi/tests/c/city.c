// A player walks to a car, gets in, drives and gets out, under rules that the test gives.
#include "rig.h"

enum { LOCKED_CAR = 3, CAR = 7, MODEL = 12, WALKER = 5, LIGHT = 9, MOST = 32 };

static int seen[NC_CITY_CLIENT_EVENT_KIND_EXIT_REFUSED + 1],
    served[NC_CITY_SERVER_EVENT_KIND_SPEEDING + 1];
static NcCityClientEvent latest[NC_CITY_CLIENT_EVENT_KIND_EXIT_REFUSED + 1];
static size_t stepped_characters[2];

static void drive(void *user, NcChassis *chassis, const NcVehicleInput *input, float seconds) {
    EXPECT(user == seen && chassis->vehicle == CAR && chassis->model == MODEL);
    OK(nc_chassis_roll(chassis, input, 1, seconds));
}

static void step(void *user, const NcStep *lent) {
    uint64_t entities[MOST];
    size_t count;
    EXPECT(user == seen);
    OK(nc_step_entities(lent, NC_COMPONENT_CHARACTER, entities, MOST, &count));
    stepped_characters[lent->is_server] += count;
}

static int32_t may_enter(void *user, const NcPlayer *player, uint32_t vehicle, uint8_t seat) {
    EXPECT(user == seen && !player->is_seated && seat == NC_SEAT_DRIVER);
    return vehicle == LOCKED_CAR ? NC_REFUSAL_LOCKED : NC_ALLOWED;
}

static int32_t exit_position(void *user, const NcPlayer *player, float *position) {
    EXPECT(user == seen && player->vehicle == CAR);
    position[0] = 40;
    return NC_ALLOWED;
}

static const NcCityRules rules = {sizeof rules,           seen,
                                  .drive = drive,         .step = step,
                                  .may_enter = may_enter, .exit_position = exit_position};

static void serve(Rig *rig, uint32_t tick) {
    const NcVehicleSnapshot cars[] = {{LOCKED_CAR, .position = {-2, 0, 5}},
                                      {CAR, {2, 0, 5}, .flags = NC_VEHICLE_SOUND}};
    const uint16_t models[] = {1, MODEL};
    const NcPedestrianTransform walker = {WALKER, .position = {(float)tick / 20, 0, 20}};
    const NcTrafficLightSnapshot light = {LIGHT, 2};
    NcCityServerEvent events[MOST];
    size_t count;
    OK(nc_city_server_set_traffic(rig->server, cars, models, COUNT(cars)));
    OK(nc_city_server_set_pedestrians(rig->server, &walker, 1));
    OK(nc_city_server_set_lights(rig->server, &light, 1));
    OK(nc_city_server_step(rig->server, &rules));
    OK(nc_city_server_events(rig->server, events, MOST, &count));
    while (count > 0) served[events[--count].kind]++;
    OK(nc_world_send(rig->server));
}

static void show(Rig *rig) {
    NcCityClientEvent events[MOST];
    size_t count;
    OK(nc_city_client_update(rig->client, &rules));
    OK(nc_city_client_events(rig->client, events, MOST, &count));
    for (size_t index = 0; index < count; index++) {
        seen[events[index].kind]++;
        latest[events[index].kind] = events[index];
    }
}

static NcPlayer own_player(const Rig *rig) {
    NcCityClientInfo info;
    OK(nc_city_client_info(rig->client, &info, sizeof info));
    return info.player;
}

static Rig in_the_city(void) {
    const NcPose spawn_point = {.position = {0, 0, -10}};
    const NcPedestrianSpawn walker = {WALKER, .skin = 4, .animation_speed = 1};
    NcCityServerConfig config;
    OK(nc_city_server_config_default(&config, sizeof config));
    config.spawn_points = &spawn_point, config.spawn_point_count = 1;
    NcProtocol *protocol = make_protocol();
    OK(nc_protocol_add_character(protocol));
    Rig rig = rig_create(protocol);
    OK(nc_city_server_enable(rig.server, &config));
    OK(nc_city_client_enable(rig.client, NULL));
    FAILS(nc_display_update(rig.client), NC_STATUS_INVALID_STATE, "the city does this");
    OK(nc_city_server_spawn_pedestrians(rig.server, &walker, 1));
    rig.on_tick = serve, rig.on_frame = show;
    rig_connect(&rig);
    OK(nc_city_client_ready(rig.client));
    RUN_UNTIL(&rig, seen[NC_CITY_CLIENT_EVENT_KIND_LOCAL_PLAYER_SPAWNED] &&
                        seen[NC_CITY_CLIENT_EVENT_KIND_PEDESTRIAN_SPAWNED]);
    EXPECT(own_player(&rig).pose.position[2] == -10 &&
           latest[NC_CITY_CLIENT_EVENT_KIND_LIGHT].number == 2);
    return rig;
}

static void a_pedestrian_changes_and_falls(Rig *rig) {
    const NcPedestrianState state = {WALKER, .action = 3};
    const NcPedestrianRagdoll hit = {WALKER, .force_multiplier = 40, .damage_type = 6};
    NcShownPedestrian shown;
    size_t count;
    OK(nc_city_server_set_pedestrian_states(rig->server, &state, 1));
    OK(nc_city_server_ragdoll(rig->server, &hit, 1));
    RUN_UNTIL(rig, seen[NC_CITY_CLIENT_EVENT_KIND_RAGDOLL] && seen[NC_CITY_CLIENT_EVENT_KIND_PEDESTRIAN_CHANGED]);
    OK(nc_city_client_pedestrians(rig->client, &shown, 1, &count));
    EXPECT(shown.skin == 4 && shown.state.action == 3 && shown.is_fallen && shown.damage_type == 6);
    EXPECT(latest[NC_CITY_CLIENT_EVENT_KIND_RAGDOLL].ragdoll.force_multiplier == 40);
    OK(nc_city_server_stand_up(rig->server, &shown.id, 1));
    RUN_UNTIL(rig, seen[NC_CITY_CLIENT_EVENT_KIND_STOOD_UP]);
}

static void the_player_takes_a_car(Rig *rig) {
    const NcWalkInput forwards = {.forward = 1};
    OK(nc_city_client_set_walking(rig->client, &forwards));
    RUN_UNTIL(rig, own_player(rig).pose.position[2] > 3);
    OK(nc_city_client_request_enter(rig->client, LOCKED_CAR, NC_SEAT_DRIVER));
    OK(nc_city_client_set_walking(rig->client, &(NcWalkInput){0}));
    RUN_UNTIL(rig, latest[NC_CITY_CLIENT_EVENT_KIND_ENTER_REFUSED].number == NC_REFUSAL_LOCKED);
    OK(nc_city_client_request_enter(rig->client, CAR, NC_SEAT_DRIVER));
    RUN_UNTIL(rig, latest[NC_CITY_CLIENT_EVENT_KIND_ENTERED].vehicle == CAR);
    EXPECT(served[NC_CITY_SERVER_EVENT_KIND_TAKEN_FROM_TRAFFIC] == 1 && stepped_characters[0] &&
           stepped_characters[1]);
}

static void the_player_drives_and_gets_out(Rig *rig) {
    const NcControls flat_out = {.throttle = 1, .horn = 1}, stop = {.handbrake = 1};
    NcShownVehicle cars[2];
    NcSound sounds[2];
    NcObstacle obstacle;
    NcCorrection correction;
    size_t count;
    OK(nc_city_client_set_driving(rig->client, &flat_out));
    for (int frame = 0; frame < 300; frame++) {
        rig_frame(rig);
        OK(nc_city_client_sounds(rig->client, 0.01f, sounds, 2, &count));
    }
    OK(nc_city_client_vehicles(rig->client, cars, 2, &count));
    OK(nc_city_server_obstacles(rig->server, &obstacle, 1, &count));
    EXPECT(cars[1].has_driver && cars[1].model == MODEL && cars[1].pose.position[2] > 15);
    EXPECT(is_near(obstacle.pose.position[2], cars[1].pose.position[2], 3) &&
           (obstacle.flags & NC_VEHICLE_HORN));
    EXPECT(sounds[1].vehicle == CAR && sounds[1].horn_volume > 0.9f && sounds[0].horn_volume == 0);
    OK(nc_city_client_corrections(rig->client, &cars[0].id, &cars[1].pose, 1, &correction));
    EXPECT(correction.is_teleport && is_near(correction.pose.position[0], -2, 0.1f));

    NcPlayer player;
    OK(nc_city_client_set_driving(rig->client, &stop));
    rig_run(rig, 400);
    OK(nc_city_client_request_exit(rig->client));
    RUN_UNTIL(rig, seen[NC_CITY_CLIENT_EVENT_KIND_EXITED]);
    OK(nc_city_server_players(rig->server, &player, 1, &count));
    EXPECT(player.client == rig->client_id && !player.is_seated && player.pose.position[0] == 40);
    OK(nc_city_server_return_to_traffic(rig->server, &obstacle.vehicle, 1));
}

static uint64_t cast(void *user, const float *origin, const float *direction, float reach_m) {
    EXPECT(user == NULL && origin[1] == 2 && reach_m == 3);
    return direction[0] > 0.99f ? CAR : 0;
}

static void a_caster_reports_its_targets(void) {
    const NcPose facing_east = {{0, 2, 0}, .yaw_degrees = 90};
    NcCaster *caster;
    NcTargets found, lost;
    OK(nc_caster_create(100, 3, &caster));
    OK(nc_caster_update(caster, 0, &facing_east, cast, NULL, &found));
    OK(nc_caster_update(caster, 1, NULL, cast, NULL, &lost));
    EXPECT(found.from == 0 && found.to == CAR && lost.from == CAR && lost.to == 0);
    OK(nc_caster_destroy(caster));
}

void test_city(void) {
    Rig rig = in_the_city();
    a_pedestrian_changes_and_falls(&rig);
    the_player_takes_a_car(&rig);
    the_player_drives_and_gets_out(&rig);
    rig_destroy(&rig);
    a_caster_reports_its_targets();
}
