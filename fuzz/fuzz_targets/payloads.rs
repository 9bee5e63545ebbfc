//! Gives the same bytes to the decoder of every city payload, and of an effect.

#![no_main]

use netcore::character::shooter::EffectFired;
use netcore::city::*;
use netcore_fuzz::{check_records, decode_canonical};

macro_rules! decode_each {
    ($bytes:ident: $($payload:ty),*) => {$(
        decode_canonical::<$payload>($bytes);
    )*};
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    decode_each!(bytes:
        VehicleSpawn, VehicleDespawn, VehicleInput,
        PedestrianSpawn, PedestrianDespawn, PedestrianState, PedestrianCustomAnim,
        PedestrianRagdoll, PedestrianInitialStateRequest,
        TrafficLightSnapshot, PlayerReady, CullPoint,
        VehicleEnterRequest, VehicleSeatRequest, VehicleEntered, VehicleEnterRefused,
        VehicleExitRequest, VehicleExited, VehicleExitRefused,
        EffectFired
    );
    if let Some(batch) = decode_canonical::<TrafficBatch>(bytes) {
        check_records(batch.vehicles);
    }
    if let Some(batch) = decode_canonical::<PedestrianTransformBatch>(bytes) {
        check_records(batch.transforms);
    }
    if let Some(part) = decode_canonical::<PedestrianInitialStateSnapshot>(bytes) {
        check_records(part.pedestrians);
    }
    if let Some(batch) = decode_canonical::<TrafficLightBatch>(bytes) {
        check_records(batch.lights);
    }

    // A count that fits the length is hard to hit by chance, so supply one.
    let count = (bytes.len() / 26).min(127);
    let framed = [&[0, 0, 0, 0, count as u8], &bytes[..count * 26]].concat();
    if let Some(batch) = decode_canonical::<TrafficBatch>(&framed) {
        check_records(batch.vehicles);
    }
});
