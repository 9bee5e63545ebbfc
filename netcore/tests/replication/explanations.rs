//! A server's word on why a client does or does not see an entity.

use netcore::ClientId;
use netcore::replication::SightReason::{self, *};
use netcore::replication::{
    EntityId, Frustum, Prefab, PrefabId, Relevance, ReplicationError, RoomId, Viewpoint, Visibility,
};

use crate::game::*;
use crate::rig::*;

/// The reason is there at once, and the client then bears it out.
#[track_caller]
fn expect(rig: &mut Rig, entity: EntityId, reason: SightReason) {
    let [client] = rig.ids();
    assert_eq!(rig.server.explain(client, entity).unwrap().reason, reason);
    rig.settle();
    let explanation = rig.server.explain(client, entity).unwrap();
    let is_shown = rig.clients[0].is_spawned(entity);
    assert_eq!((explanation.reason, reason.shows()), (reason, is_shown));
    assert_eq!((explanation.is_seen, explanation.has_arrived), (is_shown, is_shown));
}

#[test]
fn each_reason_is_given_where_it_decides() {
    let mut rig = Rig::serving(|config| config.sees_all_at_first = false).joined([distant()]);
    let ([client], rig) = (rig.ids(), &mut rig);
    let (car, score) = (spawn_at(&mut rig.server, CAR, 80.0), rig.server.spawn(SCORE).unwrap());
    expect(rig, score, NoPose);
    expect(rig, car, NoViewpoint);
    // It sees a column of 2 m by 2 m along the third axis.
    let narrow = Frustum::from_view_projection(std::array::from_fn(|column| {
        std::array::from_fn(|row| f32::from(row == column))
    }));
    let wide = Viewpoint::new([0.0; 3], 100.0);
    for (viewpoint, reason) in [
        (Viewpoint::new([0.0; 3], 50.0), TooFar),
        (wide.with_frustum(narrow, 10.0), OutsideFrustum),
        (wide, InView),
    ] {
        rig.server.set_viewpoints(client, &[viewpoint]).unwrap();
        expect(rig, car, reason);
    }
    assert_eq!(
        rig.server.explain(client, car).unwrap().to_string(),
        "seen, because a viewpoint covers it; it is 80.0 m away"
    );
    rig.server.set_relevance(car, Relevance::Always).unwrap();
    expect(rig, car, AlwaysRelevant);
    rig.server.set_rule(|_| false);
    expect(rig, car, Rule);
    rig.server.set_relevance(car, Relevance::Private).unwrap();
    expect(rig, car, Private);
    for (visibility, reason) in [(Visibility::Shown, Shown), (Visibility::Hidden, Hidden)] {
        rig.server.set_visibility(car, client, visibility).unwrap();
        expect(rig, car, reason);
    }
    rig.server.set_owner(car, Some(client)).unwrap();
    expect(rig, car, Owner);
    rig.server.set_room(car, RoomId::new(1)).unwrap();
    expect(rig, car, OtherRoom);

    let stranger = ClientId::new(77);
    assert_eq!(rig.server.explain(stranger, car), Err(ReplicationError::NoClient(stranger)));
    rig.server.despawn(car).unwrap();
    assert_eq!(rig.server.explain(client, car), Err(ReplicationError::NoEntity(car)));
}

#[test]
fn an_older_build_is_known_to_lack_a_prefab() {
    let (mut newer, mut kite) = (registry(), Prefab::new(PrefabId::new(9), "kite"));
    kite.optional = true;
    newer.add_prefab(kite).unwrap();
    let mut rig = Rig::new(newer, Default::default(), Default::default());
    rig.join_as(&registry(), Default::default(), distant());
    let kite = rig.server.spawn(PrefabId::new(9)).unwrap();
    expect(&mut rig, kite, LacksPrefab);
}

#[test]
fn an_entity_that_waits_for_the_budget_says_so() {
    let mut rig = Rig::serving(|config| config.max_bytes_per_tick = 100).joined([distant()]);
    let [client] = rig.ids();
    let farthest =
        (0..500).fold(None, |_, x| Some(spawn_at(&mut rig.server, CAR, x as f32))).unwrap();
    let line = |rig: &Rig| rig.server.explain(client, farthest).unwrap().to_string();
    assert!(line(&rig).starts_with("about to be sent"), "{}", line(&rig));
    (0..6).for_each(|_| _ = rig.tick());
    assert!(
        line(&rig).starts_with("on its way") && line(&rig).ends_with("for 5 ticks"),
        "{}",
        line(&rig)
    );
    rig.run_until(|rig| rig.server.explain(client, farthest).unwrap().has_arrived);
    rig.run(ms(200));
    assert!(rig.clients[0].is_spawned(farthest));
}
