//! Once warm, nothing allocates.

use netcore::transport::{LinkConditions, MemoryNetwork, Simulated};
use netcore::{Context, Instant, NetworkService, Party, Recipient, Seed, Side};
use netcore_test_support::allocations_during;

use crate::rig::*;

/// Counts messages, as the game's state.
type Service = NetworkService<u64>;

struct Game {
    now: Instant,
    /// The first is the host.
    services: Vec<Service>,
    heard: u64,
    blob: Vec<u8>,
}

impl Game {
    fn new(link: LinkConditions) -> Self {
        let network = MemoryNetwork::new();
        let mut services =
            Vec::from_iter((0..4).map(|seed| Service::new(protocol(), Seed::insecure(seed))));
        for (seed, service) in (0..).zip(&mut services) {
            let echo = |heard: &mut u64, blob: Blob<'_>, context: &mut Context<'_>| {
                *heard += 1;
                context.reply(&blob).unwrap();
            };
            service.register_fn::<Blob>(Side::Server, echo).unwrap();
            service.register_fn::<Blob>(Side::Client, |heard, _, _| *heard += 1).unwrap();
            match seed {
                0 => service.start_host(network.server(), Default::default(), Default::default()),
                _ => service
                    .start_client(Simulated::new(network.client(), link, seed), Default::default()),
            }
            .unwrap();
        }
        Self { now: Instant::ZERO, services, heard: 0, blob: pattern(0, 3000) }
    }

    /// Plays frames in which `load` messages of each kind are sent.
    fn play(&mut self, frames: u32, load: u32) {
        for _ in 0..frames {
            self.now += ms(25);
            for service in &mut self.services {
                service.receive(self.now);
                // Notes have no receiver, so they go through the pull interface.
                while service.poll(&mut self.heard).is_some() {
                    self.heard += 1;
                }
                while service.next_tick().is_some() {
                    for (channel, _) in ALL_MODES
                        .into_iter()
                        .flat_map(|mode| (0..load * 10).map(move |n| (mode, n)))
                    {
                        service.send_on(channel, Recipient::AllClients, &Note(1)).unwrap();
                    }
                    (0..load)
                        .for_each(|_| service.broadcast_to_clients(&Blob(&self.blob)).unwrap());
                }
                (0..load).for_each(|_| service.send_to_server(&Blob(&self.blob[..400])).unwrap());
                service.flush(self.now);
            }
        }
    }
}

#[test]
fn sending_receiving_and_dispatching_allocate_nothing_once_warm() {
    // Under loss, queues peak at random, so there the warm-up is the heavier load.
    for (link, warm_up_load) in
        [(perfect(), 1), (jittery().with_loss(0.05).with_duplication(0.05), 4)]
    {
        let mut game = Game::new(link);
        game.play(400, warm_up_load);
        game.play(100, 1);
        assert!(game.services[1].stats(Party::Server).unwrap().encrypted);

        let heard_before = game.heard;
        assert_eq!(allocations_during(|| game.play(2000, 1)), 0, "{link:?}");
        assert!(game.heard - heard_before > 160_000, "{}", game.heard - heard_before);
    }
}
