//! Spawning, prefabs, placed objects, owners and parents.

use netcore::replication::{
    ClientEvent, EntityId, Factories, OwnerLeaves, Pose, Replicated, ReplicationError, Role,
    RoomId, ServerEvent,
};
use netcore::{ClientId, Instant, NetworkService, Seed};

use crate::game::*;
use crate::rig::*;

#[test]
fn each_change_in_an_entitys_life_is_reported_once_and_at_its_tick() {
    let mut rig = Rig::playing([distant().with_duplication(0.5)]);
    let (client, parent) = (rig.clients[0].id(), spawn_at(&mut rig.server, CAR, 0.0));
    rig.settle();
    rig.clients[0].log.clear();
    let entity = spawn_at(&mut rig.server, CAR, 0.0);
    rig.server.set(entity, &Paint(1)).unwrap();
    let mut expect = |change: &dyn Fn(&mut Server) -> Result<(), ReplicationError>, expected| {
        change(&mut rig.server).unwrap();
        let tick = rig.tick();
        rig.settle();
        let log = std::mem::take(&mut rig.clients[0].log);
        assert_eq!(
            Vec::from_iter(log.into_iter().map(|(time, event)| (time.floor(), event))),
            [(tick, expected)]
        );
    };
    expect(&|_| Ok(()), ClientEvent::Spawned { entity, prefab: CAR, placement: None });
    expect(&|s| s.set(entity, &Health(1)), ClientEvent::ComponentAdded(entity, Health::ID));
    expect(&|s| s.set(entity, &Health(2)), ClientEvent::ComponentChanged(entity, Health::ID));
    expect(
        &|s| s.remove(entity, Health::ID).map(drop),
        ClientEvent::ComponentRemoved(entity, Health::ID),
    );
    expect(&|s| s.set_owner(entity, Some(client)), ClientEvent::OwnerChanged(entity, Some(client)));
    expect(&|s| s.set_owner(entity, None), ClientEvent::OwnerChanged(entity, None));
    expect(&|s| s.set_parent(entity, Some(parent)), ClientEvent::ParentChanged(entity));
    expect(&|s| s.set_parent(entity, None), ClientEvent::ParentChanged(entity));
    expect(&|s| s.despawn(entity), ClientEvent::Despawned { entity, placement: None });
}

#[test]
fn the_server_the_owner_and_others_each_build_their_own_object() {
    let mut factories = Factories::<u32, &str>::new();
    for (role, object) in [(Role::Server, "capsule"), (Role::Owner, "arms"), (Role::Remote, "body")]
    {
        factories.add(CAR, role, move |built, _| {
            *built += 1;
            object
        });
    }
    let mut rig = Rig::playing([distant(), distant()]);
    let (car, mut built) = (spawn_at(&mut rig.server, CAR, 0.0), 0);
    rig.server.set_player(car, rig.clients[0].id()).unwrap();
    rig.settle();
    let objects = Vec::from_iter(rig.clients.iter().map(|client| match client.log[..] {
        [(_, ClientEvent::Spawned { entity, prefab, .. })] => {
            factories.build(&mut built, prefab, client.role(entity), entity)
        }
        _ => None,
    }));
    assert_eq!(objects, [Some("arms"), Some("body")]);
    assert_eq!(factories.build(&mut built, CAR, Role::Server, car), Some("capsule"));
    assert_eq!((factories.build(&mut built, DRONE, Role::Server, car), built), (None, 3));
}

#[test]
fn a_placed_object_binds_by_its_number_and_is_free_before_it_binds_again() {
    let (mut rig, room) = (Rig::playing([distant()]), RoomId::default());
    let spare = rig.server.spawn(CAR).unwrap();
    let door = rig.server.bind(CAR, room, u64::MAX).unwrap();
    rig.server.despawn(spare).unwrap();
    assert!(rig.server.bind(CAR, room, u64::MAX).is_err());
    assert!(rig.server.set_room(door, RoomId::new(1)).is_err());
    rig.run(secs(3));
    assert_eq!(
        [rig.server.placed(room, u64::MAX), rig.clients[0].placed(u64::MAX)],
        [Some(door); 2]
    );

    rig.server.despawn(door).unwrap();
    let (heir, placement) = (rig.server.bind(CAR, room, u64::MAX).unwrap(), Some(u64::MAX));
    assert!(handle(heir) < handle(door));
    rig.settle();
    let expected = [
        ClientEvent::Spawned { entity: door, prefab: CAR, placement },
        ClientEvent::Despawned { entity: door, placement },
        ClientEvent::Spawned { entity: heir, prefab: CAR, placement },
    ];
    assert_eq!(rig.clients[0].take_events(), expected);
    assert_eq!((rig.clients[0].placed(u64::MAX), rig.clients[0].placed(0)), (Some(heir), None));
}

#[test]
fn each_client_knows_what_it_is_to_an_entity() {
    let mut rig = Rig::playing([distant(), distant()]);
    let [owner, _] = rig.ids();
    let [player, ball] = [CAR, BALL].map(|prefab| spawn_at(&mut rig.server, prefab, 0.0));
    rig.server.set_player(player, owner).unwrap();
    rig.server.set_owner(ball, Some(owner)).unwrap();
    let nobody = ClientId::new(999);
    assert_eq!(rig.server.set_owner(ball, Some(nobody)), Err(ReplicationError::NoClient(nobody)));
    rig.settle();
    let standing = |client: &Client, entity: EntityId| {
        assert_eq!(client.owner(entity), Some(owner));
        let [pose, paint, health] = [None, Some(Paint::ID), Some(Health::ID)]
            .map(|part| client.has_authority(entity, part));
        [client.is_owner(entity), client.is_local_player(entity), pose, paint, health]
    };
    assert_eq!(standing(&rig.clients[0], player), [true, true, false, true, false]);
    assert_eq!(standing(&rig.clients[0], ball), [true, false, true, true, false]);
    assert_eq!([player, ball].map(|entity| standing(&rig.clients[1], entity)), [[false; 5]; 2]);
}

#[test]
fn when_an_owner_leaves_its_prefabs_rule_applies_and_its_last_write_is_refused() {
    let mut rig = Rig::playing([perfect(), awful()]);
    let [client, _] = rig.ids();
    let [car, ball] = [CAR, BALL].map(|prefab| spawn_at(&mut rig.server, prefab, 0.0));
    [car, ball].into_iter().for_each(|entity| rig.server.set_owner(entity, Some(client)).unwrap());
    rig.settle();
    let Client { world, service, .. } = &mut rig.clients[0];
    world.propose(service, ball, &Paint(1)).unwrap();
    service.flush(rig.now);
    service.abort();
    rig.run(secs(3));
    let left = |entity, outcome| ServerEvent::OwnerLeft { entity, client, outcome };
    assert_eq!(rig.server.log, [left(car, OwnerLeaves::Despawn), left(ball, OwnerLeaves::Release)]);
    assert_eq!((rig.clients[1].shown(), rig.clients[1].owner(ball)), ([ball].into(), None));
}

#[test]
fn a_child_moves_with_its_ancestors_and_ends_with_them() {
    let mut rig = Rig::playing([distant()]);
    let [ship, turret, gun] =
        [CAR, DRONE, CAR].map(|prefab| spawn_at(&mut rig.server, prefab, 2.0));
    rig.server.set_parent(gun, Some(turret)).unwrap();
    rig.server.set_parent(turret, Some(ship)).unwrap();
    rig.server.set_pose(ship, Pose::with_yaw([100.0, 0.0, 0.0], 90.0)).unwrap();
    rig.settle();
    let client = &rig.clients[0];
    assert!(distance(client.pose(gun).unwrap().position, [100.0, 0.0, -4.0]) < 0.2);
    assert!(distance(client.local_pose(gun).unwrap().position, [2.0, 0.0, 0.0]) < 0.1);
    assert!(
        client.poses().count() == 3
            && client.poses().all(|(id, pose)| client.pose(id) == Some(pose))
    );
    assert_eq!(Vec::from_iter(rig.server.children(ship)), [turret]);
    assert!(rig.server.set_parent(ship, Some(gun)).is_err());
    assert!(rig.server.set_room(gun, RoomId::new(1)).is_err());

    rig.server.despawn(ship).unwrap();
    rig.settle();
    assert_eq!(rig.server.entity_count() + rig.clients[0].entity_count(), 0);
}

#[test]
fn a_hosts_own_player_is_a_client_like_any_other() {
    use netcore::replication::{ReplicationClient, ReplicationServer};
    type Game = (ReplicationServer, ReplicationClient);
    let server = ReplicationServer::new(&registry(), Default::default()).unwrap();
    let mut game = (server, ReplicationClient::new(&registry(), Default::default()).unwrap());
    let mut host = NetworkService::<Game>::new(protocol(), Seed::insecure(9));
    host.add_module(game.0.module(|game: &mut Game| &mut game.0)).unwrap();
    host.add_module(game.1.module(|game: &mut Game| &mut game.1)).unwrap();
    let network = netcore::transport::MemoryNetwork::new();
    host.start_host(network.server(), Default::default(), Default::default()).unwrap();
    let mut guest = Client::new(&registry(), Default::default(), 1);
    guest.service.start_client(network.client(), Default::default()).unwrap();

    let car = spawn_at(&mut game.0, CAR, 0.0);
    game.0.set(car, &Hand { count: 1, cards: "ace".into(), rumour: String::new() }).unwrap();
    let mut calls = Vec::new();
    for frame in 0..200 {
        let now = Instant::from(ms(10 * frame));
        host.receive(now);
        while host.poll(&mut game).is_some() {}
        calls.extend(game.0.poll(&mut host));
        match frame {
            50 => game.0.set_player(car, host.client_id().unwrap()).unwrap(),
            100 => game.1.call(&mut host, car, &Open(1)).unwrap(),
            _ => {}
        }
        while host.next_tick().is_some() {
            game.0.send(&mut host);
        }
        game.1.update(&host);
        host.flush(now);
        guest.frame(now);
    }
    assert!(game.1.is_local_player(car) && guest.owner(car) == host.client_id());
    assert_eq!([&game.1, &guest].map(|client| client.get::<Hand>(car).unwrap().cards), ["ace", ""]);
    assert!(
        matches!(calls[..], [ServerEvent::Call { client, .. }] if Some(client) == host.client_id())
    );
}

#[test]
fn the_components_behind_owners_and_parents_cannot_be_changed_by_id() {
    use netcore::replication::{ComponentId, Value};

    let mut rig = Rig::serving(|_| {});
    let (parent, child) = (rig.server.spawn(CAR).unwrap(), rig.server.spawn(CAR).unwrap());
    rig.server.set_parent(child, Some(parent)).unwrap();
    let parents = ComponentId::library(1);
    assert!(matches!(rig.server.remove(child, parents), Err(ReplicationError::Invalid(_))));
    let set = rig.server.set_values(parent, parents, &[Value::Entity(Some(child))]);
    assert!(matches!(set, Err(ReplicationError::Invalid(_))));
    assert_eq!((rig.server.parent(child), rig.server.parent(parent)), (Some(parent), None));
}
