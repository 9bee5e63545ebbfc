//! Where predicted entities are shown: between two steps, with corrections and switches blended.

use super::blend::Offset;
use super::{PredictionConfig, PredictionEvent};
use crate::prediction::snapshot::{Member, Snapshot};
use crate::replication::pose::{along, difference, length_squared};
use crate::replication::server::MAX_ANCESTORS;
use crate::replication::{Axis, EntityId, Pose, PrefabId, ReplicationClient};
use crate::time::{Instant, Tick, TickRate, TickTime};

/// A switch between the predicted time and the displayed one fades over this many times their gap.
/// Any faster than once, and something that moves steadily would be shown going backwards.
const SWITCH_FADE: f32 = 1.5;

#[derive(Debug, Default)]
pub(super) struct Figures {
    /// In the order of their ids.
    figures: Vec<Figure>,
    /// A bit for each figure's index, modulo 256, so that a crowd passes without a search.
    marks: [u64; 4],
    shown_at: Option<Instant>,
}

/// An entity that is predicted, or that was and is still blending back.
#[derive(Debug)]
struct Figure {
    id: EntityId,
    /// Its kind, while it is predicted.
    predicted: Option<PrefabId>,
    is_confirmed: bool,
    track: Option<Track>,
    /// Where it was before a rollback, until the replay has got that far again.
    before_rollback: Option<Track>,
    offset: Option<Offset>,
    /// Set while it is shown from its track.
    shown: Option<Pose>,
}

/// Its poses at the end of the newest step that moved it, and of the one before.
#[derive(Clone, Copy, Debug)]
struct Track {
    tick: Tick,
    from: Pose,
    to: Pose,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Moment {
    pub(super) now: Instant,
    /// The newest step, and how much of it to show.
    pub(super) stepped: Option<(Tick, f32)>,
    pub(super) rate: TickRate,
}

impl Figures {
    /// `jumps` says whether this is a teleport, and if so whether the display has yet to make it.
    pub(super) fn place(&mut self, entity: EntityId, tick: Tick, pose: Pose, jumps: Option<bool>) {
        let figure = self.entry(entity);
        let from = match figure.track.filter(|_| jumps.is_none()) {
            Some(track) if track.tick == tick => track.from,
            Some(track) if track.tick + 1 == tick => track.to,
            _ => pose,
        };
        figure.track = Some(Track { tick, from, to: pose });
        if jumps == Some(true) {
            (figure.offset, figure.before_rollback) = (None, None);
        }
    }

    pub(super) fn begin_rollback(&mut self) {
        self.figures.iter_mut().for_each(|figure| figure.before_rollback = figure.track.take());
    }

    /// Turns what a rollback has changed into offsets.
    pub(super) fn end_step(&mut self, tick: Tick, config: &PredictionConfig, up: Axis) {
        for figure in &mut self.figures {
            if let Some(track) = figure.track
                && let Some(before) =
                    figure.before_rollback.take_if(|before| !before.tick.is_after(tick))
            {
                let shown = Offset::apply(figure.offset, before.to, up);
                let fade_s = figure.offset.map_or(0.0, |offset| offset.fade_s());
                let fade_s = fade_s.max(config.smoothing.as_secs_f32());
                let is_near =
                    Offset::between(track.to, before.to, 0.0, up).is_within(config.snap_m);
                figure.offset = is_near.then(|| Offset::between(track.to, shown, fade_s, up));
            }
        }
    }

    /// Reports which entities are predicted now and were not in the last frame, and the reverse.
    pub(super) fn announce(
        &mut self,
        current: &Snapshot,
        confirmed: &Snapshot,
        events: &mut Vec<PredictionEvent>,
    ) {
        for figure in &mut self.figures {
            // A rollback may give a key to a spawn of another kind.
            let prefab = current.member(figure.id).map(|member| member.prefab);
            if figure.predicted.take_if(|&mut was| Some(was) != prefab).is_some() {
                figure.is_confirmed = false;
                events.push(match figure.id.is_local() {
                    true => PredictionEvent::Despawned(figure.id),
                    false => PredictionEvent::Stopped(figure.id),
                });
            }
        }
        for &Member { id: entity, prefab, .. } in &current.members {
            let figure = self.entry(entity);
            if figure.predicted.replace(prefab).is_none() {
                events.push(match entity.is_local() {
                    true => PredictionEvent::Spawned { entity, prefab },
                    false => PredictionEvent::Started(entity),
                });
            }
            if let Some(made) = confirmed.member(entity).filter(|_| entity.is_local())
                && !std::mem::replace(&mut figure.is_confirmed, true)
            {
                events.push(PredictionEvent::Confirmed { entity, server_id: made.server_id });
            }
        }
    }

    pub(super) fn show(
        &mut self,
        moment: Moment,
        config: &PredictionConfig,
        display: &ReplicationClient,
    ) {
        let elapsed = self.shown_at.replace(moment.now).map(|then| moment.now - then);
        let (seconds, up) = (elapsed.unwrap_or_default().as_secs_f32(), display.up());
        for index in 0..self.figures.len() {
            let interpolated = self.interpolated_pose(display, self.figures[index].id, 0);
            let figure = &mut self.figures[index];
            figure.offset = figure.offset.and_then(|offset| offset.faded(seconds, up));
            let track = figure.track.or(figure.before_rollback.take());
            let Some(mut track) = track else { continue };
            if figure.shown.is_none() && track.from == track.to && !display.has_parent(figure.id) {
                // A first step has no pose before it, and would show a moving entity as standing.
                let velocity = display.velocity(figure.id).unwrap_or_default();
                track.from.position =
                    along(track.to.position, velocity, -1.0 / moment.rate.hertz() as f32);
            }
            let fraction = moment.stepped.filter(|&(tick, _)| tick == track.tick);
            // One that the newest step has not placed goes by the stream, if that has it.
            let is_on_track =
                figure.predicted.is_some() && (fraction.is_some() || interpolated.is_none());
            figure.track = is_on_track.then_some(track);
            let predicted =
                track.from.interpolate(track.to, fraction.map_or(1.0, |(_, part)| part), up);
            let switch = match (is_on_track, figure.shown) {
                (true, None) => {
                    // The display has yet to move on by this frame.
                    let way = difference(track.to.position, track.from.position);
                    interpolated.map(|mut was| {
                        was.position =
                            along(was.position, way, seconds * moment.rate.hertz() as f32);
                        (predicted, Offset::apply(figure.offset, was, up))
                    })
                }
                (false, Some(was)) => interpolated.map(|actual| (actual, was)),
                _ => None,
            };
            if let Some((actual, was)) = switch {
                let gap_ticks =
                    display.display_time().map(|time| TickTime::from(track.tick).since(time));
                let gap_ticks = gap_ticks.unwrap_or(0.0).max(0.0) as f32;
                let way_m =
                    length_squared(difference(track.to.position, track.from.position)).sqrt();
                let fade_s = SWITCH_FADE * gap_ticks / moment.rate.hertz() as f32;
                let offset =
                    Offset::between(actual, was, fade_s.max(config.smoothing.as_secs_f32()), up);
                figure.offset =
                    offset.is_within(config.snap_m + way_m * gap_ticks).then_some(offset);
            }
            figure.shown = is_on_track.then(|| Offset::apply(figure.offset, predicted, up));
        }
        self.figures.retain(|figure| {
            figure.predicted.is_some() || (figure.offset.is_some() && display.is_spawned(figure.id))
        });
        self.marks = [0; 4];
        self.figures
            .iter()
            .for_each(|figure| self.marks[figure.id.index() >> 6 & 3] |= mark(figure.id));
    }

    /// False means that the entity has no figure.
    #[inline]
    pub(super) fn may_have(&self, entity: EntityId) -> bool {
        self.marks[entity.index() >> 6 & 3] & mark(entity) != 0
    }

    pub(super) fn predicted_pose(&self, entity: EntityId) -> Option<Pose> {
        self.find(entity)?.shown
    }

    pub(super) fn predicted_poses(&self) -> impl Iterator<Item = (EntityId, Pose)> {
        self.figures.iter().filter_map(|figure| Some((figure.id, figure.shown?)))
    }

    /// `depth` counts the children that led here.
    pub(super) fn pose(
        &self,
        display: &ReplicationClient,
        entity: EntityId,
        depth: usize,
    ) -> Option<Pose> {
        let figure = self.find(entity);
        figure.and_then(|figure| figure.shown).or_else(|| {
            let pose = self.interpolated_pose(display, entity, depth)?;
            // A child sits where it belongs, whatever was left to blend from before it was attached.
            let offset =
                figure.filter(|_| !display.has_parent(entity)).and_then(|figure| figure.offset);
            Some(Offset::apply(offset, pose, display.up()))
        })
    }

    /// Its pose by the stream, in the world's space by where its parent is shown.
    fn interpolated_pose(
        &self,
        display: &ReplicationClient,
        entity: EntityId,
        depth: usize,
    ) -> Option<Pose> {
        let pose = display.local_pose(entity)?;
        if !display.has_parent(entity) {
            return Some(pose);
        }
        let parent = display.parent(entity).filter(|_| depth < MAX_ANCESTORS)?;
        if display.local_pose(parent).is_none() {
            return display.pose(entity);
        }
        Some(pose.within(self.pose(display, parent, depth + 1)?, display.up()))
    }

    fn find(&self, entity: EntityId) -> Option<&Figure> {
        self.search(entity).ok().map(|index| &self.figures[index])
    }

    fn search(&self, entity: EntityId) -> Result<usize, usize> {
        self.figures.binary_search_by_key(&entity, |figure| figure.id)
    }

    fn entry(&mut self, id: EntityId) -> &mut Figure {
        let index = self.search(id).unwrap_or_else(|index| {
            let figure = Figure {
                id,
                predicted: None,
                is_confirmed: false,
                track: None,
                before_rollback: None,
                offset: None,
                shown: None,
            };
            self.figures.insert(index, figure);
            index
        });
        &mut self.figures[index]
    }
}

#[inline]
fn mark(entity: EntityId) -> u64 {
    1 << (entity.index() & 63)
}
