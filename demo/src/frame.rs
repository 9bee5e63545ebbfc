//! The state of a city at one tick.

use std::cmp::Ordering;

/// Every entity and traffic light at one tick.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frame {
    /// The entities, in rising order of id.
    pub rows: Vec<Row>,
    /// The traffic lights. A light's id is its index.
    pub lights: Vec<Light>,
}

impl Frame {
    /// The rows of one kind.
    pub fn rows_of(&self, kind: Kind) -> impl Iterator<Item = &Row> + Clone {
        self.rows.iter().filter(move |row| row.kind == kind)
    }

    /// The row with this id.
    pub fn row(&self, id: u32) -> Option<&Row> {
        self.rows.binary_search_by_key(&id, |row| row.id).ok().map(|index| &self.rows[index])
    }

    /// Becomes a copy of `other`, in the memory that it already has.
    pub fn copy_from(&mut self, other: &Self) {
        self.rows.clone_from(&other.rows);
        self.lights.clone_from(&other.lights);
    }

    /// What became of each entity of either frame, in rising order of id.
    pub fn changes_since<'a>(&'a self, earlier: &'a Self) -> impl Iterator<Item = Change<'a>> {
        let (mut before, mut now) = (earlier.rows.iter().peekable(), self.rows.iter().peekable());
        std::iter::from_fn(move || {
            let order = match (before.peek(), now.peek()) {
                (Some(before), Some(now)) => before.id.cmp(&now.id),
                (Some(_), None) => Ordering::Less,
                (None, _) => Ordering::Greater,
            };
            Some(match order {
                Ordering::Less => Change::Despawned(before.next()?),
                Ordering::Equal => Change::Stayed { before: before.next()?, now: now.next()? },
                Ordering::Greater => Change::Spawned(now.next()?),
            })
        })
    }
}

/// What became of one entity between two frames.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change<'a> {
    /// It is only in the later frame.
    Spawned(&'a Row),
    /// It is in both.
    Stayed {
        /// Its earlier row.
        before: &'a Row,
        /// Its later row.
        now: &'a Row,
    },
    /// It is only in the earlier frame.
    Despawned(&'a Row),
}

/// One entity at one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Row {
    /// Unique among all kinds, and never used again.
    pub id: u32,
    /// What it is.
    pub kind: Kind,
    /// A vehicle's model or a pedestrian's skin.
    pub model: u8,
    /// Whether its brake lights are on.
    pub braking: bool,
    /// Metres east, up and north.
    pub position: [f32; 3],
    /// Where it faces, clockwise from north.
    pub yaw_degrees: f32,
    /// Its own idea of its speed, which need not match its change in position.
    pub speed_m_s: f32,
}

/// What an entity is. `as u8` gives its byte in a trace.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A car, van or bus.
    #[default]
    Vehicle = 0,
    /// Someone on foot.
    Pedestrian = 1,
}

impl Kind {
    /// The kind with this byte.
    pub fn from_byte(byte: u8) -> Option<Self> {
        [Self::Vehicle, Self::Pedestrian].get(usize::from(byte)).copied()
    }
}

/// What a traffic light shows. `as u8` gives its byte in a trace.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Light {
    /// Stop.
    Red = 0,
    /// About to turn green.
    RedYellow = 1,
    /// Go.
    Green = 2,
    /// About to turn red.
    Yellow = 3,
    /// Dark.
    #[default]
    Off = 4,
}

impl Light {
    /// The state with this byte.
    pub fn from_byte(byte: u8) -> Option<Self> {
        [Self::Red, Self::RedYellow, Self::Green, Self::Yellow, Self::Off]
            .get(usize::from(byte))
            .copied()
    }
}
