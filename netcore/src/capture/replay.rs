use std::any::Any;
use std::fmt;
use std::time::Duration;

use super::checkpoints::Checkpoints;
use super::entry::{Carried, Entry};
use super::{Capture, CaptureError, RecordedConnection};
use crate::replication::Follower;
use crate::service::{Key, MessageId, Network, Playback, Script, Side};
use crate::time::{Instant, TickTime};

/// A seek plays this much before its target at once, since the display runs behind the stream.
const RUN_UP: Duration = Duration::from_secs(1);
const MAX_SPEED: f64 = 1000.0;
/// Prediction's states answer input that nobody gives. Without them, the player's own entities
/// show from the stream, as all others do.
const PREDICTED_STATE: MessageId = MessageId::library(6);

/// The controls of a running replay, from [`Network::replay_mut`].
///
/// They take effect at the next `receive`. Times are the [`Capture`]'s.
pub struct Replay {
    capture: Capture,
    connection: usize,
    /// The game's definitions that the recorded connection did without.
    lacking: Vec<Key>,
    position: Duration,
    speed: f64,
    is_paused: bool,
    /// The client is to be let in afresh, at the position.
    must_enter: bool,
    played_at: Option<Instant>,
    server_time: Option<TickTime>,

    /// The next of the track's entries, and how many of them the baseline stands for.
    next: usize,
    covered: usize,
    baseline: Option<Vec<u8>>,
    checkpoints: Checkpoints,
}

/// Playing a [capture](crate::capture).
impl Network {
    /// Starts a client that gets what the client of one recorded connection got, at the same pace.
    ///
    /// It runs and stops as any other, and what it sends goes nowhere. At the end it stays
    /// connected, and time stands still.
    pub fn start_replay(
        &mut self,
        capture: &Capture,
        connection: usize,
    ) -> Result<(), CaptureError> {
        let lacking = &capture.track(connection)?.terms.lacking;
        let lacking =
            capture.index.schema.fit(self.protocol(), lacking).map_err(CaptureError::Mismatch)?;
        Ok(self.start_script(Box::new(Replay {
            capture: capture.clone(),
            connection,
            lacking,
            position: capture.connections()[connection].start,
            speed: 1.0,
            is_paused: false,
            must_enter: true,
            played_at: None,
            server_time: None,
            next: 0,
            covered: 0,
            baseline: None,
            checkpoints: Checkpoints::new(),
        }))?)
    }

    /// The replay, while the client is playing one.
    pub fn replay(&self) -> Option<&Replay> {
        (self.script.as_deref()? as &dyn Any).downcast_ref()
    }

    /// As [`replay`](Self::replay), to pause it, change its speed or seek.
    pub fn replay_mut(&mut self) -> Option<&mut Replay> {
        (self.script.as_deref_mut()? as &mut dyn Any).downcast_mut()
    }
}

impl Replay {
    /// The connection that is being played, with its start and its end.
    pub fn connection(&self) -> &RecordedConnection {
        &self.capture.connections()[self.connection]
    }

    /// How far it has got.
    pub fn position(&self) -> Duration {
        self.position
    }

    /// Whether everything has been played.
    pub fn is_at_end(&self) -> bool {
        let count = self.capture.index.tracks[self.connection].marks.len();
        !self.must_enter && self.position == self.connection().end && self.next == count
    }

    /// Whether it is paused.
    pub fn is_paused(&self) -> bool {
        self.is_paused
    }

    /// Stops the server's time and the messages, or lets them go on.
    pub fn set_paused(&mut self, is_paused: bool) {
        self.is_paused = is_paused;
    }

    /// The recorded seconds that pass in one of the caller's.
    pub fn speed(&self) -> f64 {
        self.speed
    }

    /// Sets the speed, which is over 0 and at most 1,000.
    pub fn set_speed(&mut self, speed: f64) -> Result<(), CaptureError> {
        self.speed = Some(speed)
            .filter(|&speed| speed > 0.0 && speed <= MAX_SPEED)
            .ok_or(CaptureError::InvalidSpeed)?;
        Ok(())
    }

    /// Goes to `time`, or to the nearer end of the connection.
    ///
    /// To the game this is a reconnection: its client stops, starts and connects. It then gets the
    /// entities as they were, every reliable message from the start, and the last second in full.
    pub fn seek(&mut self, time: Duration) {
        let RecordedConnection { start, end, .. } = *self.connection();
        (self.position, self.must_enter) = (time.clamp(start, end), true);
    }

    fn enter(&mut self, playback: &mut Playback<'_>) {
        let (capture, track) = (&self.capture, &self.capture.index.tracks[self.connection]);
        let before = self.position.checked_sub(RUN_UP);
        self.covered = before.map_or(0, |time| capture.count_until(track, time));
        self.baseline = self.checkpoints.baseline(capture, track, self.covered);
        (self.next, self.server_time, self.must_enter) = (0, None, false);
        let terms = &track.terms;
        playback.admit(terms.client, terms.tick_rate, terms.features, &self.lacking);
    }

    /// The server's time as the recording side had it, carried on from the last moment.
    fn recorded_server_time(&self) -> TickTime {
        let moments = &self.capture.index.moments;
        let moment = moments[moments.partition_point(|moment| moment.time <= self.position) - 1];
        moment
            .server_time
            .offset_by(self.connection().tick_rate.ticks_in(self.position - moment.time))
    }

    fn is_played(&self, message: &Carried<'_>) -> bool {
        let outlasts = message.channel.is_reliable() && !Follower::covers(message.id);
        message.to == Side::Client
            && message.id != PREDICTED_STATE
            && (self.next >= self.covered || outlasts)
    }

    /// Returns whether there was room for all that is due.
    fn deliver(&mut self, playback: &mut Playback<'_>) -> bool {
        let (capture, track) = (&self.capture, &self.capture.index.tracks[self.connection]);
        while let Some(&mark) = track.marks.get(self.next)
            && capture.time_of(mark) <= self.position
        {
            if !playback.has_room() {
                return false;
            }
            match capture.entry(mark) {
                Entry::Message(_, message) if self.is_played(&message) => {
                    playback.deliver(message.channel, message.tick, message.id, message.payload);
                }
                Entry::Link(_, link) => {
                    playback.set_round_trip(Duration::from_micros(link.round_trip_us))
                }
                _ => {}
            }
            self.next += 1;
        }
        true
    }
}

impl Script for Replay {
    fn play(&mut self, playback: &mut Playback<'_>) {
        let now = playback.now();
        let elapsed = now - self.played_at.replace(now).unwrap_or(now);
        if self.must_enter {
            // Events that still wait belong to the client as it was.
            if self.server_time.is_some() && !playback.is_polled() {
                return;
            }
            self.enter(playback);
        } else if self.deliver(playback) && !self.is_paused {
            let step = if self.speed == 1.0 { elapsed } else { elapsed.mul_f64(self.speed) };
            self.position = self.position.saturating_add(step).min(self.connection().end);
        }
        self.deliver(playback);
        let recorded = self.recorded_server_time();
        let time = self.server_time.filter(|shown| shown.since(recorded) > 0.0).unwrap_or(recorded);
        playback.set_server_time(*self.server_time.insert(time));
    }

    fn baseline(&self) -> Option<&[u8]> {
        self.baseline.as_deref()
    }
}

impl fmt::Debug for Replay {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Replay");
        fields.field("position", &self.position).field("speed", &self.speed).finish_non_exhaustive()
    }
}
