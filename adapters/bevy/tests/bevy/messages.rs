use bevy_ecs::prelude::*;
use netcore::{DisconnectReason, Party, State};
use netcore_bevy::*;

use crate::rig::*;

fn chats(app: &bevy_app::App) -> Vec<(Party, Option<Entity>, &str)> {
    log::<Received<Chat>>(app)
        .iter()
        .map(|chat| (chat.sender, chat.entity, &*chat.message.0))
        .collect()
}

#[test]
fn messages_events_and_calls_arrive_once_with_their_sender_and_entity() {
    let mut rig = Rig::new(false, |_| {});
    let original = rig.spawn(Replicate(BOX));
    rig.run(secs(1));
    let (replica, &id) =
        (rig.replica(0, original).id(), rig.replica(0, original).get::<NetId>().unwrap());
    net(&mut rig.clients[0]).network().send_to_server(&Chat("up".into())).unwrap();
    net(&mut rig.server).network().broadcast_to_clients(&Chat("down".into())).unwrap();
    rig.run(secs(1));
    net(&mut rig.clients[0]).call(id, &Chat("call".into())).unwrap();
    net(&mut rig.server).emit(id, &Chat("event".into())).unwrap();
    rig.run(secs(1));

    let (client, server) = (rig.id(0).into(), Party::Server);
    assert_eq!(chats(&rig.server), [(client, None, "up"), (client, Some(original), "call")]);
    assert_eq!(chats(&rig.clients[0]), [(server, None, "down"), (server, Some(replica), "event")]);
}

#[test]
fn the_connection_shows_in_messages_and_state_and_its_end_despawns_the_replicas() {
    let mut rig = Rig::new(false, |_| {});
    let client = rig.id(0);
    rig.spawn(Replicate(BOX));
    rig.run(secs(1));
    let conditions = |app: &mut bevy_app::App| {
        let world = app.world_mut();
        [
            world.run_system_cached(is_serving).unwrap(),
            world.run_system_cached(is_connected).unwrap(),
        ]
    };
    assert_eq!(
        [conditions(&mut rig.server), conditions(&mut rig.clients[0])],
        [[true, false], [false, true]]
    );
    assert!(log(&rig.server).contains(&Connection::ClientConnected(client)));
    assert!(log(&rig.clients[0]).contains(&Connection::Connected(client)));
    assert_eq!(find::<With<Replica>>(&mut rig.clients[0]).len(), 1);

    net(&mut rig.server).network().kick(client, "enough").unwrap();
    rig.run(secs(3));
    assert!(
        log(&rig.clients[0])
            .contains(&Connection::Disconnected(DisconnectReason::Kicked("enough".into())))
    );
    assert_eq!(rig.clients[0].world().resource::<ConnectionState>().state, State::Stopped);
    assert_eq!(conditions(&mut rig.clients[0]), [false, false]);
    assert_eq!(find::<With<Replica>>(&mut rig.clients[0]), []);
}

#[test]
fn a_suspension_shows_in_messages_and_keeps_the_replicas() {
    let mut rig = Rig::new(false, |_| {});
    let (client, original) = (rig.id(0), rig.spawn((Replicate(BOX), Health(1))));
    rig.run(secs(1));
    let replica = rig.replica(0, original).id();
    let nowhere = netcore::transport::MemoryNetwork::new().client();
    net(&mut rig.clients[0]).network().resume_over(nowhere).unwrap();
    rig.original(original).insert(Health(2));
    rig.run(secs(12));
    net(&mut rig.clients[0]).network().resume_over(rig.network.client()).unwrap();
    rig.run(secs(2));

    use Connection::*;
    let heard = [ClientSuspended(client), ClientResumed(client), ClientMoved(client)];
    assert!(log(&rig.server).ends_with(&heard));
    assert!(log(&rig.clients[0]).ends_with(&[Connected(client), Suspended, Resumed]));
    let now = rig.replica(0, original);
    assert_eq!((now.id(), now.get()), (replica, Some(&Health(2))));
}

#[test]
#[should_panic = "have the same id"]
fn two_components_with_one_id_are_refused_by_name() {
    #[derive(Component, netcore::replication::Replicated, PartialEq)]
    #[replicated(id = 1)]
    struct Rival(bool);
    Rig::new(false, |app| _ = app.replicate::<Rival>());
}
