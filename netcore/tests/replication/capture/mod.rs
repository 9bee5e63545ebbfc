//! Recording a game, opening the file, playing it back and counting its bytes.

mod files;
mod profile;
mod recording;
mod replay;
mod resume;
mod vectors;

use std::collections::BTreeMap;
use std::time::Duration;

use netcore::capture::{Capture, CaptureConfig};
use netcore::replication::{EntityId, Pose, Registry};
use netcore::transport::LinkConditions;
use netcore::{Instant, Network};

use crate::game::*;
use crate::rig::*;

/// An ordinary client that plays a capture, on a clock of its own.
pub(crate) struct Viewer {
    pub client: Client,
    pub now: Instant,
}

impl Viewer {
    pub(crate) fn of(capture: &Capture, connection: usize, registry: &Registry) -> Self {
        let mut client = Client::new(registry, Default::default(), 99);
        client.service.start_replay(capture, connection).unwrap();
        Self { client, now: Instant::ZERO + secs(1000) }
    }

    pub(crate) fn controls(&mut self) -> &mut netcore::capture::Replay {
        self.client.service.replay_mut().unwrap()
    }

    pub(crate) fn step(&mut self) {
        self.now += ms(10);
        self.client.frame(self.now);
    }

    pub(crate) fn run(&mut self, duration: Duration) {
        (0..duration.as_millis() / 10).for_each(|_| self.step());
    }

    pub(crate) fn finish(&mut self) {
        while !self.controls().is_at_end() {
            self.step();
        }
    }
}

pub(crate) fn stop(network: &mut Network) -> Vec<u8> {
    let mut file = Vec::new();
    network.stop_capture(&mut file).unwrap();
    file
}

fn open(file: Vec<u8>) -> Capture {
    Capture::from_bytes(file).unwrap()
}

/// A rig whose one client records from before it is in.
fn recording(mut rig: Rig, link: LinkConditions, config: CaptureConfig) -> Rig {
    let link = netcore::transport::Simulated::new(rig.network.client(), link, 7);
    rig.dial(&rig.registry.clone(), Default::default(), link);
    rig.clients[0].service.start_capture(config).unwrap();
    rig
}

/// Cars that circle and brake, of which one is replaced every tenth tick.
#[derive(Default)]
struct Traffic(Vec<EntityId>);

impl Traffic {
    fn play(&mut self, rig: &mut Rig, duration: Duration, mut each_frame: impl FnMut(&mut Rig)) {
        let end = rig.now + duration;
        while rig.now < end {
            rig.step_with(|server, tick| self.advance(server, tick.get()));
            each_frame(rig);
        }
    }

    fn advance(&mut self, server: &mut Server, tick: u32) {
        self.0.resize_with(12, || server.spawn(CAR).unwrap());
        if tick.is_multiple_of(10) {
            let car = &mut self.0[tick as usize / 10 % 12];
            server.despawn(*car).unwrap();
            *car = server.spawn(CAR).unwrap();
        }
        for (number, &car) in self.0.iter().enumerate() {
            server.set_pose(car, circling(number, tick * 4)).unwrap();
            let brake = (number as u32 * 5 + tick) % 40 < 8;
            server.set(car, &Lights { brake, beam: false }).unwrap();
        }
    }
}

type Picture = BTreeMap<EntityId, (Pose, Option<Lights>)>;

fn picture(client: &Client) -> Picture {
    client.poses().map(|(entity, pose)| (entity, (pose, client.get(entity)))).collect()
}

#[track_caller]
fn assert_alike(one: &Picture, other: &Picture, within_m: f32) {
    assert!(one.keys().eq(other.keys()), "{:?} and {:?}", one.keys(), other.keys());
    for ((pose, lights), (other_pose, other_lights)) in one.values().zip(other.values()) {
        assert!(
            distance(pose.position, other_pose.position) <= within_m,
            "{pose:?}, {other_pose:?}"
        );
        assert_eq!(lights, other_lights);
    }
}

/// A client's file of so much traffic.
fn traffic_file(link: LinkConditions, duration: Duration) -> Vec<u8> {
    let mut rig = recording(Rig::serving(|_| {}), link, CaptureConfig::default());
    Traffic::default().play(&mut rig, duration, |_| {});
    stop(&mut rig.clients[0].service)
}
