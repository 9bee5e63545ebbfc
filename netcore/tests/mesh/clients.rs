//! What gateways do for their clients.

use netcore::State;
use netcore::mesh::MeshEvent;
use netcore::replication::{ClientEvent, OwnerLeaves, Replicated, Viewpoint};
use netcore_test_support::{distance, distant, ms, perfect, secs};

use crate::game::{self, CAR, DRONE, Hat, Honk, PLAYER, Paint, Poke, Tow, Walker, at};
use crate::rig::Rig;

#[test]
fn a_late_joiner_is_served_from_the_gateways_copy_within_its_interest() {
    let mut rig = Rig::new(game::config([2, 2]), 4);
    let cars: Vec<_> = (0..40)
        .map(|index| rig.spawn(index % 4, CAR, at(5.0 * index as f32, 100.0), [0.0; 2]))
        .collect();
    rig.hosts[3]
        .worker
        .world_mut()
        .set(cars[19], &Tow { target: Some(cars[20]), note: String::new() })
        .unwrap();
    rig.run(secs(1));
    let sent = |rig: &Rig| rig.hosts.iter().map(|host| host.worker.stats().sent_bytes).sum::<u64>();
    let before = sent(&rig);
    let viewer = rig.add_client(0, None, distant());
    assert_eq!((rig.players[viewer].screen.view.entity_count(), sent(&rig)), (40, before));
    assert_eq!(
        rig.players[viewer].screen.view.get::<Tow>(cars[19]).unwrap().target,
        Some(cars[20])
    );

    // Each worker counts its ids' own indices from 0.
    let indices = cars.iter().filter_map(|&car| rig.players[viewer].screen.view.index(car));
    assert_eq!(indices.collect::<std::collections::BTreeSet<_>>().len(), 40);

    let client = rig.client_id(viewer);
    rig.gates[0]
        .gateway
        .world_mut()
        .set_viewpoints(client, &[Viewpoint::new([100.0, 0.0, 100.0], 11.0)])
        .unwrap();
    rig.run(secs(1));
    let view = &rig.players[viewer].screen.view;
    assert_eq!(
        cars.iter().filter(|&&car| view.is_spawned(car)).collect::<Vec<_>>(),
        cars[18..=22].iter().collect::<Vec<_>>()
    );
}

#[test]
fn clients_of_two_gateways_see_each_other() {
    let mut rig = Rig::halves();
    rig.add_gateway();
    let players = [0, 1].map(|gate| rig.add_client(gate, Some([90, 50]), distant()));
    assert_ne!(rig.client_id(0), rig.client_id(1));
    rig.players[1].stick.push = [20, 0];
    rig.run(secs(1));
    rig.players[1].stick.push = [0, 0];
    rig.run(secs(1));
    let entities = players.map(|player| rig.players[player].screen.own.controlled().unwrap());
    assert_eq!(entities.map(|entity| rig.authority(entity)), [Some(0), Some(1)]);
    let view = &rig.players[0].screen.view;
    assert_eq!(
        (view.owner(entities[1]), view.is_local_player(entities[0])),
        (Some(rig.client_id(1)), true)
    );
    assert!(distance(view.pose(entities[1]).unwrap().position, [110.0, 0.0, 50.0]) < 1.1);
    for host in &rig.hosts {
        assert_eq!(host.worker.clients().count(), 2);
        assert_eq!(
            host.worker.client(rig.client_id(1)).map(|client| client.gateway),
            rig.gates[1].gateway.id()
        );
    }
    assert_eq!(
        rig.hosts
            .iter()
            .flat_map(|host| &host.events)
            .filter(|event| matches!(event, MeshEvent::Greet(_)))
            .count(),
        2
    );
}

#[test]
fn calls_events_and_messages_pass_between_a_client_and_the_authority() {
    let mut rig = Rig::halves();
    let players = [(); 2].map(|()| rig.add_client(0, None, distant()));
    let (client, car) = (rig.client_id(players[0]), rig.spawn(1, CAR, at(150.0, 50.0), [0.0; 2]));
    rig.run(secs(1));
    let player = &mut rig.players[0];
    player.screen.view.call(&mut player.service, car, &Poke(7)).unwrap();
    rig.run(ms(300));
    let Some(MeshEvent::Call { client: caller, entity, payload }) = rig.hosts[1].events.last()
    else {
        panic!()
    };
    assert_eq!((*caller, *entity, payload.decode::<Poke>()), (Some(client), car, Ok(Poke(7))));

    let east = &mut rig.hosts[1].worker;
    east.send_to_client(client, &Honk(1)).unwrap();
    east.emit(car, &Honk(3)).unwrap();
    east.world_mut().despawn(car).unwrap();
    rig.run(ms(100));
    rig.hosts[0].worker.broadcast_to_clients(&Honk(2)).unwrap();
    rig.run(secs(1));
    assert_eq!([&rig.players[0].honks[..], &rig.players[1].honks], [&[1, 2][..], &[2]]);
    let [.., ClientEvent::Event(_, last_word), ClientEvent::Despawned { .. }] =
        &rig.players[1].events[..]
    else {
        panic!()
    };
    assert_eq!(last_word.decode::<Honk>(), Ok(Honk(3)));
}

#[test]
fn an_owners_proposals_are_the_authoritys_to_take_or_refuse() {
    let mut rig = Rig::halves();
    let owner = rig.add_client(0, None, distant());
    let (client, drone) = (rig.client_id(owner), rig.spawn(1, DRONE, at(150.0, 50.0), [0.0; 2]));
    rig.hosts[1].worker.world_mut().set_owner(drone, Some(client)).unwrap();
    rig.hosts[1].worker.world_mut().set(drone, &Hat(0)).unwrap();
    rig.run(secs(1));
    let player = &mut rig.players[owner];
    player.screen.view.propose(&mut player.service, drone, &Hat(4)).unwrap();
    player.screen.view.propose_pose(&mut player.service, drone, at(160.0, 50.0)).unwrap();
    rig.run(ms(300));

    let east = &mut rig.hosts[1];
    let writes = east.events.iter().filter_map(|event| {
        if let MeshEvent::OwnerWrite(write) = event { Some(write) } else { None }
    });
    let (poses, hats): (Vec<_>, Vec<_>) = writes.partition(|write| write.pose().is_some());
    assert_eq!(poses[0].pose().unwrap().position, [160.0, 0.0, 50.0]);
    assert_eq!(east.worker.world_mut().proposed(hats[0]), Some(Hat(4)));
    east.worker.refuse(hats[0]);
    rig.run(secs(1));
    assert!(rig.players[owner].events.contains(&ClientEvent::WriteRefused(drone, Some(Hat::ID))));
}

#[test]
fn control_that_another_worker_gives_ends_the_earlier() {
    let mut rig = Rig::halves();
    let player = rig.add_client(0, Some([20, 50]), distant());
    let (client, first) =
        (rig.client_id(player), rig.players[player].screen.own.controlled().unwrap());
    rig.run(ms(500));
    let (prediction, world) = rig.hosts[1].worker.prediction_mut();
    let second = world.spawn(PLAYER).unwrap();
    world.set(second, &Walker { place: [180.0, 50.0], ..Walker::default() }).unwrap();
    world.set_owner(second, Some(client)).unwrap();
    prediction.set_control(world, client, Some(second)).unwrap();
    rig.run(secs(1));
    rig.players[player].stick.jump = true;
    rig.run(secs(1));
    assert_eq!(rig.players[player].screen.own.controlled(), Some(second));
    assert_eq!([&rig.hosts[0].garage.jumps[..], &rig.hosts[1].garage.jumps], [&[][..], &[second]]);
    assert!(rig.hosts[0].worker.identity(first).unwrap().is_server_driven);
}

#[test]
fn a_client_that_leaves_or_whose_gateway_dies_loses_its_entities() {
    let mut rig = Rig::halves();
    rig.add_gateway();
    let [leaver, stranded] = [0, 1].map(|gate| rig.add_client(gate, Some([150, 50]), perfect()));
    let (client, drone) = (rig.client_id(leaver), rig.spawn(0, DRONE, at(20.0, 50.0), [0.0; 2]));
    rig.hosts[0].worker.world_mut().set_owner(drone, Some(client)).unwrap();
    let [first, second] =
        [leaver, stranded].map(|player| rig.players[player].screen.own.controlled().unwrap());
    rig.players[leaver].service.stop("bye");
    rig.run(ms(500));
    assert_eq!(rig.players[leaver].service.state(), State::Stopped);
    let released = MeshEvent::OwnerLeft { entity: drone, client, outcome: OwnerLeaves::Release };
    assert!(rig.hosts[0].events.ends_with(&[released, MeshEvent::ClientLeft(client)]));
    assert_eq!((rig.authority(first), rig.authority(second)), (None, Some(1)));

    rig.gates[1].is_running = false;
    let took = rig.until(secs(20), |rig| !rig.gates[0].gateway.world().is_spawned(second));
    assert!((secs(10)..secs(14)).contains(&took), "{took:?}");
}

#[test]
fn a_gateways_own_entity_is_for_its_clients_alone() {
    let mut rig = Rig::halves();
    let viewer = rig.add_client(0, None, perfect());
    let car = rig.spawn(0, CAR, at(20.0, 50.0), [0.0; 2]);
    let world = rig.gates[0].gateway.world_mut();
    let sign = world.spawn(CAR).unwrap();
    world.set(sign, &Paint(1)).unwrap();
    rig.run(secs(1));
    assert!(rig.gates[0].gateway.world_mut().set(car, &Paint(2)).is_err());
    assert_eq!(
        [sign, car].map(|entity| rig.players[viewer].screen.view.get(entity)),
        [Some(Paint(1)), None]
    );
    assert_eq!(
        (
            rig.players[viewer].screen.view.entity_count(),
            rig.hosts[0].worker.world().entity_count()
        ),
        (2, 1)
    );
}

#[test]
fn a_gateway_has_only_the_regions_that_it_watches_and_what_clients_own() {
    let mut rig = Rig::new(game::config([4, 1]), 2);
    let player = rig.add_client(0, Some([190, 50]), perfect());
    let own = rig.players[player].screen.own.controlled().unwrap();
    let [near, far, bus] = [20.0, 130.0, 180.0].map(|x| rig.spawn(0, CAR, at(x, 50.0), [0.0; 2]));
    let rider = rig.spawn(0, DRONE, at(0.0, 0.0), [0.0; 2]);
    let (client, world) = (rig.client_id(player), rig.hosts[0].worker.world_mut());
    world.set_parent(rider, Some(bus)).unwrap();
    world.set_owner(rider, Some(client)).unwrap();
    let mut shown_when_watching = |region: u32| {
        rig.gates[0].gateway.watch(|each| each.id.get() == region);
        rig.run(secs(1));
        [own, near, far, bus].map(|entity| rig.players[player].screen.view.is_spawned(entity))
    };
    assert_eq!(shown_when_watching(0), [true, true, false, true]);
    assert_eq!(shown_when_watching(2), [true, false, true, true]);

    // In and out of the watched region, over a border within one worker and one between two.
    rig.gates[0].events.clear();
    rig.hosts[0].garage.courses.get_mut(&near).unwrap().velocity_m_s = [50.0, 0.0];
    rig.run(secs(8));
    let comes_and_goes = |event: &&MeshEvent| !matches!(event, MeshEvent::ContainerChanged { .. });
    let events: Vec<_> = rig.gates[0].events.iter().filter(comes_and_goes).collect();
    assert_eq!(events, [&MeshEvent::Appeared(near), &MeshEvent::Vanished(near)].repeat(2));
}
