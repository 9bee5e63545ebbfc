//! The frames that the client has made, kept to be sent again and replayed.

use super::PredictionConfig;
use crate::prediction::format::Format;
use crate::prediction::frames::Frames;
use crate::prediction::packets::InputPacket;
use crate::prediction::packets::input::{self, Header};
use crate::prediction::snapshot::Snapshot;
use crate::service::{Message, Network, Recipient};
use crate::time::Tick;
use crate::wire::encode_growing;

/// For how many ticks a report of a packet's arrival is awaited.
const TIMED_TICKS: usize = 1024;
/// Spare copies go only in a packet this short, of which 60 a second stay under 40 kbit/s.
const CHEAP_BYTES: usize = 20;

#[derive(Debug)]
pub(super) struct Inputs {
    /// What the game has set: the next frame.
    pub(super) held: Vec<u64>,
    frames: Frames,
    /// The newest tick that has had its turn, even if nothing was controlled then.
    newest_tick: Option<Tick>,
    /// The tick of a packet, and by how much its lead overstates that of its first new frame on a
    /// clock without steering.
    lead_biases: Vec<Option<(Tick, f64)>>,
    /// For each button, the most presses that any step has seen applied.
    shown_presses: Vec<u8>,
    resolved: Vec<u64>,
    has_resolved: bool,
    /// What a packet's first frame is coded against.
    origin: Vec<u64>,
    buffer: Vec<u8>,
}

impl Inputs {
    pub(super) fn new(format: &Format, config: &PredictionConfig) -> Self {
        let frames = Frames::new(format.blank.len(), config.buffer_ticks.max(input::MAX_FRAMES));
        Self {
            held: format.blank.clone(),
            lead_biases: vec![None; TIMED_TICKS],
            shown_presses: vec![0; format.press_count()],
            frames,
            newest_tick: None,
            resolved: format.blank.clone(),
            has_resolved: false,
            origin: format.blank.clone(),
            buffer: Vec::new(),
        }
    }

    /// Forgets what was meant for another entity. The server counts presses afresh too.
    pub(super) fn begin_control(&mut self, format: &Format) {
        self.frames.clear();
        self.shown_presses.fill(0);
        format.clear_presses(&mut self.held);
    }

    /// Goes on with a new clock, whose ticks may be any.
    pub(super) fn restart(&mut self) {
        self.newest_tick = None;
        self.lead_biases.fill(None);
    }

    pub(super) fn lead_bias_ticks(&self, tick: Tick) -> Option<f64> {
        let sent = self.lead_biases[tick.get() as usize % TIMED_TICKS];
        sent.filter(|&(sent_tick, _)| sent_tick == tick).map(|(_, bias_ticks)| bias_ticks)
    }

    /// Whether newer frames have taken the place of this tick's.
    pub(super) fn has_forgotten(&self, tick: Tick) -> bool {
        self.newest_tick.is_some_and(|newest| newest.since(tick) >= self.frames.capacity() as i32)
    }

    /// Gives each tick up to `tick` what is held. Returns how many such ticks there were.
    ///
    /// `view_delay_ticks` is how far the display is behind `tick`.
    pub(super) fn make_frames(
        &mut self,
        format: &Format,
        (tick, clock_shift_ticks): (Tick, f64),
        view_delay_ticks: f64,
        is_in_control: bool,
    ) -> u32 {
        let count = self.newest_tick.replace(tick).map_or(1, |newest| tick.since(newest));
        if count <= 0 {
            return 0;
        }
        let bias_ticks = clock_shift_ticks + f64::from(count.min(input::MAX_FRAMES as i32) - 1);
        self.lead_biases[tick.get() as usize % TIMED_TICKS] = Some((tick, bias_ticks));
        let count = (count as u32).min(self.frames.capacity() as u32);
        for age in (0..count).rev().filter(|_| is_in_control) {
            format.set_view_delay(&mut self.held, view_delay_ticks - f64::from(age));
            self.frames.insert(tick - age, &self.held);
        }
        count
    }

    /// Sends the frames up to `tick`: `needed` of them if a datagram holds that many, and up to the
    /// header's count while that is cheap. `applied` is of the server's newest state.
    pub(super) fn send(
        &mut self,
        format: &Format,
        (mut header, needed): (Header, u32),
        applied: &[u8],
        network: &mut Network,
    ) {
        let Some(limit_bytes) = network.max_message_bytes(InputPacket::CHANNEL, Recipient::Server)
        else {
            return;
        };
        let tick = header.tick;
        let frame = |age| self.frames.get(tick - age);
        let most = header.frame_count.max(needed).min(input::MAX_FRAMES);
        let available = (0..most).take_while(|&age| frame(age).is_some()).count();
        for count in (0..=available as u32).rev() {
            header.frame_count = count;
            if let Some((first, last)) = frame(count.saturating_sub(1)).zip(frame(0)) {
                // A count is left out only if the server has applied all of it.
                for (code, &applied) in format.presses().zip(applied) {
                    let is_settled = [first[code], last[code]] == [u64::from(applied); 2];
                    self.origin[code] = first[code] ^ u64::from(!is_settled);
                }
            }
            let limit_bytes = if count > needed { CHEAP_BYTES } else { limit_bytes };
            let packet = encode_growing(&mut self.buffer, 0, limit_bytes, |writer| {
                input::write(
                    format,
                    &header,
                    &self.origin,
                    (0..count).rev().filter_map(frame),
                    writer,
                )
            });
            if let Ok(packet) = packet {
                // One that finds no room is as one that is lost.
                network.send_to_server(&InputPacket(packet)).ok();
                return;
            }
        }
    }

    /// Readies a tick's input for its step, applying its presses to `state`.
    ///
    /// Returns whether one of them has had a step before. A press that reaches the server late
    /// moves to a later tick, which may be a new one.
    pub(super) fn resolve(&mut self, format: &Format, tick: Tick, state: &mut Snapshot) -> bool {
        let frame = self.frames.get(tick).filter(|_| state.controlled.is_some());
        self.has_resolved = frame.is_some();
        let Some(frame) = frame else { return false };
        format.resolve(frame, &mut state.applied, &mut self.resolved);
        let mut repeats = false;
        let counts = state.applied.iter().zip(&mut self.shown_presses);
        for ((&applied, shown), code) in counts.zip(format.presses()) {
            if applied.wrapping_sub(*shown) as i8 > 0 {
                *shown = applied;
            } else {
                repeats |= self.resolved[code] != 0;
            }
        }
        repeats
    }

    pub(super) fn resolved(&self) -> Option<&[u64]> {
        self.has_resolved.then_some(&self.resolved)
    }
}
