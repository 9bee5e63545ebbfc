//! Random loss, partitions, freezes and crashes, with the mesh's promises checked on every tick.
//!
//! `MESH_SEEDS=100..200` runs other seeds.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use netcore::mesh::{Epoch, MeshEvent, NodeId, NodeState};
use netcore::replication::EntityId;
use netcore::{Instant, Tick};
use netcore_test_support::{Dice, distance, distant, ms, perfect, secs};

use crate::game::{self, CAR, Paint, Poke, SIDE_M, at};
use crate::rig::{FIRST_GATEWAY, Host, Rig};

const WORKERS: usize = 4;
const CARS: usize = 160;
/// With nothing wrong for this long, every entity must be simulated again.
const MENDED_AFTER: Duration = secs(9);

/// What the test knows of one entity.
#[derive(Debug)]
struct Life {
    /// Who stepped it last.
    step: Option<(Epoch, NodeId, Tick)>,
    stepped_at: Instant,
    /// The worker that spawned or despawned it, and its count of checkpoints once that is sure to be saved.
    unsaved: Option<(NodeId, u64)>,
    is_despawned: bool,
    /// That worker died first, so the deed may have been undone.
    is_in_doubt: bool,
}

#[derive(Default)]
struct Oracle {
    lives: BTreeMap<EntityId, Life>,
    seen_epochs: BTreeMap<(usize, EntityId), Epoch>,
    pokes: BTreeSet<u32>,
    /// For each player, its count of presses at its last jump, and how many more may follow at once.
    presses: BTreeMap<EntityId, (u16, u16)>,
    jumps: u32,
}

impl Oracle {
    fn note_deed(&mut self, entity: EntityId, host: &Host, is_despawned: bool, now: Instant) {
        // A checkpoint that is under way does not have it.
        let unsaved = Some((host.worker.id().unwrap(), host.worker.stats().checkpoints + 2));
        let life = Life { step: None, stepped_at: now, unsaved, is_despawned, is_in_doubt: false };
        let step = self.lives.insert(entity, life).and_then(|old| old.step);
        self.lives.get_mut(&entity).unwrap().step = step;
    }

    fn note_spawns(&mut self, host: &mut Host, now: Instant) {
        for entity in std::mem::take(&mut host.garage.spawned) {
            assert!(!self.lives.contains_key(&entity), "{entity} was minted twice");
            self.note_deed(entity, host, false, now);
        }
    }

    fn note_deaths(&mut self, rig: &Rig) {
        let members = rig.keys("live/member/");
        let is_dead = |node: NodeId| !members.contains(&format!("live/member/{:08x}", node.get()));
        for life in self.lives.values_mut() {
            life.is_in_doubt |= life.unsaved.take_if(|unsaved| is_dead(unsaved.0)).is_some();
        }
    }

    fn check_tick(&mut self, index: usize, host: &mut Host, tick: Tick, now: Instant) {
        for event in std::mem::take(&mut host.events) {
            match event {
                MeshEvent::Call { payload, entity, .. } => {
                    assert!(host.worker.is_authority(entity));
                    assert!(
                        self.pokes.insert(payload.decode::<Poke>().unwrap().0),
                        "a call came twice"
                    );
                }
                MeshEvent::RecoveryFailed(error) => panic!("{error}"),
                _ => {}
            }
        }
        self.note_spawns(host, now);
        for &(player, stick) in &host.garage.sticks {
            // Presses that have piled up are applied in steps in a row, so a gap ends their credit.
            let (seen, open) = self.presses.entry(player).or_default();
            if !stick.jump {
                *open = 0;
                continue;
            }
            // Stale input keeps only its presses. Such a jump uses up the next, which must not come again.
            let count = if stick.presses == 0 && *open == 0 { *seen + 1 } else { stick.presses };
            *open += count.saturating_sub(std::mem::replace(seen, count.max(*seen)));
            *open = open.checked_sub(1).expect("a press was applied twice");
            self.jumps += 1;
        }
        let (worker, checkpoints) = (&host.worker, host.worker.stats().checkpoints);
        for life in self.lives.values_mut() {
            life.unsaved.take_if(|&mut (doer, saved_at)| {
                Some(doer) == worker.id() && checkpoints >= saved_at
            });
        }
        for entity in worker.world().entities() {
            let identity = worker.identity(entity).unwrap();
            self.check_epoch(index, entity, identity.epoch);
            if !worker.is_authority(entity) {
                continue;
            }
            let life = self.lives.get_mut(&entity).unwrap();
            assert!(!life.is_despawned || life.is_in_doubt, "{entity} is back from the dead");
            life.is_despawned = false;
            let this = (identity.epoch, worker.id().unwrap(), tick);
            if let Some(last) = life.step.replace(this) {
                assert!(
                    this.0 > last.0 || (this.0, this.1) == (last.0, last.1),
                    "{entity}: {this:?} after {last:?}"
                );
                assert!(
                    this.2.is_after(last.2),
                    "{entity} is stepped twice: {this:?} after {last:?}"
                );
            }
            life.stepped_at = now;
        }
    }

    fn check_epoch(&mut self, machine: usize, entity: EntityId, epoch: Epoch) {
        let seen = self.seen_epochs.insert((machine, entity), epoch);
        assert!(
            seen <= Some(epoch),
            "on machine {machine}, the epoch of {entity} fell from {seen:?} to {epoch:?}"
        );
    }

    fn check_mesh(&mut self, rig: &Rig, is_mended: bool) {
        self.note_deaths(rig);
        for (index, gate) in rig.gates.iter().enumerate() {
            for identity in
                gate.gateway.world().entities().filter_map(|entity| gate.gateway.identity(entity))
            {
                self.check_epoch(FIRST_GATEWAY + index, identity.id, identity.epoch);
            }
        }
        self.lives.retain(|&entity, life| {
            let is_missing =
                rig.authority(entity).is_none() && is_mended && rig.now - life.stepped_at > secs(2);
            assert!(
                !is_missing || life.is_despawned || life.is_in_doubt,
                "{entity} is lost: {life:?}"
            );
            // What is in doubt is settled one way or the other by now, and must stay so.
            (life.is_despawned, life.is_in_doubt) =
                (life.is_despawned | is_missing, life.is_in_doubt & !is_mended);
            true
        });
    }
}

struct Run {
    rig: Rig,
    oracle: Oracle,
    dice: Dice,
    last_poke: u32,
    is_churning: bool,
    draining: Vec<usize>,
}

impl Run {
    fn new(seed: u64) -> Self {
        let mut config = game::config([14, 14]);
        (config.ghost_margin_m, config.balance_interval, config.client_grace_period) =
            (4.0, Some(secs(5)), secs(60));
        let rig = Rig::empty(config, seed);
        let link = perfect().with_delay(ms(1)).with_jitter(ms(2)).with_duplication(0.01);
        rig.wiring.board().conditions = link.with_loss([0.0, 0.02, 0.1][seed as usize % 3]);
        let mut rig = rig.started(WORKERS);
        rig.add_gateway();
        for gate in 0..2 {
            let player = rig.add_client(gate, Some([90, 90]), distant().with_loss(0.05));
            rig.players[player].stick.push = [[40, 9], [-25, 30]][gate];
        }
        rig.wiring.board().directory_mishaps = 0.02;
        let mut oracle = Oracle::default();
        rig.hosts.iter_mut().for_each(|host| oracle.note_spawns(host, rig.now));
        Self {
            rig,
            oracle,
            dice: Dice::new(seed),
            last_poke: 0,
            is_churning: true,
            draining: Vec::new(),
        }
    }

    /// From `mended_after` on, every entity must have an authority.
    fn play(&mut self, duration: Duration, mended_after: Duration) {
        let Self { rig, oracle, dice, last_poke, is_churning, .. } = self;
        let start = rig.now;
        while rig.now - start < duration {
            for player in rig.players.iter_mut().filter(|_| dice.chance(0.01)) {
                (player.stick.jump, player.stick.presses) = (true, player.stick.presses + 1);
            }
            let (now, mut has_ticked) = (rig.now, false);
            rig.frame_with(|index, host, tick| {
                has_ticked = true;
                if *is_churning
                    && oracle.lives.values().filter(|life| !life.is_despawned).count() < CARS
                {
                    let pose = at(dice.within(SIDE_M).abs(), dice.within(SIDE_M).abs());
                    let car = host.garage.spawn(
                        &mut host.worker,
                        CAR,
                        pose,
                        [dice.within(150.0), dice.within(150.0)],
                    );
                    if dice.chance(0.2) {
                        let trailer = host.worker.world_mut().spawn(CAR).unwrap();
                        host.worker.world_mut().set_parent(trailer, Some(car)).unwrap();
                        host.garage.spawned.push(trailer);
                    }
                }
                oracle.check_tick(index, host, tick, now);
                let entities: Vec<_> = host.worker.world().entities().collect();
                if entities.is_empty() || !*is_churning {
                    return;
                }
                *last_poke += 1;
                host.worker.call(dice.pick(&entities), &Poke(*last_poke)).ok();
                let car = dice.pick(&entities);
                if host.garage.courses.contains_key(&car) && dice.chance(0.1) {
                    let family: Vec<_> = host.worker.world().children(car).chain([car]).collect();
                    host.worker.world_mut().despawn(car).unwrap();
                    family.into_iter().for_each(|member| oracle.note_deed(member, host, true, now));
                } else {
                    host.worker.world_mut().set(car, &Paint(*last_poke)).ok();
                }
            });
            if has_ticked {
                oracle.check_mesh(rig, rig.now - start > mended_after);
            }
        }
    }

    fn cause_a_fault(&mut self) {
        let (rig, dice) = (&mut self.rig, &mut self.dice);
        let running = rig.running().filter(|(_, host)| host.worker.state() != NodeState::Left);
        let running: Vec<_> = running.map(|(index, _)| index).collect();
        let machines = [&running[..], &[FIRST_GATEWAY, FIRST_GATEWAY + 1]].concat();
        let (Some(&victim), other) =
            (running.get(dice.below(running.len().max(1))), dice.pick(&machines))
        else {
            return;
        };
        match dice.below(9) {
            0 | 1 => {
                rig.crash(victim);
                rig.add_worker();
            }
            2 => rig.freeze(victim, ms(dice.below(5000) as u64)),
            3 => rig.cut(victim, other),
            4 => drop(rig.wiring.board().cuts.insert((victim, other))),
            5 => drop(rig.wiring.board().isolated.insert(other)),
            6 => {
                machines.iter().for_each(|&other| rig.cut(victim, other));
                rig.wiring.board().isolated.insert(victim);
            }
            7 => rig.wiring.board().isolated.extend(machines),
            _ => {
                rig.hosts[victim].worker.drain();
                self.draining.push(victim);
                rig.add_worker();
            }
        }
    }

    /// Several faults on top of each other, so that some strike during a recovery, and then peace.
    fn storm(&mut self) {
        for _ in 0..2 + self.dice.below(4) {
            self.rig.gates[1].gateway.watch(|_| self.dice.chance(0.7));
            self.cause_a_fault();
            let pause =
                ms(self.dice.pick(&[20, 300, 1500, 3200, 3400]) + self.dice.below(200) as u64);
            self.play(pause, Duration::MAX);
            if self.dice.chance(0.4) {
                self.rig.heal();
            }
        }
        self.rig.heal();
        self.rig.wiring.board().directory_mishaps = 0.0;
        self.play(MENDED_AFTER + secs(1), MENDED_AFTER);
        self.rig.wiring.board().directory_mishaps = 0.02;
        for host in self.draining.drain(..).map(|index| &self.rig.hosts[index]) {
            assert!(host.frozen_until.is_some() || host.worker.state() == NodeState::Left);
        }
    }

    fn expect_clients_to_converge(&mut self) {
        self.is_churning = false;
        self.rig.gates[1].gateway.watch(|_| true);
        self.rig.wiring.board().directory_mishaps = 0.0;
        self.rig.players.iter_mut().for_each(|player| player.stick.push = [0; 2]);
        for _ in 0..10 {
            let courses =
                self.rig.hosts.iter_mut().flat_map(|host| host.garage.courses.values_mut());
            courses.for_each(|course| course.velocity_m_s = [0.0; 2]);
            self.play(ms(330), Duration::MAX);
        }
        let living = self.oracle.lives.iter().filter(|(_, life)| !life.is_despawned);
        let living: BTreeSet<_> = living.map(|(&entity, _)| entity).collect();
        // Balancing hands over even what stands still, and an entity on its way has no authority.
        let start = self.rig.now;
        while let Some(entity) = living.iter().find(|&&each| self.rig.authority(each).is_none()) {
            assert!(self.rig.now - start < secs(1), "{entity} has no authority");
            self.play(ms(5), Duration::MAX);
        }
        let rig = &self.rig;
        for view in rig.players.iter().map(|player| &player.screen.view) {
            assert_eq!(view.entities().collect::<BTreeSet<_>>(), living);
            for &entity in &living {
                let world = rig.hosts[rig.authority(entity).unwrap()].worker.world();
                assert_eq!(
                    (view.get::<Paint>(entity), view.parent(entity)),
                    (world.get(entity), world.parent(entity))
                );
                assert!(
                    distance(
                        view.local_pose(entity).unwrap().position,
                        world.pose(entity).unwrap().position
                    ) <= 0.11
                );
            }
        }
    }
}

fn weather(seeds: impl Iterator<Item = u64>) -> u64 {
    let mut handovers = 0;
    for seed in seeds {
        println!("seed {seed}");
        let mut run = Run::new(seed);
        run.play(secs(3), Duration::MAX);
        (0..4).for_each(|_| run.storm());
        run.expect_clients_to_converge();
        let total = |count: fn(&Host) -> u64| run.rig.hosts.iter().map(count).sum::<u64>();
        let (taken, recovered) = (
            total(|host| host.worker.stats().handovers_received),
            total(|host| host.worker.stats().recovered),
        );
        let (calls, jumps) = (run.oracle.pokes.len(), run.oracle.jumps);
        println!(
            "{taken} handovers, {recovered} recovered, {calls} of {} calls, {jumps} presses",
            run.last_poke
        );
        assert!(calls > 1000 && jumps > 20);
        handovers += taken;
    }
    handovers
}

#[test]
fn a_hundred_thousand_handovers_keep_every_promise_through_faults() {
    let given = std::env::var("MESH_SEEDS").unwrap_or("0..6".into());
    let (first, end) = given.split_once("..").expect("MESH_SEEDS is a range, such as 100..200");
    assert!(weather(first.parse().unwrap()..end.parse().unwrap()) >= 100_000);
}
