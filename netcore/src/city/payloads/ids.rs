use std::fmt;

use crate::Wire;
use crate::replication::Replicated;
use crate::wire::Record;

macro_rules! ids {
    ($($(#[$doc:meta])* $id:ident)*) => {$(
        $(#[$doc])*
        #[derive(Wire, Record, Replicated)]
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(transparent)]
        pub struct $id(pub u32);

        impl fmt::Display for $id {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(formatter)
            }
        }
    )*};
}
ids! {
    /// Names a vehicle. The game chooses the number.
    VehicleId
    /// Names a pedestrian.
    PedestrianId
    /// Names a traffic light. The game chooses the number.
    TrafficLightId
    /// Names a player.
    PlayerId
}
