//! Dispatches small messages, and carries them over loopback UDP beside renet.

mod netcore_star;
mod renet_star;

use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use netcore::Side;

use netcore_star::{NetcoreStar, Place};
use renet_star::RenetStar;

/// Both libraries take their time from the caller, so a busy machine trips no timer in either.
const FRAME: Duration = Duration::from_millis(16);

/// What a client has heard.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Heard {
    messages: u64,
    id_sum: u64,
}

impl Heard {
    fn add(&mut self, id: u32, position: [f32; 3]) {
        black_box(position);
        self.messages += 1;
        self.id_sum += u64::from(id);
    }

    fn expected(clients: usize, messages_each: u32) -> Self {
        let (clients, each) = (clients as u64, u64::from(messages_each));
        Self { messages: clients * each, id_sum: clients * each * (each - 1) / 2 }
    }
}

/// A server and its clients in one thread, connected and encrypted.
trait Star {
    const NAME: &str;

    fn connect(clients: usize) -> Self;

    /// Sends each client messages of 16 bytes, has it read and acknowledge them, and reads the acks.
    fn frame(&mut self, messages_each: u32, reliable: bool) -> Heard;
}

fn carry<S: Star>(criterion: &mut Criterion, clients: usize, messages_each: u32, reliable: bool) {
    let delivery = if reliable { "reliable" } else { "unreliable" };
    let expected = Heard::expected(clients, messages_each);
    let mut star = S::connect(clients);
    let mut group = criterion.benchmark_group(format!("udp/{clients}x{messages_each}/{delivery}"));
    group.throughput(Throughput::Elements(expected.messages));
    group.bench_function(S::NAME, |bencher| {
        bencher.iter(|| assert_eq!(star.frame(messages_each, reliable), expected));
    });
}

fn loopback(criterion: &mut Criterion) {
    for (clients, messages_each) in [(1, 1000), (32, 20), (32, 1)] {
        for reliable in [false, true] {
            carry::<NetcoreStar>(criterion, clients, messages_each, reliable);
            carry::<RenetStar>(criterion, clients, messages_each, reliable);
        }
    }
}

/// Times only the way from a message that has arrived to the game's code, decoding included.
fn dispatch(criterion: &mut Criterion) {
    const MESSAGES: u32 = 1000;
    let mut group = criterion.benchmark_group("dispatch");
    group.throughput(Throughput::Elements(MESSAGES.into()));
    for (name, by_receiver) in [("receiver", true), ("pull", false)] {
        let mut star = NetcoreStar::connect(1);
        if by_receiver {
            let receive = |heard: &mut Heard, place: Place, _: &mut netcore::Context<'_>| {
                heard.add(place.id, place.position);
            };
            star.clients[0].register_fn::<Place>(Side::Client, receive).unwrap();
        }
        let mut timed_frame = || {
            star.send(MESSAGES, false);
            let began = Instant::now();
            let heard = star.poll();
            let took = began.elapsed();
            assert_eq!(heard, Heard::expected(1, MESSAGES));
            star.acknowledge();
            took
        };
        group.bench_function(name, |bencher| {
            bencher.iter_custom(|frames| (0..frames).map(|_| timed_frame()).sum());
        });
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(2))
        .sample_size(50);
    targets = dispatch, loopback
}
criterion_main!(benches);
