use super::{PedestrianId, TICK_BYTES};
use crate::wire::{PackedRotation, Record, Records};
use crate::{Message, Tick, Wire};

/// A pedestrian has appeared.
#[derive(Message, Record, Clone, Copy, Debug, Default, PartialEq)]
#[message(library_id = 12, lane = 16, to_client)]
#[repr(C)]
pub struct PedestrianSpawn {
    /// Which pedestrian.
    pub id: PedestrianId,
    /// The game's number for its looks.
    pub skin: u16,
    /// How fast its animations play; 1 is their own pace.
    pub animation_speed: f32,
    /// In metres.
    pub position: [f32; 3],
    /// How it is turned.
    pub rotation: PackedRotation,
}

/// A pedestrian is gone.
#[derive(Message, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[message(library_id = 13, lane = 16, to_client)]
#[repr(C)]
pub struct PedestrianDespawn {
    /// Which pedestrian.
    pub id: PedestrianId,
}

/// One pedestrian's pose at one tick, in 20 bytes. It travels in a [`PedestrianTransformBatch`].
#[derive(Wire, Record, Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct PedestrianTransform {
    /// Which pedestrian.
    pub id: PedestrianId,
    /// In metres.
    pub position: [f32; 3],
    /// How it is turned.
    pub rotation: PackedRotation,
}

/// Some or all of the pedestrians' poses at one tick. Like a [`TrafficBatch`](super::TrafficBatch),
/// it may be lost or overtaken.
#[derive(Message, Clone, Copy, Debug, Default, PartialEq)]
#[message(library_id = 14, delivery = unreliable, lane = 16, to_client)]
pub struct PedestrianTransformBatch<'a> {
    /// When the poses were taken.
    pub tick: Tick,
    /// The poses.
    pub transforms: Records<'a, PedestrianTransform>,
}

impl PedestrianTransformBatch<'_> {
    /// Cuts it into batches that stand alone and each encode to at most `max_bytes`, as
    /// [`Records::split`] does.
    pub fn split(self, max_bytes: usize) -> impl ExactSizeIterator<Item = Self> + Clone {
        let parts = self.transforms.split(max_bytes.saturating_sub(TICK_BYTES));
        parts.map(move |transforms| Self { transforms, ..self })
    }
}

/// What a pedestrian is doing. The game defines the values.
#[derive(Message, Record, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[message(library_id = 15, lane = 16, to_client)]
#[repr(C)]
pub struct PedestrianState {
    /// Which pedestrian.
    pub id: PedestrianId,
    /// Such as idle, crossing or talking.
    pub action: u8,
    /// Switches that add to the action.
    pub action_flags: u8,
    /// Such as walking or running.
    pub movement: u8,
    /// The animation that plays.
    pub animation: u8,
}

/// Who is in charge of a pedestrian's animation.
#[derive(Message, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[message(library_id = 16, lane = 16, to_client)]
#[repr(C)]
pub struct PedestrianCustomAnim {
    /// Which pedestrian.
    pub id: PedestrianId,
    /// Whether a custom animation plays.
    pub custom_animation: bool,
    /// Whether the game's own animator state is in force.
    pub custom_animator_state: bool,
}

/// A pedestrian has been knocked down, and physics takes over.
#[derive(Message, Clone, Copy, Debug, Default, PartialEq)]
#[message(library_id = 17, lane = 16, to_client)]
#[repr(C)]
pub struct PedestrianRagdoll {
    /// Which pedestrian.
    pub id: PedestrianId,
    /// Where it was hit, in metres.
    pub position: [f32; 3],
    /// How it was turned.
    pub rotation: PackedRotation,
    /// Which way it is pushed. It is sent as given, not normalised.
    pub force_direction: [f32; 3],
    /// How hard it is pushed.
    pub force_multiplier: f32,
    /// The game's number for what hit it.
    pub damage_type: u8,
}

/// Asks the server for a [`PedestrianInitialStateSnapshot`].
#[derive(Message, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[message(library_id = 18, lane = 16, to_server)]
pub struct PedestrianInitialStateRequest;

/// All that a late joiner needs to know of one pedestrian, in 34 bytes.
#[derive(Wire, Record, Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct LivePedestrian {
    /// Its spawn, with its present pose.
    pub spawn: PedestrianSpawn,
    /// Its present state, under the same id.
    pub state: PedestrianState,
}

/// Every live pedestrian, in one part or several.
///
/// A whole snapshot has both `first` and `last` set; [`split`](Self::split) makes the parts.
#[derive(Message, Clone, Copy, Debug, PartialEq)]
#[message(library_id = 19, lane = 16, to_client)]
pub struct PedestrianInitialStateSnapshot<'a> {
    /// Whether the snapshot begins with this part.
    pub first: bool,
    /// Whether this part completes the snapshot.
    pub last: bool,
    /// The pedestrians in this part.
    pub pedestrians: Records<'a, LivePedestrian>,
}

impl<'a> PedestrianInitialStateSnapshot<'a> {
    /// The two switches, once padded.
    const HEADER_BYTES: usize = 1;

    /// A whole snapshot.
    pub const fn new(pedestrians: &'a [LivePedestrian]) -> Self {
        Self { first: true, last: true, pedestrians: Records::new(pedestrians) }
    }

    /// Cuts it into parts that each encode to at most `max_bytes`, as [`Records::split`] does.
    /// Only the first keeps `first`, and only the last keeps `last`.
    pub fn split(self, max_bytes: usize) -> impl ExactSizeIterator<Item = Self> + Clone {
        let parts = self.pedestrians.split(max_bytes.saturating_sub(Self::HEADER_BYTES));
        let last_index = parts.len() - 1;
        parts.enumerate().map(move |(index, pedestrians)| Self {
            first: self.first && index == 0,
            last: self.last && index == last_index,
            pedestrians,
        })
    }
}
