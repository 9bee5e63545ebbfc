use super::Sight;
use crate::city::CityError;
use crate::prediction::InputConfig;
use crate::replication::{Axis, Pose, ReplicationConfig};

/// How a city's server works. Start from [`default`](Self::default) and set fields.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CityServerConfig {
    /// Its `up` must stay y, and `sees_all_at_first` is not used.
    pub replication: ReplicationConfig,
    /// How input is buffered.
    pub input: InputConfig,
    /// Where players appear, taken in turn. Default: the origin.
    pub spawn_points: Vec<Pose>,
    /// What a client sees, until it is [given](super::CityServer::set_sight) its own.
    pub sight: Sight,
    /// How far from a vehicle's position a player may be, to get in. A client sees moving traffic a
    /// few metres behind where it is. Default: 6.
    pub reach_m: f32,
    /// How fast a vehicle may be going when a player asks to get out. Default: 5.
    pub max_exit_speed_m_s: f32,
    /// A vehicle that moves faster than this is taken to have teleported. Default: 100.
    pub top_vehicle_speed_m_s: f32,
    /// The same for a pedestrian. Default: 20.
    pub top_pedestrian_speed_m_s: f32,
}

impl Default for CityServerConfig {
    fn default() -> Self {
        Self {
            replication: ReplicationConfig::default(),
            input: InputConfig::default(),
            spawn_points: vec![Pose::default()],
            sight: Sight::default(),
            reach_m: 6.0,
            max_exit_speed_m_s: 5.0,
            top_vehicle_speed_m_s: 100.0,
            top_pedestrian_speed_m_s: 20.0,
        }
    }
}

impl CityServerConfig {
    pub(super) fn prepare(&mut self) -> Result<(), CityError> {
        self.replication.sees_all_at_first = false;
        let limits = [
            self.reach_m,
            self.max_exit_speed_m_s,
            self.top_vehicle_speed_m_s,
            self.top_pedestrian_speed_m_s,
        ];
        if self.replication.up != Axis::Y {
            Err(CityError::Invalid("a city's up axis is y"))
        } else if self.spawn_points.is_empty() || !self.spawn_points.iter().all(Pose::is_finite) {
            Err(CityError::Invalid("spawn_points must be finite, and at least one"))
        } else if !limits.iter().all(|&limit| limit >= 0.0) {
            Err(CityError::Invalid("the reach and the speeds must be zero or more"))
        } else {
            self.sight.check()
        }
    }
}
