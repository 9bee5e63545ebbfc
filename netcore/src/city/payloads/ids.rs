use std::fmt;

use crate::Wire;
use crate::wire::Record;

macro_rules! ids {
    ($($(#[$doc:meta])* $id:ident)*) => {$(
        $(#[$doc])*
        #[derive(Wire, Record, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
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
    /// Names a pedestrian. The game chooses the number.
    PedestrianId
    /// Names a traffic light. The game chooses the number.
    TrafficLightId
    /// Names a player. The game chooses the number.
    PlayerId
}
