use crate::rig::*;

const TRACER: Effect = Effect::along(0, [0.0, 1.5, 0.0], [0.25, 1.5, 40.0]);

fn tracers(step: &mut Step<'_>, effects: &mut Effects) -> Outcome {
    walk_on_floor(step, effects)?;
    step.each(|step, entity, abilities: &mut Abilities| {
        let is_pressed = step.input(entity).is_some_and(|Trigger(it)| it);
        match abilities.advance(&[Ability::timed(1, 0)], [is_pressed]).began {
            Some(_) => effects.fire(step, entity, abilities.uses(), TRACER),
            None => Ok(()),
        }
    })
}

fn ready(config: PredictionConfig) -> (Rig, EntityId) {
    let mut rig = Rig::with_config(tracers, jittery(), 3, config);
    let (body, blind) = (rig.spawn(Some(0), [0.0; 3]), rig.id(2));
    rig.server.world.set_visibility(body, blind, Visibility::Hidden).unwrap();
    rig.run(60);
    (rig, body)
}

fn started(rig: &Rig) -> Vec<usize> {
    rig.screens.iter().map(|screen| screen.started.len()).collect()
}

#[test]
fn the_shooter_plays_it_at_once_and_others_when_they_show_its_tick() {
    let (mut rig, body) = ready(Default::default());
    rig.input(0, Trigger(true));
    rig.run(2);
    assert_eq!(started(&rig), [1, 0, 0]);
    for _ in 0..60 {
        rig.run(1);
        let Screen { display, started, .. } = &rig.screens[1];
        assert_eq!(started.len(), usize::from(display.get::<Abilities>(body).unwrap().uses()));
    }
    assert_eq!(started(&rig), [1, 1, 0]);
    assert_eq!(
        (rig.screens[1].started[0].effect, rig.screens[1].started[0].source),
        (TRACER, body)
    );
    assert!(rig.screens.iter().all(|screen| screen.effects.playing().next().is_none()));
}

#[test]
fn no_replay_plays_it_again() {
    let (mut rig, body) =
        ready(with(|config: &mut PredictionConfig| config.forced_rollback_ticks = 8));
    for frame in 0..300 {
        rig.input(0, Trigger(frame % 10 == 0));
        let mut character: Character = rig.get(body);
        character.position[0] += f32::from(frame % 7 == 0);
        rig.server.world.set(body, &character).unwrap();
        rig.run(1);
    }
    rig.run(60);
    assert!(rig.corrections(0) > 30 && rig.screens[0].own.stats().divergences == 0);
    assert_eq!(started(&rig), [30, 30, 0]);
}

#[test]
fn the_shooter_gets_from_the_server_what_it_did_not_predict() {
    let (mut rig, body) = ready(Default::default());
    rig.frame(|server, _| {
        server.effects.announce(body, 1, Effect::at(0, [1.0, 2.0, 3.0])).unwrap()
    });
    rig.run(30);
    assert_eq!(started(&rig), [1, 1, 0]);
}

#[test]
fn a_key_can_be_used_again_after_two_seconds() {
    let (mut rig, body) = ready(Default::default());
    for _ in 0..2 {
        rig.input(0, Trigger(true));
        rig.run(100);
        rig.server.world.set(body, &Abilities::default()).unwrap();
        rig.run(30);
    }
    assert_eq!(started(&rig), [2, 2, 0]);
}

#[test]
fn a_full_pool_gives_up_its_oldest() {
    let (mut rig, body) = ready(Default::default());
    let spark = |key: u16| Effect::at(1, [key.into(), 0.0, 0.0]);
    for key in 0..3 {
        rig.frame(|server, _| server.effects.announce(body, key, spark(key)).unwrap());
        rig.run(5);
    }
    rig.run(20);
    let effects = &rig.screens[1].effects;
    let playing = Vec::from_iter(effects.playing().map(|playing| (playing.slot, playing.effect)));
    assert_eq!(playing, [(0, spark(2)), (1, spark(1))]);
    assert!(effects.playing().all(|playing| (ms(200)..ms(500)).contains(&playing.age)));
    assert_eq!((effects.stats().started, effects.stats().cut_short), (3, 1));
}

#[test]
fn a_bad_effect_is_refused_and_the_servers_queue_is_capped() {
    let (mut effects, source) =
        (Effects::new(&POOLS).unwrap(), EntityId::from_bits(1 << 20).unwrap());
    assert!(
        Effects::new(&[Pool::new(0, ms(1))]).is_err() && Effects::new(&[POOLS[1]; 257]).is_err()
    );
    assert!(effects.announce(source, 0, Effect::at(2, [0.0; 3])).is_err());
    assert!(effects.announce(source, 0, Effect::along(0, [0.0; 3], [f32::NAN; 3])).is_err());
    assert_eq!(
        (0..2000).filter(|&key| effects.announce(source, key, TRACER).is_ok()).count(),
        1024
    );
}

#[test]
fn a_client_drops_an_effect_without_a_pool_and_those_beyond_its_queue() {
    let (mut rig, source) = ready(Default::default());
    let (client, effect) = (rig.id(1), Effect::at(200, [0.0; 3]));
    rig.service.send_to_client(client, &EffectFired { source, key: 0, effect }).unwrap();
    rig.run(30);
    assert_eq!((rig.screens[1].effects.stats().dropped, started(&rig)), (1, vec![0; 3]));

    // A game that never updates its effects.
    let mut now = rig.now();
    for key in 0..1100 {
        now += ms(17);
        rig.service.receive(now);
        rig.service.send_to_client(client, &EffectFired { source, key, effect: TRACER }).unwrap();
        rig.service.flush(now);
        rig.clients[1].receive(now);
        while rig.clients[1].poll(&mut rig.screens[1]).is_some() {}
        rig.clients[1].flush(now);
        while rig.service.poll(&mut rig.server).is_some() {}
    }
    assert!((70..=77).contains(&rig.screens[1].effects.stats().dropped));
}
