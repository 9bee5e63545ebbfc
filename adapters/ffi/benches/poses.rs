//! Reads 5,000 poses a frame into an array, in Rust and through the C interface, in turns.
//!
//! A command given after `--` takes the place of C. For each line of its input it runs one frame of the
//! same world, and prints how many microseconds its reading took.

#![allow(unsafe_code, clippy::undocumented_unsafe_blocks, reason = "it calls the C interface")]

#[path = "../tests/ffi/host.rs"]
mod host;

use std::hint::black_box;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use host::{FRAME_NS, Host, ok, place};
use netcore::replication::{
    EntityId, Pose, Prefab, PrefabId, Registry, ReplicationClient, ReplicationServer,
};
use netcore::transport::MemoryNetwork;
use netcore::{NetworkService, Protocol, Seed};
use netcore_ffi::{NcEntityPose, nc_display_poses};

const COUNT: usize = 5000;
const FRAMES: usize = 3000;
const WARMING_FRAMES: usize = 300;
const MAX_RATIO: f64 = 1.2;

type Game = (ReplicationServer, ReplicationClient);
type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// The same host, in Rust.
struct Native {
    service: NetworkService<Game>,
    game: Game,
    entities: Vec<EntityId>,
}

impl Native {
    fn new() -> Outcome<Self> {
        let mut registry = Registry::new();
        registry.add_prefab(Prefab::new(PrefabId::new(0), "walker"))?;
        let mut server = ReplicationServer::new(&registry, Default::default())?;
        let client = ReplicationClient::new(&registry, Default::default()).unwrap();
        let mut service = NetworkService::new(Protocol::new(), Seed::insecure(1));
        service.add_module(server.module(|game: &mut Game| &mut game.0))?;
        service.add_module(client.module(|game: &mut Game| &mut game.1))?;
        service.start_host(
            MemoryNetwork::new().server(),
            Default::default(),
            Default::default(),
        )?;
        let entities =
            (0..COUNT).map(|_| server.spawn(PrefabId::new(0))).collect::<Result<_, _>>()?;
        Ok(Self { service, game: (server, client), entities })
    }

    fn frame(&mut self, now_ns: u64) -> Outcome {
        let (Self { service, game, entities }, now) = (self, Duration::from_nanos(now_ns).into());
        service.receive(now);
        while service.poll(game).is_some() {}
        while let Some(tick) = service.next_tick() {
            for (index, &entity) in entities.iter().enumerate() {
                let (position, yaw_degrees) = place(index, tick.get());
                game.0.set_pose(entity, Pose::with_yaw(position, yaw_degrees))?;
            }
            game.0.send(service);
        }
        game.1.update(service);
        service.flush(now);
        Ok(())
    }
}

fn time_us(work: impl FnOnce()) -> f64 {
    let began = Instant::now();
    work();
    began.elapsed().as_secs_f64() * 1e6
}

/// Runs a frame, and gives the time that its reading took.
type Rival = Box<dyn FnMut() -> Outcome<f64>>;

fn through_c() -> Rival {
    let (mut host, mut poses) = (Host::new(COUNT), vec![NcEntityPose::default(); COUNT]);
    // Called through a pointer that the optimiser cannot see through, as a C program calls it.
    let read = black_box(nc_display_poses as unsafe extern "C" fn(_, _, _, _) -> _);
    let mut frames = 0;
    Box::new(move || {
        let mut count = 0;
        host.frame();
        let time_us = time_us(|| {
            ok(unsafe { read(host.service, poses.as_mut_ptr(), COUNT, &raw mut count) })
        });
        frames += 1;
        assert!(frames < WARMING_FRAMES || count == COUNT);
        Ok(time_us)
    })
}

fn through_program(program: &str, arguments: &[String]) -> Outcome<Rival> {
    let mut command = Command::new(program);
    let mut child = command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let mut answers = BufReader::new(child.stdout.take().ok_or("no output")?).lines();
    Ok(Box::new(move || {
        child.stdin.as_ref().ok_or("no input")?.write_all(b"\n")?;
        Ok(answers.next().ok_or("the program has ended")??.parse()?)
    }))
}

fn main() -> Outcome {
    let command = Vec::from_iter(std::env::args().skip(1).filter(|word| word != "--bench"));
    let (name, mut rival) = match command.split_first() {
        Some((program, arguments)) => (program.as_str(), through_program(program, arguments)?),
        None => ("C", through_c()),
    };
    let (mut native, mut in_rust) = (Native::new()?, Vec::with_capacity(COUNT));
    let (mut times_us, mut count) = ([Vec::new(), Vec::new()], 0);
    for frame in 1..=WARMING_FRAMES + FRAMES {
        times_us[1].push(rival()?);
        native.frame(frame as u64 * FRAME_NS)?;
        // Rust's best, since pushing or extending is slower than what the C interface does.
        let slots = black_box(in_rust.spare_capacity_mut());
        times_us[0].push(time_us(|| {
            count = native.game.1.poses().fold(0, |index, pose| {
                slots[index].write(pose);
                index + 1
            });
        }));
    }
    assert_eq!(count, COUNT);
    let [rust_us, rival_us] = times_us.map(|mut times| {
        *times[WARMING_FRAMES..].select_nth_unstable_by(FRAMES / 2, f64::total_cmp).1
    });
    let ratio = rival_us / rust_us;
    println!(
        "median of {FRAMES} frames: Rust {rust_us:.1} µs, {name} {rival_us:.1} µs, ratio {ratio:.2}"
    );
    if ratio > MAX_RATIO { Err(format!("the ratio is over {MAX_RATIO}").into()) } else { Ok(()) }
}
