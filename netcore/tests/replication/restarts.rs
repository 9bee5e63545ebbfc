//! Either side stops, and starts again.

use netcore::replication::ClientEvent;
use netcore::time::TickRate;
use netcore::transport::MemoryNetwork;
use netcore::{ServerConfig, State, Tick};

use crate::game::*;
use crate::rig::*;

fn reconnect(rig: &mut Rig) {
    rig.clients[0].log.clear();
    rig.clients[0].service.start_client(rig.network.client(), Default::default()).unwrap();
    rig.run_until(|rig| rig.clients[0].count(&ClientEvent::Complete) == 1);
}

#[test]
fn a_client_keeps_its_picture_while_it_is_away_and_starts_afresh_when_it_is_back() {
    let mut rig = Rig::playing([distant()]);
    let [stays, goes] = [1.0, 2.0].map(|x| spawn_at(&mut rig.server, CAR, x));
    rig.settle();
    rig.clients[0].service.stop("");
    rig.server.despawn(goes).unwrap();
    rig.server.set(stays, &Health(5)).unwrap();
    rig.run(secs(2));
    assert!(rig.clients[0].is_spawned(stays));
    reconnect(&mut rig);
    assert_eq!(
        (rig.clients[0].shown(), rig.clients[0].get(stays)),
        ([stays].into(), Some(Health(5)))
    );
}

#[test]
fn entities_outlive_a_restart_of_the_server_even_at_another_tick_rate() {
    for is_abrupt in [false, true] {
        let mut rig = Rig::playing([distant()]);
        let ([client], [car, own]) =
            (rig.ids(), [7.0, 0.0].map(|x| spawn_at(&mut rig.server, CAR, x)));
        rig.server.set_owner(own, Some(client)).unwrap();
        rig.settle();
        if is_abrupt {
            rig.server.service.abort()
        } else {
            rig.server.service.stop("")
        }
        rig.run_until(|rig| {
            [rig.server.service.state(), rig.clients[0].service.state()] == [State::Stopped; 2]
        });
        assert_eq!(rig.server.stats(client), None);

        rig.network = MemoryNetwork::new();
        let config = with(|config: &mut ServerConfig| {
            (config.tick_rate, config.first_tick) =
                (TickRate::new(60).unwrap(), Tick::new(3 << 30));
        });
        rig.server.service.start_server(rig.network.server(), config).unwrap();
        reconnect(&mut rig);
        rig.server.set_pose(car, at(9.0)).unwrap();
        rig.settle();
        assert_eq!(
            (rig.clients[0].shown(), rig.clients[0].stats().unusable_packets),
            ([car].into(), 0)
        );
        assert!(distance(rig.clients[0].pose(car).unwrap().position, at(9.0).position) < 0.1);
    }
}

#[test]
fn a_client_takes_nothing_of_one_server_to_another_that_uses_the_same_ids() {
    let [mut first, mut second] = [1, 2].map(|health| {
        let mut rig = Rig::playing([]);
        let car = spawn_at(&mut rig.server, CAR, 0.0);
        rig.server.set(car, &Health(health)).unwrap();
        rig
    });
    first = first.joined([distant()]);
    first.clients[0].service.abort();
    (second.now, second.clients) = (first.now, first.clients);
    reconnect(&mut second);
    let car = first.server.entities().next().unwrap();
    assert_eq!(second.clients[0].get(car), Some(Health(2)));
}
