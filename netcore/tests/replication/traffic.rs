//! What is, and is not, in the bytes that a client gets.

use netcore::replication::Viewpoint;

use crate::game::*;
use crate::raw::Bare;
use crate::rig::*;

/// Whether the text is in any message, from any bit.
fn overheard(client: &Bare, text: &str) -> bool {
    client.heard.iter().any(|(_, body)| {
        (0..8).any(|shift| {
            let next = body.iter().skip(1).chain([&0]);
            let shifted = body
                .iter()
                .zip(next)
                .map(|(&low, &high)| (u16::from_le_bytes([low, high]) >> shift) as u8);
            Vec::from_iter(shifted).windows(text.len()).any(|window| window == text.as_bytes())
        })
    })
}

#[test]
fn a_field_never_goes_to_a_client_outside_its_audience() {
    let mut rig = Rig::playing([]);
    let mut clients = [(); 2].map(|()| Bare::joining(&mut rig));
    let car = spawn_at(&mut rig.server, CAR, 0.0);
    let mut secrets = Vec::new();
    for round in 0..12 {
        // Short texts go in records that clients share, and the longest in large ones.
        let (owner, padding) = (round / 3 % 2, " ".repeat([0, 0, 900][round % 3]));
        let [cards, rumour] = ["ace", "lie"].map(|word| format!("{word}{round:x}"));
        let hand =
            Hand { count: 1, cards: cards.clone() + &padding, rumour: rumour.clone() + &padding };
        rig.server.set_owner(car, clients[owner].service.client_id()).unwrap();
        rig.server.set(car, &hand).unwrap();
        rig.server.set(car, &Story(padding)).unwrap();
        rig.watch(ms(200), |rig| clients.iter_mut().for_each(|client| client.frame(rig.now)));
        secrets.extend([(cards, owner), (rumour, 1 - owner)]);
    }
    for (text, reader) in secrets {
        assert!(
            overheard(&clients[reader], &text) && !overheard(&clients[1 - reader], &text),
            "{text}"
        );
    }
}

#[test]
fn jobs_on_several_threads_give_the_same_bytes_as_one() {
    let play = |jobs: usize, runs: usize| {
        let mut rig = Rig::serving(|config| config.max_bytes_per_tick = 2000);
        let mut clients = [(); 7].map(|()| Bare::joining(&mut rig));
        let cars = [0.0; 500].map(|x| spawn_at(&mut rig.server, CAR, x));
        for (radius_m, client) in [100.0, 400.0, 900.0].into_iter().zip(&clients) {
            let id = client.service.client_id().unwrap();
            rig.server.set_viewpoints(id, &[Viewpoint::new([0.0; 3], radius_m)]).unwrap();
        }
        for _ in 0..300 {
            rig.step_raw(|server, tick| {
                for (number, &car) in cars.iter().enumerate() {
                    server.set_pose(car, circling(number, tick.get())).unwrap();
                    server.set(car, &Health((tick.get() + number as u32) / 30)).unwrap();
                }
                server.world.send_in_jobs(&mut server.service, jobs, |jobs| {
                    std::thread::scope(|scope| {
                        jobs.take(runs).for_each(|job| drop(scope.spawn(|| job.run())))
                    });
                });
            });
            clients.iter_mut().for_each(|client| client.frame(rig.now));
        }
        clients.map(|client| client.heard)
    };
    let alone = play(1, 0);
    assert!(
        alone.iter().all(|heard| heard.iter().map(|(_, body)| body.len()).sum::<usize>() > 500)
    );
    for (jobs, runs) in [(3, 3), (100, 100), (4, 2), (0, 1)] {
        assert!(play(jobs, runs) == alone, "{jobs} jobs");
    }
}

#[test]
fn every_tick_sends_a_packet_and_a_second_send_sends_nothing() {
    let mut rig = Rig::playing([]);
    let mut client = Bare::joining(&mut rig);
    client.heard.clear();
    for _ in 0..100 {
        rig.step_with(|server, _| server.world.send(&mut server.service));
        client.frame(rig.now);
    }
    assert!(client.heard.len() == 20 && client.heard.iter().all(|(_, body)| body.len() == 2));
}
