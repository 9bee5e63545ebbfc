use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use netcore::city::{
    PedestrianReceiver, PedestrianUpdate, TrafficLightReceiver, TrafficLightSnapshot,
    TrafficReceiver, VehicleStateFlags, VehicleUpdate,
};
use netcore::time::{TickRate, TickTime};
use netcore::wire::PackedRotation;
use netcore::{Network, NetworkService, Party, Tick};
use netcore_city::{Frame, Kind, Light};

use super::track::{Pose, Track};
use crate::Result;
use crate::modes::{ClientMode, Clients, MAX_ENTITIES, Role};

pub(crate) struct BroadcastClient {
    traffic: TrafficReceiver,
    pedestrians: PedestrianReceiver,
    lights: TrafficLightReceiver,
    /// At most [`MAX_ENTITIES`]; spawns beyond that are not shown.
    tracks: BTreeMap<u32, Track>,
    /// Changes that the display has not reached. Beyond [`MAX_ENTITIES`], the oldest is dropped.
    light_changes: VecDeque<(Tick, TrafficLightSnapshot)>,
    rate: TickRate,
    buffer: Duration,
}

impl BroadcastClient {
    fn new(buffer: Duration) -> Self {
        Self {
            traffic: TrafficReceiver::with_limit(MAX_ENTITIES),
            pedestrians: PedestrianReceiver::with_limit(MAX_ENTITIES),
            lights: TrafficLightReceiver::with_limit(MAX_ENTITIES),
            tracks: BTreeMap::new(),
            light_changes: VecDeque::new(),
            rate: TickRate::default(),
            buffer,
        }
    }

    pub(crate) fn install(service: &mut NetworkService<Clients>, role: Role) -> Result<Self> {
        role.add_module(
            service,
            TrafficReceiver::module(
                |game: &mut Clients| &mut game.broadcast.traffic,
                |game, tick, update| game.broadcast.update_vehicle(tick, update),
            ),
        )?;
        role.add_module(
            service,
            PedestrianReceiver::module(
                |game: &mut Clients| &mut game.broadcast.pedestrians,
                |game, tick, update| game.broadcast.update_pedestrian(tick, update),
            ),
        )?;
        role.add_module(
            service,
            TrafficLightReceiver::module(
                |game: &mut Clients| &mut game.broadcast.lights,
                |game, tick, light| game.broadcast.update_light(tick, light),
            ),
        )?;
        Ok(Self::new(role.buffer()))
    }

    fn update_vehicle(&mut self, tick: Tick, update: VehicleUpdate) {
        match update {
            VehicleUpdate::Spawned(spawn) => {
                let pose = turned(tick, spawn.position, spawn.rotation);
                self.spawn(spawn.id.0, Track::new(Kind::Vehicle, spawn.model as u8, pose));
            }
            VehicleUpdate::Moved(snapshot) => {
                let pose = Pose {
                    tick,
                    position: snapshot.position,
                    yaw_degrees: snapshot.yaw.to_degrees(),
                    braking: snapshot.flags.contains(VehicleStateFlags::BRAKING),
                };
                self.change(snapshot.id.0, |track| track.push(pose));
            }
            VehicleUpdate::Despawned(id) => self.change(id.0, |track| track.end(tick)),
            _ => {}
        }
    }

    fn update_pedestrian(&mut self, tick: Tick, update: PedestrianUpdate) {
        match update {
            PedestrianUpdate::Spawned(spawn) => {
                let pose = turned(tick, spawn.position, spawn.rotation);
                self.spawn(spawn.id.0, Track::new(Kind::Pedestrian, spawn.skin as u8, pose));
            }
            PedestrianUpdate::Moved(transform) => {
                let pose = turned(tick, transform.position, transform.rotation);
                self.change(transform.id.0, |track| track.push(pose));
            }
            PedestrianUpdate::Despawned(id) => self.change(id.0, |track| track.end(tick)),
            _ => {}
        }
    }

    fn update_light(&mut self, tick: Tick, light: TrafficLightSnapshot) {
        if self.light_changes.len() == MAX_ENTITIES {
            self.light_changes.pop_front();
        }
        self.light_changes.push_back((tick, light));
    }

    fn spawn(&mut self, id: u32, track: Track) {
        if self.tracks.len() < MAX_ENTITIES {
            self.tracks.insert(id, track);
        }
    }

    fn change(&mut self, id: u32, change: impl FnOnce(&mut Track)) {
        if let Some(track) = self.tracks.get_mut(&id) {
            change(track);
        }
    }
}

impl ClientMode for BroadcastClient {
    fn begin(&mut self, network: &mut Network, rate: TickRate) -> Result {
        self.rate = rate;
        Ok(self.pedestrians.request_initial_state(network)?)
    }

    fn display_time(&mut self, network: &Network) -> Option<TickTime> {
        let delay = network.stats(Party::Server)?.round_trip / 2 + self.buffer;
        Some(network.server_time()?.offset_by(-self.rate.ticks_in(delay)))
    }

    fn draw(&mut self, tick: Tick, frame: &mut Frame) {
        frame.rows.clear();
        self.tracks.retain(|&id, track| {
            let is_live = !track.has_ended(tick);
            if is_live {
                frame.rows.extend(track.row(id, tick, self.rate));
            }
            is_live
        });
        while let Some((_, light)) = self.light_changes.pop_front_if(|(at, _)| !at.is_after(tick)) {
            if let Some(shown) = frame.lights.get_mut(light.id.0 as usize) {
                *shown = Light::from_byte(light.state).unwrap_or(Light::Off);
            }
        }
    }
}

fn turned(tick: Tick, position: [f32; 3], rotation: PackedRotation) -> Pose {
    Pose { tick, position, yaw_degrees: rotation.to_yaw_degrees(), braking: false }
}
