//! What nodes say to each other. `protocol/mesh.md` has the formats.

use super::{Epoch, MeshEvent, NodeId};
use crate::prediction::server::meshed::{Spell, Steering};
use crate::replication::payload::MAX_PAYLOAD_BYTES;
use crate::replication::server::Proposal;
use crate::replication::server::meshed::{Body, Place, Stretch, Traits};
use crate::replication::{EntityId, OwnerWrite, Payload};
use crate::service::{ClientId, MessageId, MessageType};
use crate::time::Tick;
use crate::wire::Layout;
use crate::{Channel, Wire};

/// A frame is one message, so that a tick takes effect whole.
pub(super) const MAX_FRAME_BYTES: usize = 64 << 20;
const MAX_JOIN_BYTES: usize = 16 << 10;
const MAX_AUDIENCE: usize = 65_536;

// Their layouts are names, since most of their content is in runs that no layout would describe.
pub(super) const FRAME: MessageType =
    MessageType::new(MessageId::library(40), "Frame", Layout::named("mesh frame"));
pub(super) const NOTE: MessageType =
    MessageType::new(MessageId::library(41), "Note", Layout::named("mesh note"));
/// One channel for both, so that what is forwarded after a handover stays behind it.
pub(super) const ORDERED: Channel = Channel::RELIABLE_ORDERED;

/// All that a worker has to tell one node at the end of a tick.
#[derive(Wire, Clone, Copy, Debug)]
pub(super) struct Frame<'a> {
    pub(super) tick: Tick,
    /// The revision of the plan that it goes by.
    #[wire(varint)]
    pub(super) plan: u64,
    /// A handover of its has not been acknowledged for a while.
    pub(super) is_stuck: bool,
    pub(super) marks: Marks,
    /// [`Record`]s.
    #[wire(max_len = MAX_FRAME_BYTES)]
    pub(super) records: &'a [u8],
}

/// How far the handovers between two workers have got, by their numbers.
#[derive(Wire, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Marks {
    /// The sender has taken the receiver's up to here. To a gateway, it counts greetings.
    #[wire(varint)]
    pub(super) received: u64,
    /// Its checkpoint accounts for them up to here.
    #[wire(varint)]
    pub(super) saved: u64,
    /// Its checkpoint has no copy of what it handed to the receiver, up to here.
    #[wire(varint)]
    pub(super) forgotten: u64,
}

/// An entity under one authority.
#[derive(Wire, Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Stamp {
    pub(super) entity: EntityId,
    pub(super) epoch: Epoch,
}

#[derive(Wire, Clone, Copy, Debug)]
pub(super) enum Record<'a> {
    Changed(State<'a>),
    Whole(Whole<'a>),
    /// Despawned, or too far away for a ghost.
    Gone(Stamp),
    /// Its next word will come from another worker.
    Passed(Stamp),
    Handover {
        #[wire(varint)]
        number: u64,
        tick: Tick,
        /// [`Parcel`]s: an entity and its descendants.
        #[wire(max_len = MAX_FRAME_BYTES)]
        parcels: &'a [u8],
    },
    Event(Stamp, Letter<'a>),
    /// For one client of the gateway, or for all.
    Message(Option<ClientId>, Letter<'a>),
    Refused {
        client: ClientId,
        entity: EntityId,
        component: Option<u16>,
    },
}

/// What has changed about an entity. A ghost gets the body; a gateway, the stretch and the steering.
#[derive(Wire, Clone, Copy, Debug)]
pub(super) struct State<'a> {
    pub(super) stamp: Stamp,
    /// Its region's place in the atlas. Positions count from there, unless it has a parent.
    #[wire(varint)]
    pub(super) region: u16,
    pub(super) body: Option<Body>,
    pub(super) stretch: Option<Stretch>,
    pub(super) steering: Option<Steering<'a>>,
    /// Chunks.
    #[wire(max_len = MAX_FRAME_BYTES)]
    pub(super) components: &'a [u8],
}

/// An entity that needs nothing earlier to be understood.
#[derive(Wire, Clone, Copy, Debug)]
pub(super) struct Whole<'a> {
    pub(super) traits: Traits,
    pub(super) is_bot: bool,
    pub(super) is_client_driven: bool,
    /// The id by which its owner knows a predicted spawn.
    pub(super) local_id: Option<EntityId>,
    pub(super) state: State<'a>,
}

/// All that it takes to be an entity's authority.
#[derive(Wire, Clone, Debug)]
pub(super) struct Parcel<'a> {
    pub(super) whole: Whole<'a>,
    /// A child's pose in the world, in case its parent is not to be found.
    pub(super) world_place: Option<Place>,
    /// The two before the body's, from which the next segment's is judged.
    pub(super) earlier_velocities: Option<[[f32; 3]; 2]>,
    /// The workers that have a ghost of it.
    #[wire(max_len = MAX_AUDIENCE)]
    pub(super) audience: Vec<NodeId>,
    #[wire(max_len = MAX_FRAME_BYTES)]
    pub(super) inputs: &'a [u8],
    /// Chunks.
    #[wire(max_len = MAX_FRAME_BYTES)]
    pub(super) private: &'a [u8],
}

/// One of the game's messages, or the values of a component.
#[derive(Wire, Clone, Copy, Debug)]
pub(super) struct Letter<'a> {
    #[wire(varint)]
    pub(super) id: u16,
    #[wire(max_len = MAX_PAYLOAD_BYTES)]
    pub(super) bytes: &'a [u8],
}

/// What any node tells a worker between ticks.
#[derive(Wire, Clone, Copy, Debug)]
pub(super) enum Note<'a> {
    Addressed {
        stamp: Stamp,
        hops: u8,
        request: Request<'a>,
    },
    Joined {
        client: ClientId,
        ticket: Option<OpenTicket<'a>>,
        #[wire(max_len = MAX_JOIN_BYTES)]
        join_data: &'a [u8],
    },
    Greet(ClientId),
    Left(ClientId),
    /// A bit for each region whose entities the gateway wants. It gets none before the first.
    Watch(&'a [u8]),
}

#[derive(Wire, Clone, Copy, Debug)]
pub(super) struct OpenTicket<'a> {
    pub(super) account: u64,
    pub(super) expires_at_unix_s: u64,
    #[wire(max_len = MAX_JOIN_BYTES)]
    pub(super) user_data: &'a [u8],
}

/// What is asked of an entity's authority.
#[derive(Wire, Clone, Copy, Debug)]
pub(super) enum Request<'a> {
    Input(Spell, #[wire(max_len = MAX_JOIN_BYTES)] &'a [u8]),
    Call(Option<ClientId>, Letter<'a>),
    Propose(ClientId, Letter<'a>),
    ProposePose(ClientId, Place),
    /// The client has taken control of another entity since.
    Release(Spell),
}

impl<'a> Letter<'a> {
    pub(super) fn of(payload: &'a Payload) -> Self {
        Self { id: payload.id().to_wire(), bytes: payload.bytes() }
    }
}

impl<'a> Request<'a> {
    /// The request that an event stands for, and its entity.
    pub(super) fn of(event: &'a MeshEvent) -> Option<(EntityId, Self)> {
        Some(match event {
            MeshEvent::Call { client, entity, payload } => {
                (*entity, Self::Call(*client, Letter::of(payload)))
            }
            MeshEvent::OwnerWrite(OwnerWrite { client, entity, content }) => match content {
                Proposal::Pose(pose) => {
                    (*entity, Self::ProposePose(*client, Place::new(*pose, [0; 3])))
                }
                Proposal::Component(id, bytes) => {
                    (*entity, Self::Propose(*client, Letter { id: id.0, bytes }))
                }
            },
            _ => return None,
        })
    }
}
