//! Each library used in its fastest safe way, reusing buffers wherever its API allows.

use naia_serde::Serde;
use netcore::Tick;
use netcore::city::{TrafficBatch, VehicleSnapshot};
use netcore::wire::{self, Records};
use rkyv::rancor::Failure;
use rkyv::util::AlignedVec;

const BUFFER_BYTES: usize = 40_000;

pub trait Contender: Default {
    const NAME: &str;
    type Snapshot: From<VehicleSnapshot> + PartialEq;

    #[allow(clippy::ptr_arg, reason = "rkyv and naia encode a `Vec`, not a slice")]
    fn encode(&mut self, values: &Vec<Self::Snapshot>) -> &[u8];

    /// Validates `bytes`, and copies every snapshot to the empty `out`.
    fn decode(&mut self, bytes: &[u8], out: &mut Vec<Self::Snapshot>);
}

/// The same fields as plain numbers. So the peers are spared our checks for NaN and unknown flags.
#[derive(
    Clone,
    Copy,
    PartialEq,
    rkyv::Archive,
    rkyv::Serialize,
    rkyv::Deserialize,
    bitcode::Encode,
    bitcode::Decode,
    serde::Serialize,
    serde::Deserialize,
    naia_serde::SerdeInternal,
)]
#[repr(C)]
pub struct Plain {
    id: u32,
    position: [f32; 3],
    velocity: [u16; 3],
    yaw: u8,
    throttle: i8,
    steering: i8,
    flags: u8,
}

impl From<VehicleSnapshot> for Plain {
    fn from(vehicle: VehicleSnapshot) -> Self {
        Self {
            id: vehicle.id.0,
            position: vehicle.position,
            velocity: vehicle.velocity.to_bits(),
            yaw: vehicle.yaw.to_bits(),
            throttle: vehicle.throttle,
            steering: vehicle.steering,
            flags: vehicle.flags.to_bits(),
        }
    }
}

/// A snapshot that is in its wire form already.
#[derive(Clone, Copy, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Packed([u8; 26]);

impl From<VehicleSnapshot> for Packed {
    fn from(vehicle: VehicleSnapshot) -> Self {
        Self(wire::encode(&vehicle, &mut [0; 26]).unwrap().try_into().unwrap())
    }
}

/// The floor: one copy of 26 bytes a snapshot, with no checks.
#[derive(Default)]
pub struct Memcpy(Vec<u8>);

impl Contender for Memcpy {
    const NAME: &str = "memcpy";
    type Snapshot = Packed;

    fn encode(&mut self, values: &Vec<Packed>) -> &[u8] {
        self.0.clear();
        self.0.extend_from_slice(bytemuck::cast_slice(values));
        &self.0
    }

    fn decode(&mut self, bytes: &[u8], out: &mut Vec<Packed>) {
        out.extend_from_slice(bytemuck::cast_slice(bytes));
    }
}

#[derive(Default)]
pub struct Netcore(Vec<u8>);

impl Contender for Netcore {
    const NAME: &str = "netcore";
    type Snapshot = VehicleSnapshot;

    fn encode(&mut self, values: &Vec<VehicleSnapshot>) -> &[u8] {
        self.0.resize(BUFFER_BYTES, 0);
        let batch = TrafficBatch { tick: Tick::new(1), vehicles: Records::new(values) };
        wire::encode(&batch, &mut self.0).unwrap()
    }

    fn decode(&mut self, bytes: &[u8], out: &mut Vec<VehicleSnapshot>) {
        wire::decode::<TrafficBatch>(bytes).unwrap().vehicles.append_to(out);
    }
}

#[derive(Default)]
pub struct Rkyv(AlignedVec);

impl Contender for Rkyv {
    const NAME: &str = "rkyv";
    type Snapshot = Plain;

    fn encode(&mut self, values: &Vec<Plain>) -> &[u8] {
        self.0.clear();
        rkyv::api::high::to_bytes_in::<_, Failure>(values, &mut self.0).unwrap();
        &self.0
    }

    fn decode(&mut self, bytes: &[u8], out: &mut Vec<Plain>) {
        let archived = rkyv::access::<rkyv::Archived<Vec<Plain>>, Failure>(bytes).unwrap();
        out.extend(
            archived.iter().map(|value| rkyv::api::low::deserialize::<_, Failure>(value).unwrap()),
        );
    }
}

#[derive(Default)]
pub struct Bitcode(bitcode::Buffer);

impl Contender for Bitcode {
    const NAME: &str = "bitcode";
    type Snapshot = Plain;

    fn encode(&mut self, values: &Vec<Plain>) -> &[u8] {
        self.0.encode(values)
    }

    fn decode(&mut self, bytes: &[u8], out: &mut Vec<Plain>) {
        *out = self.0.decode(bytes).unwrap();
    }
}

#[derive(Default)]
pub struct Postcard(Vec<u8>);

impl Contender for Postcard {
    const NAME: &str = "postcard";
    type Snapshot = Plain;

    fn encode(&mut self, values: &Vec<Plain>) -> &[u8] {
        self.0.resize(BUFFER_BYTES, 0);
        postcard::to_slice(values, &mut self.0).unwrap()
    }

    fn decode(&mut self, bytes: &[u8], out: &mut Vec<Plain>) {
        *out = postcard::from_bytes(bytes).unwrap();
    }
}

#[derive(Default)]
pub struct Naia(Vec<u8>);

impl Contender for Naia {
    const NAME: &str = "naia-serde";
    type Snapshot = Plain;

    fn encode(&mut self, values: &Vec<Plain>) -> &[u8] {
        // Its other writer holds only one datagram.
        let mut writer = naia_serde::FileBitWriter::new();
        values.ser(&mut writer);
        self.0 = writer.to_vec();
        &self.0
    }

    fn decode(&mut self, bytes: &[u8], out: &mut Vec<Plain>) {
        *out = Vec::de(&mut naia_serde::BitReader::new(bytes)).unwrap();
    }
}
