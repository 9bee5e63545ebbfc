//! Joining, draining, balancing, and who is let in.

use netcore::connection::{Ticket, TicketKey};
use netcore::mesh::{MeshError, MeshEvent, MeshKey, NodeId, NodeState, Worker};
use netcore::replication::ReplicationError;
use netcore::transport::MemoryNetwork;
use netcore::{ClientConfig, DisconnectReason, NetworkService, State};
use netcore_test_support::{distant, ms, secs, with};

use crate::game::{self, CAR, at};
use crate::rig::Rig;

fn shares(rig: &Rig) -> Vec<usize> {
    rig.hosts.iter().map(|host| host.worker.own_entities().count()).collect()
}

#[test]
fn each_region_is_populated_once_and_only_when_enough_workers_are_there() {
    let mut config = game::config([3, 2]);
    (config.min_workers, config.balance_interval) = (2, Some(secs(1)));
    let mut rig = Rig::empty(config, 1);
    let first = rig.add_worker();
    assert!(matches!(
        rig.hosts[first].worker.world_mut().spawn(CAR),
        Err(ReplicationError::Invalid(_))
    ));
    rig.run(secs(2));
    assert_eq!(
        (rig.hosts[first].worker.state(), &rig.hosts[first].events[..]),
        (NodeState::Active, &[][..])
    );
    for _ in 0..2 {
        rig.add_worker();
        rig.run(secs(3));
    }
    rig.crash(first);
    rig.run(secs(5));
    let populated =
        rig.hosts.iter().flat_map(|host| &host.events).filter_map(|event| match event {
            MeshEvent::Populate(region) => Some(region.get()),
            _ => None,
        });
    assert_eq!(populated.collect::<Vec<_>>(), [0, 1, 2, 3, 4, 5]);
}

#[test]
fn workers_join_and_drain_unseen_while_a_player_plays() {
    let mut config = game::config([4, 2]);
    config.balance_interval = Some(secs(2));
    let mut rig = Rig::new(config, 1);
    for index in 0..80 {
        rig.spawn(
            0,
            CAR,
            at(25.0 + 50.0 * (index % 4) as f32, 50.0 + 100.0 * (index / 40) as f32),
            [0.0; 2],
        );
    }
    let player = rig.add_client(0, Some([20, 20]), distant());
    rig.players[player].stick.push = [3, 1];
    rig.run(secs(3));
    let corrections = rig.players[player].screen.own.stats().corrections;

    rig.add_worker();
    rig.run(secs(5));
    assert!(shares(&rig).iter().all(|share| (40..=41).contains(share)), "{:?}", shares(&rig));
    rig.hosts[0].worker.drain();
    rig.until(secs(4), |rig| rig.hosts[0].worker.state() == NodeState::Left);
    rig.run(secs(2));
    assert_eq!((shares(&rig), rig.hosts[1].worker.stats().recovered), (vec![0, 81], 0));
    assert_eq!(
        (rig.players[player].despawns(), rig.players[player].screen.own.stats().corrections),
        (0, corrections)
    );
    assert_eq!(
        rig.hosts[0]
            .events
            .iter()
            .filter(|event| matches!(event, MeshEvent::RegionLost(_)))
            .count(),
        8
    );
}

#[test]
fn regions_move_from_a_worker_that_says_it_is_busy_and_then_rest() {
    let mut config = game::config([8, 1]);
    config.balance_interval = Some(secs(2));
    let mut rig = Rig::new(config, 2);
    let cars: Vec<_> = (0..8)
        .map(|index| rig.spawn(index / 4, CAR, at(12.0 + 25.0 * index as f32, 0.0), [0.0; 2]))
        .collect();
    let settle = |rig: &mut Rig| {
        for _ in 0..100 {
            // The first four cars cost five times as much.
            for host in &mut rig.hosts {
                let cost = |(index, &car)| {
                    f32::from(host.worker.is_authority(car)) * if index < 4 { 5.0 } else { 1.0 }
                };
                let load = cars.iter().enumerate().map(cost).sum();
                host.worker.set_load(load).unwrap();
            }
            rig.run(ms(100));
        }
        (shares(rig), rig.hosts[0].worker.stats().handovers_sent)
    };
    let settled = settle(&mut rig);
    assert!(settled.0[0] < 4, "{settled:?}");
    assert_eq!(settle(&mut rig), settled);
}

#[test]
fn a_node_with_other_settings_gives_up_and_says_why() {
    let mut rig = Rig::halves();
    rig.config.ghost_margin_m += 1.0;
    let odd = rig.add_worker();
    rig.run(secs(1));
    assert_eq!(
        rig.hosts[odd].worker.state(),
        NodeState::Failed(MeshError::Mismatch(NodeId::new(1)))
    );

    rig.config.handover_margin_m = 1000.0;
    let refused =
        Worker::new(rig.config.clone(), rig.wiring.setup(9), MemoryNetwork::new().server(), "9");
    assert!(matches!(refused, Err(MeshError::Invalid(_))));
}

#[test]
fn a_node_with_another_secret_or_protocol_does_not_join() {
    let mut rig = Rig::halves();
    rig.config.protocol.set_version(2);
    let newer = rig.add_worker();
    (rig.config.protocol, rig.config.key) = (game::protocol(), MeshKey::from_bytes([1; 32]));
    let outsider = rig.add_gateway();
    rig.run(secs(1));
    let states = [rig.hosts[newer].worker.state(), rig.gates[outsider].gateway.state()];
    assert!(
        states.iter().all(|state| matches!(state, NodeState::Failed(MeshError::Mismatch(_)))),
        "{states:?}"
    );
}

#[test]
fn a_worker_drains_though_its_game_goes_on_spawning() {
    let (mut rig, mut spawned) = (Rig::halves(), 0);
    rig.hosts[0].worker.drain();
    for _ in 0..600 {
        rig.frame_with(|index, host, _| {
            if index == 0 {
                host.garage.spawn(&mut host.worker, CAR, at(20.0, 20.0), [0.0; 2]);
                spawned += 1;
            }
        });
    }
    assert_eq!((rig.hosts[0].worker.state(), shares(&rig)), (NodeState::Left, vec![0, spawned]));
}

#[test]
fn a_client_cannot_pose_as_a_worker() {
    let mut rig = Rig::halves();
    let forged = Ticket::new(2, u64::MAX).with_user_data(1u32.to_le_bytes());
    let keys =
        [TicketKey::new(u32::from_be_bytes(*b"mesh"), [1; 32]), TicketKey::new(1, game::SECRET)];
    for ticket in
        keys.map(|key| forged.seal(&key, rig.wiring.seed())).into_iter().chain([Vec::new()])
    {
        let mut service = NetworkService::<()>::new(game::protocol(), rig.wiring.seed());
        let config = with(|config: &mut ClientConfig| config.ticket = ticket);
        service.start_client(rig.wiring.network(0).client(), config).unwrap();
        while service.state() != State::Stopped {
            rig.frame();
            service.receive(rig.now);
            while service.poll(&mut ()).is_some() {}
            service.flush(rig.now);
        }
        let reason = service.disconnect_reason().unwrap();
        assert!(
            matches!(reason, DisconnectReason::Rejected(_))
                && reason.to_string().contains("ticket"),
            "{reason}"
        );
    }
    assert_eq!(rig.hosts[0].worker.stats().lost_links, 0);
}
