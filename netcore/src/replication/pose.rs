/// Where an entity is, in metres, and how it is turned. `docs/axes.md` states the conventions.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pose {
    /// In the world, or in the parent's space when the server sets a child's pose.
    pub position: [f32; 3],
    /// Either form may be set. A client gets the form of the entity's [`Motion`](super::Motion).
    pub rotation: Rotation,
}

/// How an entity is turned.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rotation {
    /// An angle about the up axis. Whole turns may be added or taken away on the way.
    YawDegrees(f32),
    /// `[x, y, z, w]`. It need not be normalised, and all zeros stands for no rotation.
    Quaternion([f32; 4]),
}

/// One of the world's axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    /// The first coordinate.
    X,
    /// The second coordinate.
    Y,
    /// The third coordinate.
    Z,
}

const IDENTITY: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

impl Pose {
    /// A pose that is not turned.
    #[inline]
    pub const fn at(position: [f32; 3]) -> Self {
        Self::with_yaw(position, 0.0)
    }

    /// A pose that is turned about the up axis only.
    #[inline]
    pub const fn with_yaw(position: [f32; 3], degrees: f32) -> Self {
        Self { position, rotation: Rotation::YawDegrees(degrees) }
    }

    /// A pose with any rotation.
    #[inline]
    pub const fn with_quaternion(position: [f32; 3], quaternion: [f32; 4]) -> Self {
        Self { position, rotation: Rotation::Quaternion(quaternion) }
    }

    /// Whether no part of it is NaN or infinite.
    #[inline]
    pub fn is_finite(&self) -> bool {
        // Anything finite times zero is zero, and one comparison is cheaper than seven.
        let rotation = match self.rotation {
            Rotation::YawDegrees(degrees) => degrees * 0.0,
            Rotation::Quaternion(parts) => parts.map(|part| part * 0.0).iter().sum(),
        };
        self.position.map(|part| part * 0.0).iter().sum::<f32>() + rotation == 0.0
    }

    /// This pose, given in the space of `parent`, in the space that `parent` is given in.
    #[must_use]
    pub fn within(self, parent: Self, up: Axis) -> Self {
        Self {
            position: along(parent.position, parent.rotation.rotate(self.position, up), 1.0),
            rotation: parent.rotation.after(self.rotation, up),
        }
    }

    /// This pose in the space of `parent`: what [`within`](Self::within) undoes.
    #[must_use]
    pub fn relative_to(self, parent: Self, up: Axis) -> Self {
        let back = parent.rotation.inverse();
        Self {
            position: back.rotate(difference(self.position, parent.position), up),
            rotation: back.after(self.rotation, up),
        }
    }

    /// The pose that lies `fraction` of the way to `to`, turning the shorter way round.
    #[must_use]
    pub fn interpolate(self, to: Self, fraction: f32, up: Axis) -> Self {
        Self {
            position: along(self.position, difference(to.position, self.position), fraction),
            rotation: self.rotation.interpolate(to.rotation, fraction, up),
        }
    }
}

impl Default for Rotation {
    fn default() -> Self {
        Self::YawDegrees(0.0)
    }
}

impl Rotation {
    /// The unit quaternion, in a world with this up axis.
    pub fn to_quaternion(self, up: Axis) -> [f32; 4] {
        match self {
            Self::Quaternion(parts) => normalize(parts),
            Self::YawDegrees(degrees) => {
                let mut parts = [0.0; 4];
                (parts[up as usize], parts[3]) = (degrees.to_radians() / 2.0).sin_cos();
                parts
            }
        }
    }

    /// The vector, turned by this rotation.
    pub fn rotate(self, [x, y, z]: [f32; 3], up: Axis) -> [f32; 3] {
        let turn = self.to_quaternion(up);
        let [x, y, z, _] = multiply(multiply(turn, [x, y, z, 0.0]), conjugate(turn));
        [x, y, z]
    }

    /// The rotation that undoes this one.
    #[must_use]
    pub fn inverse(self) -> Self {
        match self {
            Self::YawDegrees(degrees) => Self::YawDegrees(-degrees),
            Self::Quaternion(parts) => Self::Quaternion(conjugate(parts)),
        }
    }

    /// The rotation of turning by `first`, and then by this.
    #[must_use]
    pub fn after(self, first: Self, up: Axis) -> Self {
        match (self, first) {
            (Self::YawDegrees(outer), Self::YawDegrees(inner)) => Self::YawDegrees(outer + inner),
            _ => Self::Quaternion(multiply(self.to_quaternion(up), first.to_quaternion(up))),
        }
    }

    pub(crate) fn interpolate(self, to: Self, fraction: f32, up: Axis) -> Self {
        match (self, to) {
            (Self::YawDegrees(from), Self::YawDegrees(to)) => {
                Self::YawDegrees(from + turn_degrees(from, to) * fraction)
            }
            _ => Self::Quaternion(slerp(self.to_quaternion(up), to.to_quaternion(up), fraction)),
        }
    }

    /// The part of the rotation that is about the up axis.
    #[inline]
    pub fn to_yaw_degrees(self, up: Axis) -> f32 {
        match self {
            Self::YawDegrees(degrees) => degrees,
            Self::Quaternion(parts) => 2.0 * parts[up as usize].atan2(parts[3]).to_degrees(),
        }
    }
}

/// The shorter way round from one angle to another.
#[inline]
pub(crate) fn turn_degrees(from: f32, to: f32) -> f32 {
    // Adding and taking away this much rounds to a whole number, without a call to `round`.
    const ROUNDER: f32 = 12_582_912.0;
    let turn = to - from;
    turn - ((turn * (1.0 / 360.0) + ROUNDER) - ROUNDER) * 360.0
}

pub(crate) fn dot<const N: usize>(a: [f32; N], b: [f32; N]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[inline]
pub(crate) fn difference(a: [f32; 3], b: [f32; 3]) -> [f32; 3] {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

/// `origin + direction * amount`.
#[inline]
pub(crate) fn along(origin: [f32; 3], direction: [f32; 3], amount: f32) -> [f32; 3] {
    std::array::from_fn(|axis| origin[axis] + direction[axis] * amount)
}

#[inline]
pub(crate) fn length_squared([x, y, z]: [f32; 3]) -> f32 {
    x * x + y * y + z * z
}

/// Turns at a steady pace, the shorter way round, between two unit quaternions.
pub(crate) fn slerp(from: [f32; 4], to: [f32; 4], fraction: f32) -> [f32; 4] {
    let cosine = dot(from, to);
    let angle = cosine.abs().min(1.0).acos();
    let weight = |share: f32| if angle < 1e-3 { share } else { (angle * share).sin() };
    let (kept, gained) = (weight(1.0 - fraction), weight(fraction) * cosine.signum());
    normalize(std::array::from_fn(|part| from[part] * kept + to[part] * gained))
}

fn normalize(parts: [f32; 4]) -> [f32; 4] {
    let length = parts.iter().map(|&part| f64::from(part).powi(2)).sum::<f64>().sqrt();
    if length > 0.0 && length.is_finite() {
        parts.map(|part| (f64::from(part) / length) as f32)
    } else {
        IDENTITY
    }
}

fn conjugate([x, y, z, w]: [f32; 4]) -> [f32; 4] {
    [-x, -y, -z, w]
}

fn multiply([ax, ay, az, aw]: [f32; 4], [bx, by, bz, bw]: [f32; 4]) -> [f32; 4] {
    [
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
        aw * bw - ax * bx - ay * by - az * bz,
    ]
}
