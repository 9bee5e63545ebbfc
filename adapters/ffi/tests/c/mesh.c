// Two workers and a gateway, on loopback: a predicted player crosses over, and its worker dies.
#include "rig.h"

enum { WALKER = 1, DIARY = 3, MOST = 4 };

static NcService *workers[2];
static NcWalkInput controls;
static uint64_t player;
static int seen[NC_MESH_EVENT_KIND_LOST + 1], calls;

static void simulate(const NcStep *step) {
    uint64_t entity;
    size_t count;
    NcCharacter character;
    NcWalkInput input;
    uint8_t has_input;
    OK(nc_step_entities(step, NC_COMPONENT_CHARACTER, &entity, 1, &count));
    if (count == 0) return;
    OK(nc_step_get(step, NC_COMPONENT_CHARACTER, &entity, 1, &character, sizeof character, NULL));
    OK(nc_step_inputs(step, NC_COMPONENT_WALK_INPUT, &entity, 1, &input, sizeof input, &has_input));
    if (has_input) character.position[0] += input.right;
    const NcEntityPose pose = {entity, {.position = {character.position[0]}}};
    OK(nc_step_set(step, NC_COMPONENT_CHARACTER, &entity, 1, &character, sizeof character));
    OK(nc_step_set_poses(step, &pose, 1));
}

static void greet(NcService *worker, uint64_t client) {
    const NcCharacter start = {.position = {150}};
    const uint32_t diary[2] = {11, 22};
    OK(nc_world_spawn(worker, WALKER, &player, 1));
    OK(nc_world_set(worker, NC_COMPONENT_CHARACTER, &player, 1, &start, sizeof start));
    OK(nc_world_set_player(worker, player, client));
    OK(nc_input_set_control(worker, client, player));
    OK(nc_worker_set_private(worker, DIARY, &player, 1, diary, sizeof diary));
}

static void work(NcService *worker) {
    NcMeshEvent events[MOST];
    NcWorldEvent request;
    NcStep step;
    size_t count;
    do {
        OK(nc_mesh_poll(worker, events, MOST, &count));
        for (size_t index = 0; index < count; index++) {
            seen[events[index].kind]++;
            if (events[index].kind == NC_MESH_EVENT_KIND_GREET) greet(worker, events[index].client);
        }
    } while (count > 0);
    for (OK(nc_world_poll(worker, &request, sizeof request)); request.kind == NC_WORLD_EVENT_KIND_CALL;
         OK(nc_world_poll(worker, &request, sizeof request))) {
        calls++;
        OK(nc_worker_send(worker, 0, NOTE, request.value, request.size));
    }
    OK(nc_input_step(worker, &step, sizeof step));
    simulate(&step);
    OK(nc_world_send(worker));
}

static void serve(Rig *rig, uint32_t tick) {
    (void)tick;
    OK(nc_world_send(rig->server));
}

static void play(Rig *rig) {
    NcStep step;
    for (size_t index = 0; index < COUNT(workers); index++) {
        uint8_t has_begun = 1;
        uint32_t tick;
        if (workers[index] == NULL) continue;
        OK(nc_receive(workers[index], rig->now_ns));
        for (OK(nc_next_tick(workers[index], &has_begun, &tick)); has_begun;
             OK(nc_next_tick(workers[index], &has_begun, &tick))) {
            work(workers[index]);
        }
        OK(nc_flush(workers[index], rig->now_ns));
    }
    OK(nc_prediction_set_input(rig->client, NC_COMPONENT_WALK_INPUT, &controls, sizeof controls));
    for (OK(nc_prediction_next_step(rig->client, &step, sizeof step)); step.is_due;
         OK(nc_prediction_next_step(rig->client, &step, sizeof step))) {
        simulate(&step);
    }
    OK(nc_display_update(rig->client));
}

static NcIdentity identify(NcService *node) {
    NcIdentity identity;
    OK(nc_mesh_identities(node, &player, 1, &identity));
    return identity;
}

static Rig meshed(void) {
    const NcPrefab walker = {sizeof walker, WALKER, .name = "walker"};
    const NcKey secret = {{42}};
    const float min[3] = {0, 0, 0}, max[3] = {200, 0, 200};
    NcProtocol *protocol = make_protocol();
    NcMeshConfig config;
    NcMesh *mesh;
    OK(nc_protocol_add_character(protocol));
    OK(nc_protocol_add_prefab(protocol, &walker));
    OK(nc_mesh_config_default(&config, sizeof config));
    config.min_workers = 2, config.lease_ms = 1000;
    OK(nc_mesh_create(&secret, &config, &mesh));
    OK(nc_mesh_add_grid(mesh, min, max, 2, 1));
    for (size_t index = 0; index < COUNT(workers); index++) {
        OK(nc_service_create(protocol, NULL, &workers[index]));
        OK(nc_worker_enable(workers[index], mesh, "127.0.0.1:0", NULL));
    }
    Rig rig = rig_create(protocol);
    FAILS(nc_worker_drain(rig.server), NC_STATUS_INVALID_STATE, "nc_worker_enable");
    OK(nc_gateway_enable(rig.server, mesh));
    FAILS(nc_worker_drain(rig.server), NC_STATUS_INVALID_STATE, "only a worker");
    OK(nc_mesh_destroy(mesh));
    OK(nc_display_enable(rig.client, NULL));
    OK(nc_prediction_enable(rig.client, NULL));
    rig.on_tick = serve, rig.on_frame = play;
    rig_connect(&rig);
    return rig;
}

void test_mesh(void) {
    Rig rig = meshed();
    NcPredictionInfo settled, crossed;
    NcNodeInfo info;
    RUN_UNTIL(&rig, identify(rig.server).region == 1);
    rig_run(&rig, 200);
    const NcIdentity east = identify(rig.server);
    OK(nc_prediction_info(rig.client, &settled, sizeof settled));
    controls.right = -1;
    RUN_UNTIL(&rig, identify(rig.server).authority != east.authority);
    controls.right = 0;
    rig_run(&rig, 150);
    const NcIdentity west = identify(rig.server);
    OK(nc_prediction_info(rig.client, &crossed, sizeof crossed));
    EXPECT(west.region == 0 && west.epoch == east.epoch + 1 && west.owner == rig.client_id);
    EXPECT(crossed.corrections == settled.corrections && crossed.controlled == player);

    OK(nc_mesh_info(workers[0], &info, sizeof info));
    const size_t holder = info.node == west.authority ? 0 : 1;
    NcService *survivor = workers[1 - holder];
    const Note note = {9};
    FAILS(nc_world_despawn(survivor, &player, 1), NC_STATUS_NOT_ALLOWED, "read-only");
    OK(nc_mesh_call(survivor, player, NOTE, &note, sizeof note));
    RUN_UNTIL(&rig, rig.note[CLIENT].number == 9);

    uint32_t diary[3], size;
    OK(nc_service_destroy(workers[holder]));
    workers[holder] = NULL;
    RUN_UNTIL(&rig, seen[NC_MESH_EVENT_KIND_RECOVERED]);
    OK(nc_worker_get_private(survivor, DIARY, &player, 1, diary, sizeof diary, &size));
    EXPECT(size == 8 && diary[0] == 11 && diary[1] == 22 && diary[2] == 0);
    EXPECT(identify(survivor).epoch > west.epoch && calls == 1);
    EXPECT(seen[NC_MESH_EVENT_KIND_POPULATE] == 2 && seen[NC_MESH_EVENT_KIND_GREET] == 1);
    OK(nc_service_destroy(survivor));
    rig_destroy(&rig);
}
