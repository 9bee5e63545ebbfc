// A character that one step function walks on both sides, over a slow link.
#include "rig.h"

enum { WALKER = 1, WALL_M = 12, MOST = 4 };

static NcWalkInput controls;
static int corrected, control_changes, forbids_strafing;

static uint8_t slide(void *user, uint64_t index, float *position, const float *motion) {
    EXPECT(user == NULL && index < MOST);
    for (int axis = 0; axis < 3; axis++) position[axis] += motion[axis];
    if (position[2] > WALL_M) position[2] = WALL_M;
    if (position[1] > 0) return 0;
    position[1] = 0;
    return 1;
}

static void simulate(const NcStep *step) {
    uint64_t entities[MOST];
    NcCharacter characters[MOST];
    NcWalkInput inputs[MOST];
    NcEntityPose poses[MOST];
    uint8_t has_input[MOST];
    size_t count;
    OK(nc_step_entities(step, NC_COMPONENT_CHARACTER, entities, MOST, &count));
    OK(nc_step_get(step, NC_COMPONENT_CHARACTER, entities, count, characters, sizeof *characters,
                   NULL));
    OK(nc_step_inputs(step, NC_COMPONENT_WALK_INPUT, entities, count, inputs, sizeof *inputs,
                      has_input));
    OK(nc_characters_walk(characters, inputs, has_input, count, NULL, step->seconds, slide, NULL));
    for (size_t index = 0; index < count; index++) {
        const float *at = characters[index].position;
        poses[index] = (NcEntityPose){entities[index], {.position = {at[0], at[1], at[2]}}};
    }
    OK(nc_step_set(step, NC_COMPONENT_CHARACTER, entities, count, characters, sizeof *characters));
    OK(nc_step_set_poses(step, poses, count));
}

static void serve(Rig *rig, uint32_t tick) {
    NcStep step;
    OK(nc_input_step(rig->server, &step, sizeof step));
    EXPECT(step.tick == tick && step.is_server && !step.is_replay);
    simulate(&step);
    OK(nc_input_send(rig->server));
    FAILS(nc_step_despawn(&step, NULL, 0), NC_STATUS_INVALID_STATE, "no step");
    OK(nc_world_send(rig->server));
}

static void predict(Rig *rig) {
    NcStep step;
    NcPredictionEvent events[16];
    size_t count;
    OK(nc_prediction_set_input(rig->client, NC_COMPONENT_WALK_INPUT, &controls, sizeof controls));
    for (OK(nc_prediction_next_step(rig->client, &step, sizeof step)); step.is_due;
         OK(nc_prediction_next_step(rig->client, &step, sizeof step))) {
        simulate(&step);
    }
    OK(nc_display_update(rig->client));
    OK(nc_prediction_events(rig->client, events, COUNT(events), &count));
    for (size_t index = 0; index < count; index++) {
        corrected += events[index].kind == NC_PREDICTION_EVENT_KIND_CORRECTED &&
                     events[index].id == NC_COMPONENT_CHARACTER;
        control_changes += events[index].kind == NC_PREDICTION_EVENT_KIND_CONTROL_CHANGED;
    }
}

static uint8_t validate(void *user, NcInputReview *review, uint64_t client, uint64_t entity) {
    NcWalkInput input;
    EXPECT(client != 0 && entity == *(const uint64_t *)user);
    OK(nc_review_get(review, NC_COMPONENT_WALK_INPUT, &input, sizeof input));
    if (forbids_strafing) input.right = 0;
    OK(nc_review_set(review, NC_COMPONENT_WALK_INPUT, &input, sizeof input));
    return 1;
}

static NcCharacter on_server(const Rig *rig, uint64_t entity) {
    NcCharacter character;
    OK(nc_world_get(rig->server, NC_COMPONENT_CHARACTER, &entity, 1, &character, sizeof character,
                    NULL));
    return character;
}

static Rig predicting(void) {
    const NcPrefab walker = {sizeof walker, WALKER, .name = "walker"};
    const NcLinkConditions link = {sizeof link, .delay_ms = 80};
    NcProtocol *protocol = make_protocol();
    OK(nc_protocol_add_character(protocol));
    OK(nc_protocol_add_prefab(protocol, &walker));
    Rig rig = rig_create(protocol);
    FAILS(nc_input_enable(rig.server, NULL), NC_STATUS_INVALID_STATE, "nc_world_enable");
    rig_enable_prediction(&rig);
    OK(nc_transport_simulate(rig.transports[CLIENT], &link, 1));
    rig.on_tick = serve, rig.on_frame = predict;
    rig_connect(&rig);
    return rig;
}

void test_prediction(void) {
    Rig rig = predicting();
    const NcCharacter at_rest[2] = {0};
    const NcWalkInput backwards = {.forward = -1};
    uint64_t walkers[2];
    OK(nc_world_spawn(rig.server, WALKER, walkers, 2));
    OK(nc_world_set(rig.server, NC_COMPONENT_CHARACTER, walkers, 2, at_rest, sizeof *at_rest));
    OK(nc_world_set_player(rig.server, walkers[0], rig.client_id));
    OK(nc_input_set_control(rig.server, rig.client_id, walkers[0]));
    OK(nc_input_set_validator(rig.server, validate, walkers));
    OK(nc_input_drive(rig.server, NC_COMPONENT_WALK_INPUT, &walkers[1], 1, &backwards,
                      sizeof backwards));
    rig_run(&rig, 200);

    NcCharacter predicted;
    NcEntityPose drawn[2];
    controls.forward = 1, corrected = 0;
    rig_run(&rig, 100);
    OK(nc_prediction_get(rig.client, NC_COMPONENT_CHARACTER, walkers, 1, &predicted,
                         sizeof predicted, NULL));
    OK(nc_prediction_poses_of(rig.client, walkers, 2, drawn));
    EXPECT(predicted.position[2] > on_server(&rig, walkers[0]).position[2] + 0.2f);
    EXPECT(drawn[0].pose.position[2] > 4 && drawn[1].pose.position[2] < -10);
    rig_run(&rig, 200);
    EXPECT(on_server(&rig, walkers[0]).position[2] == WALL_M && corrected == 0 &&
           control_changes == 1);

    NcPredictionInfo info;
    NcInputStats stats;
    controls.right = 1, forbids_strafing = 1;
    rig_run(&rig, 100);
    OK(nc_prediction_info(rig.client, &info, sizeof info));
    OK(nc_input_stats(rig.server, rig.client_id, &stats, sizeof stats));
    EXPECT(corrected > 0 && info.replayed_ticks > 0 &&
           on_server(&rig, walkers[0]).position[0] == 0);
    EXPECT(info.controlled == walkers[0] && stats.controlled == walkers[0] &&
           stats.timely_ticks > 50);
    rig_destroy(&rig);
}
