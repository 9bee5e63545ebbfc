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

#[derive(Debug)]
pub(super) struct Inputs {
    /// What the game has set: the next frame.
    pub(super) held: Vec<u64>,
    frames: Frames,
    /// The newest tick that has had its turn, even if nothing was controlled then.
    newest_tick: Option<Tick>,
    /// Beside each frame: the tick of a packet, and the clock's shift when it left.
    clock_shifts: Vec<Option<(Tick, f64)>>,
    resolved: Vec<u64>,
    has_resolved: bool,
    buffer: Vec<u8>,
}

impl Inputs {
    pub(super) fn new(format: &Format, config: &PredictionConfig) -> Self {
        let frames = Frames::new(format.blank.len(), config.buffer_ticks.max(config.redundancy));
        Self {
            held: format.blank.clone(),
            clock_shifts: vec![None; frames.capacity()],
            frames,
            newest_tick: None,
            resolved: format.blank.clone(),
            has_resolved: false,
            buffer: Vec::new(),
        }
    }

    /// Forgets what was meant for another entity. The server counts presses afresh too.
    pub(super) fn begin_control(&mut self, format: &Format) {
        self.frames.clear();
        format.clear_presses(&mut self.held);
    }

    /// Goes on with a new clock, whose ticks may be any.
    pub(super) fn restart(&mut self) {
        self.newest_tick = None;
        self.clock_shifts.fill(None);
    }

    pub(super) fn clock_shift_at(&self, tick: Tick) -> Option<f64> {
        let sent = self.clock_shifts[self.frames.index(tick)];
        sent.filter(|&(sent_tick, _)| sent_tick == tick).map(|(_, shift_ticks)| shift_ticks)
    }

    /// Gives each tick up to `tick` what is held. Returns whether there was any such tick.
    ///
    /// `view_delay_ticks` is how far the display is behind `tick`.
    pub(super) fn make_frames(
        &mut self,
        format: &Format,
        (tick, clock_shift_ticks): (Tick, f64),
        view_delay_ticks: f64,
        is_in_control: bool,
    ) -> bool {
        let count = self.newest_tick.replace(tick).map_or(1, |newest| tick.since(newest));
        if count <= 0 {
            return false;
        }
        self.clock_shifts[self.frames.index(tick)] = Some((tick, clock_shift_ticks));
        let count =
            if is_in_control { (count as u32).min(self.frames.capacity() as u32) } else { 0 };
        for age in (0..count).rev() {
            format.set_view_delay(&mut self.held, view_delay_ticks - f64::from(age));
            self.frames.insert(tick - age, &self.held);
        }
        true
    }

    /// Sends the frames up to `tick`, as many as `redundancy` asks for and a datagram holds.
    pub(super) fn send(&mut self, format: &Format, mut header: Header, network: &mut Network) {
        let Some(limit_bytes) = network.max_message_bytes(InputPacket::CHANNEL, Recipient::Server)
        else {
            return;
        };
        let frame = |age| self.frames.get(header.tick - age);
        let available = (0..header.frame_count).take_while(|&age| frame(age).is_some()).count();
        for count in (0..=available as u32).rev() {
            header.frame_count = count;
            let packet = encode_growing(&mut self.buffer, 0, limit_bytes, |writer| {
                let frames = (0..count).rev().filter_map(|age| self.frames.get(header.tick - age));
                input::write(format, &header, frames, writer)
            });
            if let Ok(packet) = packet {
                // One that finds no room is as one that is lost.
                network.send_to_server(&InputPacket(packet)).ok();
                return;
            }
        }
    }

    /// Readies a tick's input for its step, applying its presses to `state`.
    pub(super) fn resolve(&mut self, format: &Format, tick: Tick, state: &mut Snapshot) {
        let frame = self.frames.get(tick).filter(|_| state.controlled.is_some());
        self.has_resolved = frame.is_some();
        frame.inspect(|frame| format.resolve(frame, &mut state.applied, &mut self.resolved));
    }

    pub(super) fn resolved(&self) -> Option<&[u64]> {
        self.has_resolved.then_some(&self.resolved)
    }
}
