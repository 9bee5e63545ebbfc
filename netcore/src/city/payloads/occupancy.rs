//! Getting into and out of vehicles: a client asks, and the server announces or refuses.

use super::{PlayerId, VehicleId};
use crate::replication::Replicated;
use crate::{Message, Wire};

/// Why the server refused to let a player in or out.
///
/// Every byte is valid. Those from 128 up are the game's to define.
#[derive(Wire, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct RefusalReason(pub u8);

impl RefusalReason {
    /// No reason is given.
    pub const UNSPECIFIED: Self = Self(0);
    /// The vehicle does not exist.
    pub const NO_SUCH_VEHICLE: Self = Self(1);
    /// The vehicle has no free seat.
    pub const OCCUPIED: Self = Self(2);
    /// The player is too far from the vehicle.
    pub const TOO_FAR: Self = Self(3);
    /// The vehicle is locked.
    pub const LOCKED: Self = Self(4);
    /// The player is already in a vehicle.
    pub const ALREADY_INSIDE: Self = Self(5);
    /// The player is not in this vehicle.
    pub const NOT_INSIDE: Self = Self(6);
    /// The vehicle is moving too fast.
    pub const MOVING: Self = Self(7);
}

/// One of a vehicle's seats, which are numbered from the driver's.
#[derive(Wire, Replicated, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Seat(pub u8);

impl Seat {
    /// The driver's.
    pub const DRIVER: Self = Self(0);
    /// In a request, the first free seat other than the driver's.
    pub const ANY_PASSENGER: Self = Self(u8::MAX);
}

/// Defines a message about one player and one vehicle.
macro_rules! occupancy {
    ($(#[$attribute:meta])* $name:ident { $($extra_fields:tt)* }) => {
        #[derive(Message, Clone, Copy, Debug, Default, PartialEq, Eq)]
        $(#[$attribute])*
        #[repr(C)]
        pub struct $name {
            /// Which vehicle.
            pub vehicle: VehicleId,
            /// Which player. In a request, the server must check that it is one of the sender's.
            pub player: PlayerId,
            $($extra_fields)*
        }
    };
}

occupancy! {
    /// A player asks to get into a vehicle, as its driver.
    #[message(library_id = 24, lane = 16, to_server)]
    VehicleEnterRequest {}
}

occupancy! {
    /// A player has got into a vehicle.
    #[message(library_id = 25, lane = 16, to_client)]
    VehicleEntered {}
}

occupancy! {
    /// A player may not get into a vehicle.
    #[message(library_id = 26, lane = 16, to_client)]
    VehicleEnterRefused {
        /// Why not.
        pub reason: RefusalReason,
    }
}

occupancy! {
    /// A player asks to get out of a vehicle.
    #[message(library_id = 27, lane = 16, to_server)]
    VehicleExitRequest {}
}

occupancy! {
    /// A player has got out of a vehicle.
    #[message(library_id = 28, lane = 16, to_client)]
    VehicleExited {}
}

occupancy! {
    /// A player may not get out of a vehicle.
    #[message(library_id = 29, lane = 16, to_client)]
    VehicleExitRefused {
        /// Why not.
        pub reason: RefusalReason,
    }
}

occupancy! {
    /// A player asks for one of a vehicle's seats.
    #[message(library_id = 30, lane = 16, to_server)]
    VehicleSeatRequest {
        /// Which seat.
        pub seat: Seat,
    }
}
