//! A worker, which simulates the cars, walkers and players of which it is the authority.

use std::collections::BTreeMap;

use netcore::mesh::{MeshConfig, MeshEvent, NodeId, NodeSetup, NodeState, RegionId, Worker};
use netcore::replication::{Axis, EntityId, Pose, RoomId};
use netcore::{ClientId, Tick, wire};
use netcore_city::{City, District, Ghost, Kind, Resident};
use netcore_udp::UdpServer;

use super::game::{self, CAR, Looks, Number, PLAYER, RESIDENT, Runner, Strips, WALKER};
use super::node::{Bulletin, LOOPBACK, Node, Roll, Totals};
use crate::Result;
use crate::clock::Clock;

pub(super) struct WorkerNode {
    worker: Worker,
    strips: Strips,
    district: District,
    /// The whole city as it begins, which is the same on every worker.
    founders: Vec<Resident>,
    residents: BTreeMap<EntityId, Resident>,
    totals: Totals,
}

impl WorkerNode {
    pub(super) fn new(
        config: MeshConfig,
        setup: NodeSetup,
        city: City,
        strips: Strips,
    ) -> Result<Self> {
        let socket = UdpServer::bind(LOOPBACK)?;
        let address = socket.local_addr().to_string();
        let worker = Worker::new(config, setup, socket, &address)?;
        let ((district, founders), (residents, totals)) = (District::of(city), Default::default());
        Ok(Self { worker, strips, district, founders, residents, totals })
    }

    fn hear(&mut self, event: MeshEvent) -> Result {
        match event {
            MeshEvent::Populate(region) => self.populate(region)?,
            MeshEvent::Greet(client) => self.greet(client)?,
            MeshEvent::Gained { entity, is_recovered } => {
                match self.worker.private(entity, RESIDENT).transpose()? {
                    Some(resident) => drop(self.residents.insert(entity, resident)),
                    None if self.worker.world().prefab(entity) == Some(PLAYER) => {
                        self.totals.player_handovers += u64::from(!is_recovered);
                    }
                    None => return Err(format!("{entity} came without its private data").into()),
                }
            }
            MeshEvent::HandedOver { entity, .. } => drop(self.residents.remove(&entity)),
            MeshEvent::Expelled => {
                self.residents.clear();
                self.totals.expulsions += 1;
            }
            MeshEvent::RecoveryFailed(error) => return Err(error.into()),
            _ => {}
        }
        Ok(())
    }

    fn populate(&mut self, region: RegionId) -> Result {
        for resident in &self.founders {
            let row = self.district.row(resident);
            if self.worker.region_at(RoomId::default(), row.position) == region {
                let world = self.worker.world_mut();
                let entity = world.spawn(if row.kind == Kind::Vehicle { CAR } else { WALKER })?;
                world.set(entity, &Number(row.id))?;
                self.residents.insert(entity, *resident);
            }
        }
        Ok(())
    }

    /// A client joins with its index. One that does not gets no player.
    fn greet(&mut self, client: ClientId) -> Result {
        let index = self.worker.client(client).map(|client| wire::decode::<u16>(&client.join_data));
        let Some(Ok(index)) = index else { return Ok(()) };
        let (prediction, world) = self.worker.prediction_mut();
        let player = world.spawn(PLAYER)?;
        world.set(player, &Number(self.founders.len() as u32 + u32::from(index)))?;
        world.set(
            player,
            &Runner { home: self.strips.home_of(index.into()), east_of_home_m: 0.0 },
        )?;
        world.set_player(player, client)?;
        Ok(prediction.set_control(world, client, Some(player))?)
    }

    fn step(&mut self, tick: Tick) -> Result {
        game::move_players(&mut self.worker.step()?)?;
        let (worker, world) = (&self.worker, self.worker.world());
        let is_ghost_car =
            |&each: &_| world.prefab(each) == Some(CAR) && !worker.is_authority(each);
        let ghosts = world.entities().filter(is_ghost_car).filter_map(|car| {
            let (pose, [east, _, north]) = (world.pose(car)?, worker.identity(car)?.velocity_m_s);
            let yaw_degrees = pose.rotation.to_yaw_degrees(Axis::Y);
            Some(Ghost { position: pose.position, yaw_degrees, speed_m_s: east.hypot(north) })
        });
        self.district.step(tick.get(), &mut self.residents, ghosts);
        let world = self.worker.world_mut();
        for (&entity, resident) in &self.residents {
            let row = self.district.row(resident);
            world.set_pose(entity, Pose::with_yaw(row.position, row.yaw_degrees))?;
            world.set(entity, &Looks { model: row.model, braking: row.braking })?;
        }
        Ok(())
    }

    fn roll(&self, tick: Tick) -> Roll {
        let (world, stats) = (self.worker.world(), self.worker.stats());
        let numbers = self.worker.own_entities().filter_map(|entity| world.get::<Number>(entity));
        let numbers: Vec<_> = numbers.map(|number| number.0).collect();
        Roll {
            tick: tick.get(),
            node: self.worker.id().map_or(0, NodeId::get),
            ghosts: (world.entity_count() - numbers.len()) as u32,
            numbers,
            totals: Totals {
                handovers: stats.handovers_received,
                recovered: stats.recovered,
                checkpoints: stats.checkpoints,
                late_ticks: stats.late_ticks,
                lost_links: stats.lost_links,
                ..self.totals
            },
        }
    }
}

impl Node for WorkerNode {
    fn frame(&mut self, clock: Clock, tell: &mut dyn FnMut(Bulletin) -> Result) -> Result {
        self.worker.receive(clock.now());
        // One at a time, so that catching up does not keep it from its links and its lease.
        if let Some(tick) = self.worker.next_tick() {
            while let Some(event) = self.worker.poll() {
                self.hear(event)?;
            }
            self.step(tick)?;
            tell(Bulletin::Roll(self.roll(tick)))?;
            self.worker.send(|entity, data| {
                if let Some(resident) = self.residents.get(&entity) {
                    data.put(RESIDENT, resident).expect("a resident takes under 100 bytes");
                }
            });
        }
        self.worker.flush(clock.now());
        Ok(())
    }

    fn state(&self) -> NodeState {
        self.worker.state()
    }
}
