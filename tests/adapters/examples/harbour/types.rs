//! What `tests/browser/page/harbour.ts` describes again in TypeScript.

use netcore::character::{Character, Contact, Gait, WalkInput};
use netcore::prediction::Step;
use netcore::replication::{
    EntityId, Motion, Prefab, PrefabId, Registry, Replicated, ReplicationError, SchemaError,
};
use netcore::service::ProtocolError;
use netcore::wire::{Angle16, PackedRotation};
use netcore::{ClientId, Message, Protocol, Wire};

pub(crate) const BOAT: PrefabId = PrefabId::new(1);
pub(crate) const SAILOR: PrefabId = PrefabId::new(2);
pub(crate) const FLARE: PrefabId = PrefabId::new(3);
pub(crate) const WALKER: PrefabId = PrefabId::new(4);
const FOOTPRINT: PrefabId = PrefabId::new(5);

#[derive(Wire, Debug)]
pub(crate) enum Audience {
    Everyone,
    Crew(#[wire(bits = 3)] u8),
    One { client: ClientId },
}

/// The server sends it back, and then a [`Remark`] with what it read.
#[derive(Message, Debug)]
#[message(id = 1)]
pub(crate) struct Letter {
    audience: Audience,
    #[wire(max_len = 40)]
    text: String,
    #[wire(varint)]
    serial_number: i64,
    #[wire(min = -500, max = 500, precision = 0.25)]
    place: Option<[f32; 2]>,
    #[wire(max_len = 5, min = 1, max = 6)]
    dice: Vec<u8>,
    seal: Vec<u8>,
}

#[derive(Message)]
#[message(id = 2, to_client)]
pub(crate) struct Remark<'a>(pub(crate) &'a str);

/// Counts from 0 for each client, one a tick.
#[derive(Message)]
#[message(id = 3, to_client)]
pub(crate) struct Count(pub(crate) u32);

/// One a tick.
#[derive(Message)]
#[message(id = 4, delivery = unreliable)]
pub(crate) struct Pulse;

/// The server remarks on its length.
#[derive(Message)]
#[message(id = 5, to_server)]
pub(crate) struct Cargo<'a>(#[wire(max_len = 1_000_000)] pub(crate) &'a [u8]);

#[derive(Message)]
#[message(id = 6, to_server)]
pub(crate) struct KickMe;

/// A call on an entity, which the server emits on it again.
#[derive(Message)]
#[message(id = 7)]
pub(crate) struct Knock(u8);

#[derive(Replicated)]
#[replicated(id = 1)]
pub(crate) struct Hull {
    pub(crate) number: u16,
}

#[derive(Replicated)]
pub(crate) enum Rank {
    Mate,
    Captain,
}

#[derive(Replicated)]
#[replicated(id = 2, interpolated)]
pub(crate) struct Sailor {
    #[replicated(min = 0, max = 100, precision = 0.5)]
    pub(crate) health: f32,
    pub(crate) rank: Rank,
    pub(crate) boat: Option<EntityId>,
    #[replicated(max_bytes = 24)]
    pub(crate) name: String,
    #[replicated(owner_only)]
    pub(crate) gold_coins: u64,
    #[replicated(owner_only)]
    pub(crate) route: Vec<i16>,
    pub(crate) gaze: Angle16,
}

/// The server takes any whose red is not 255.
#[derive(Replicated)]
#[replicated(id = 3, owner_authoritative)]
pub(crate) struct Flag {
    pub(crate) colour: [u8; 3],
    pub(crate) tilt: PackedRotation,
    pub(crate) motto: String,
}

#[derive(Replicated)]
#[replicated(id = 4, predicted)]
struct Footprint {
    ticks_left: u8,
}

/// Characters walk on a floor, and a jump leaves a footprint for a while.
pub(crate) fn simulate(step: &mut Step<'_>) -> Result<(), ReplicationError> {
    step.each(|step, entity, footprint: &mut Footprint| {
        footprint.ticks_left -= 1;
        if footprint.ticks_left == 0 { step.despawn(entity) } else { Ok(()) }
    })?;
    step.each(|step, entity, character: &mut Character| {
        let input = step.input::<WalkInput>(entity);
        if input.is_some_and(|input| input.jump) {
            let footprint = step.spawn(FOOTPRINT, entity, 0)?;
            step.set(footprint, &Footprint { ticks_left: 60 })?;
            step.set_pose(footprint, character.pose())?;
        }
        let on_floor = |from, motion| Contact::on_floor(from, motion, 0.0);
        character.walk(input.as_ref(), &Gait::default(), step.seconds(), on_floor);
        step.set_pose(entity, character.pose())
    })
}

pub(crate) fn protocol() -> Result<Protocol, ProtocolError> {
    let mut protocol = Protocol::new();
    protocol.add::<Letter>()?.add::<Remark>()?.add::<Count>()?.add::<Pulse>()?;
    protocol.add::<Cargo>()?.add::<KickMe>()?.add::<Knock>()?;
    Ok(protocol)
}

pub(crate) fn registry() -> Result<Registry, SchemaError> {
    let mut sailor = Prefab::new(SAILOR, "sailor").with_motion(Motion::Full);
    sailor.owner_moves = true;
    let mut registry = Registry::new();
    registry.add::<Hull>()?.add::<Sailor>()?.add::<Flag>()?;
    registry.add_prefab(Prefab::new(BOAT, "boat"))?.add_prefab(sailor)?;
    registry.add_prefab(Prefab::new(FLARE, "flare").with_motion(Motion::None))?;
    registry.add::<Character>()?.add::<WalkInput>()?.add::<Footprint>()?;
    registry
        .add_prefab(Prefab::new(WALKER, "walker"))?
        .add_prefab(Prefab::new(FOOTPRINT, "footprint"))?;
    Ok(registry)
}
