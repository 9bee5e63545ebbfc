#include "rig.h"

enum { HEAD = 3, RUNNER = 1 };

static float wall(void *user, const NcRay *ray) {
    return ray->direction[2] > 0 ? *(const float *)user : -1;
}

void test_hits(void) {
    const NcHitbox head = {NC_SHAPE_SPHERE, 0.3f, .multiplier = 2, .part = HEAD};
    const NcPrefab prefab = {sizeof prefab, RUNNER, .name = "runner"};
    NcProtocol *protocol = make_protocol();
    OK(nc_protocol_add_prefab(protocol, &prefab));
    Rig rig = rig_create(protocol);
    NcHitWorld *hits;
    uint64_t runner;
    OK(nc_world_enable(rig.server, NULL));
    OK(nc_start_server(rig.server, rig.transports[SERVER], NULL));
    OK(nc_world_spawn(rig.server, RUNNER, &runner, 1));
    OK(nc_hits_create(NULL, &hits));
    OK(nc_hits_insert(hits, &runner, 1, &head, 1));
    for (uint32_t tick = 0; tick < 20;) {
        OK(nc_advance_tick(rig.server, &tick));
        const NcEntityPose pose = {runner, {.position = {(float)tick, 0, 10}}};
        OK(nc_world_set_poses(rig.server, &pose, 1));
        OK(nc_hits_record_world(hits, rig.server));
    }

    // The runner is at x = 20 by now, and the second shooter saw it at 8.5.
    const NcRay ray = {{8.5f, 0, 0}, {0, 0, 1}, .range_m = 100};
    const NcShot shots[] = {{ray, {.damage = 25}}, {ray, {{0.5, 8, 1}, .tag = 6, .damage = 25}}};
    NcImpact impacts[2];
    NcEntityPose past;
    OK(nc_hits_shoot(hits, shots, 2, NULL, NULL, impacts));
    OK(nc_hits_poses_at(hits, &shots[1].attack.view_time, &runner, 1, &past));
    EXPECT(impacts[0].entity == 0 && impacts[1].entity == runner && impacts[1].part == HEAD);
    EXPECT(is_near(impacts[1].distance_m, 9.7f, 0.01f) && past.pose.position[0] == 8.5f);
    float wall_m = 5;
    OK(nc_hits_shoot(hits, &shots[1], 1, wall, &wall_m, impacts));
    EXPECT(impacts[0].is_blocked && impacts[0].entity == 0);

    const NcSplash splash = {{20, 0, 12}, 5, 4, .attack = {.damage = 10}};
    NcDamage damage[4];
    NcHitStats stats;
    size_t count;
    OK(nc_hits_explode(hits, &splash, 1, wall, &wall_m));
    OK(nc_hits_take_damage(hits, damage, COUNT(damage), &count));
    EXPECT(count == 2 && damage[0].amount == 50 && damage[0].tag == 6 && damage[1].amount == 10 &&
           damage[1].is_splash);
    FAILS(nc_hits_record(hits, 3, &past, 1), NC_STATUS_INVALID_ARGUMENT, "item 0");
    OK(nc_hits_remove(hits, &runner, 1));
    OK(nc_hits_stats(hits, &stats, sizeof stats));
    EXPECT(stats.shots == 3 && stats.hits == 1 && stats.entities == 0);
    OK(nc_hits_destroy(hits));
    rig_destroy(&rig);
}
