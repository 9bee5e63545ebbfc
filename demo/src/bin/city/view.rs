//! How far a client sees, and from where.

use netcore::ClientId;
use netcore_city::{Frame, Row};

/// Its multiples fall evenly between whole numbers, however many are taken.
const GOLDEN_RATIO: f64 = 1.618_033_988_749_895;

/// How far a client sees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum View {
    All,
    Metres(f32),
}

impl View {
    /// A view goes with the request to join, so that the server never sends what lies beyond it.
    pub(crate) fn to_join_data(self) -> Vec<u8> {
        match self {
            Self::All => Vec::new(),
            Self::Metres(metres) => metres.to_le_bytes().into(),
        }
    }

    pub(crate) fn from_join_data(bytes: &[u8]) -> Option<Self> {
        if bytes.is_empty() {
            return Some(Self::All);
        }
        let metres = f32::from_le_bytes(bytes.try_into().ok()?);
        (metres >= 0.0).then_some(Self::Metres(metres))
    }
}

/// Follows one entity, and when that ends the nearest other.
///
/// Its path depends only on the client's id and the frames, so the demo can retrace it.
#[derive(Debug)]
pub(crate) struct Camera {
    radius_m: f32,
    /// How far down the first frame's rows its entity is, from 0 to 1.
    pick: f64,
    /// The entity's id and position.
    subject: Option<(u32, [f32; 3])>,
}

impl Camera {
    /// A client that sees everything has none.
    pub(crate) fn new(client: ClientId, view: View) -> Option<Self> {
        let View::Metres(radius_m) = view else { return None };
        Some(Self { radius_m, pick: (client.get() as f64 * GOLDEN_RATIO).fract(), subject: None })
    }

    pub(crate) fn follow(&mut self, frame: &Frame) {
        let row = match self.subject {
            None => frame.rows.get((self.pick * frame.rows.len() as f64) as usize),
            Some((id, position)) => frame.row(id).or_else(|| {
                let remoteness = |row: &Row| distance_squared(row.position, position);
                frame.rows.iter().min_by(|a, b| remoteness(a).total_cmp(&remoteness(b)))
            }),
        };
        self.subject = row.map(|row| (row.id, row.position)).or(self.subject);
    }

    pub(crate) fn position(&self) -> [f32; 3] {
        self.subject.map_or([0.0; 3], |(_, position)| position)
    }

    pub(crate) fn radius_m(&self) -> f32 {
        self.radius_m
    }

    pub(crate) fn sees(&self, row: &Row) -> bool {
        distance_squared(row.position, self.position()) <= self.radius_m.powi(2)
    }
}

pub(crate) fn distance_squared(from: [f32; 3], to: [f32; 3]) -> f32 {
    from.iter().zip(to).map(|(from, to)| (to - from).powi(2)).sum()
}
