//! Every payload in `protocol/payloads.md`.

use netcore::Message;
use netcore::city::*;

use crate::sample::{sample_struct, sample_through};
use crate::support::{Vectors, format_tests};

sample_through! {
    VehicleId: u32 => VehicleId;
    PedestrianId: u32 => PedestrianId;
    TrafficLightId: u32 => TrafficLightId;
    PlayerId: u32 => PlayerId;
    RefusalReason: u8 => RefusalReason;
    Seat: u8 => Seat;
    VehicleStateFlags: u8 => |bits| VehicleStateFlags::from_bits(bits & 15).unwrap();
}
sample_struct!(VehicleSnapshot { id position velocity yaw throttle steering flags });
sample_struct!(PedestrianTransform { id position rotation });
sample_struct!(LivePedestrian { spawn state });

fn check_route<M: Message>() {
    let specified = &Vectors::load("payloads").0[M::NAME];
    assert!(M::ID.is_library());
    assert_eq!(specified["library_id"], M::ID.number());
    assert_eq!(specified["delivery"], format!("{:?}", M::CHANNEL.delivery()));
    assert_eq!(specified["lane"], M::CHANNEL.lane());
    assert_eq!(specified["direction"], format!("{:?}", M::DIRECTION));
    assert_eq!(specified["layout"], format!("{:016x}", M::LAYOUT.to_bits()));
}

macro_rules! payloads {
    ($($module:ident: $name:ident $(<$lifetime:lifetime>)? { $($field:ident)* })*) => {
        $(
            sample_struct!($name $(<$lifetime>)? { $($field)* });
            format_tests!(
                $module,
                "payloads",
                stringify!($name),
                $name,
                #[test]
                fn has_the_specified_id_route_and_layout() {
                    check_route::<$name>();
                }
            );
        )*

        #[test]
        fn no_golden_vector_goes_unchecked() {
            Vectors::load("payloads").assert_names_are(&[$($name::NAME),*]);
        }

        #[test]
        fn no_two_payloads_share_an_id() {
            let ids = [$($name::ID),*];
            assert_eq!(std::collections::HashSet::from(ids).len(), ids.len());
        }
    };
}
payloads! {
    traffic_batch: TrafficBatch<'static> { tick vehicles }
    vehicle_spawn: VehicleSpawn { id model position rotation }
    vehicle_despawn: VehicleDespawn { id }
    vehicle_input: VehicleInput { steering throttle handbrake }
    pedestrian_spawn: PedestrianSpawn { id skin animation_speed position rotation }
    pedestrian_despawn: PedestrianDespawn { id }
    transform_batch: PedestrianTransformBatch<'static> { tick transforms }
    pedestrian_state: PedestrianState { id action action_flags movement animation }
    custom_anim: PedestrianCustomAnim { id custom_animation custom_animator_state }
    ragdoll: PedestrianRagdoll { id position rotation force_direction force_multiplier damage_type }
    initial_state_request: PedestrianInitialStateRequest {}
    initial_state: PedestrianInitialStateSnapshot<'static> { first last pedestrians }
    light: TrafficLightSnapshot { id state }
    light_batch: TrafficLightBatch<'static> { lights }
    player_ready: PlayerReady {}
    cull_point: CullPoint { position view projection }
    enter_request: VehicleEnterRequest { vehicle player }
    entered: VehicleEntered { vehicle player }
    enter_refused: VehicleEnterRefused { vehicle player reason }
    exit_request: VehicleExitRequest { vehicle player }
    exited: VehicleExited { vehicle player }
    exit_refused: VehicleExitRefused { vehicle player reason }
    seat_request: VehicleSeatRequest { vehicle player seat }
}
