//! One frame's work: send input, check the server's state, and hand out the steps that are due.

use std::time::Duration;

use super::clock::InputClock;
use super::figures::Moment;
use super::{ClientStage, PredictionClient, PredictionEvent};
use crate::prediction::compare::{Comparison, first_mismatch, have_one_shape};
use crate::prediction::packets::input::Header;
use crate::prediction::step::{StageOf, Step};
use crate::replication::ReplicationClient;
use crate::service::{Mode, Network, Party};
use crate::time::{Tick, TickRate, TickTime};

#[derive(Clone, Copy, Debug)]
pub(super) struct Frame {
    rate: TickRate,
    /// The tick of the step that is handed out, and of the frame's last.
    tick: Tick,
    last_tick: Tick,
    /// Steps up to this one have been made before.
    replays_until: Option<Tick>,
    /// The step is of such a tick, or applies a press that an earlier step did.
    is_replay: bool,
    /// The replay is forced, and must give what the history has.
    is_rerun: bool,
}

/// Stepping.
impl PredictionClient {
    /// The next step to run: those of a rollback, then the ticks that have come due. Each frame,
    /// after polling the service, call it until it returns `None`.
    ///
    /// Input carries the time that `display` shows now, so call this before that is
    /// [updated](ReplicationClient::update), while it is still the picture that the player aimed by.
    pub fn next_step<'a>(
        &'a mut self,
        network: &mut Network,
        display: &'a ReplicationClient,
    ) -> Option<Step<'a>> {
        let frame = match self.frame.take() {
            Some(frame) => Some(self.end_step(frame, display)),
            None => self.begin_frame(network, display),
        };
        match frame.filter(|frame| frame.last_tick.is_after(frame.tick)) {
            Some(frame) => {
                let tick = frame.tick + 1;
                let is_replay = self.inputs.resolve(&self.format, tick, &mut self.current)
                    || frame.replays_until.is_some_and(|until| !tick.is_after(until));
                self.frame = Some(Frame { tick, is_replay, ..frame });
            }
            None => self.end_frame(network, display),
        }
        self.current_step(display)
    }

    /// The step that [`next_step`](Self::next_step) last gave, for a caller that cannot hold on to it.
    pub fn current_step<'a>(&'a mut self, display: &'a ReplicationClient) -> Option<Step<'a>> {
        let Frame { tick, rate, is_replay, .. } = self.frame?;
        let side = StageOf::Client(ClientStage { client: self, display, tick, is_replay });
        Some(Step { tick, rate, is_replay, side })
    }

    fn begin_frame(&mut self, network: &mut Network, display: &ReplicationClient) -> Option<Frame> {
        self.events.clear();
        let (confirmed_tick, has_news) = (self.confirmed_tick?, std::mem::take(&mut self.has_news));
        if self.confirmed.is_idle() {
            self.rest(confirmed_tick, has_news, network);
            return None;
        }
        let (rate, time) = self.send_input(confirmed_tick, network, display)?;

        let replays_until = self.history.newest();
        let rolled_back = has_news && self.reconcile(confirmed_tick);
        let newest = self.history.newest()?;
        let cap = confirmed_tick + self.config.max_replay_ticks;
        let is_capped = time.tick().is_after(cap);
        self.stats.capped_frames += u64::from(is_capped);
        let last_tick = if is_capped { cap } else { time.tick() };

        let rerun_ticks = self.config.forced_rollback_ticks.min(self.history.depth_ticks());
        let is_rerun =
            !rolled_back && rerun_ticks > 0 && !self.inputs.has_forgotten(newest - rerun_ticks + 1);
        let tick = if is_rerun { newest - rerun_ticks } else { newest };
        if is_rerun {
            self.current.copy_from(self.history.get(tick)?);
        }
        Some(Frame { rate, tick, last_tick, replays_until, is_replay: false, is_rerun })
    }

    /// Stops the clock, and tells the server that it need say no more.
    fn rest(&mut self, confirmed: Tick, has_news: bool, network: &mut Network) {
        (self.clock, self.stats.lead) = (None, Duration::ZERO);
        self.history.clear();
        self.current.copy_from(&self.confirmed);
        if has_news {
            let control = self.confirmed.control;
            let header =
                Header { tick: confirmed, is_timed: false, control, confirmed, frame_count: 0 };
            self.inputs.send(&self.format, (header, 0), &[], network);
        }
    }

    /// Moves the clock on, and sends the input of the ticks that it passes.
    fn send_input(
        &mut self,
        confirmed: Tick,
        network: &mut Network,
        display: &ReplicationClient,
    ) -> Option<(TickRate, TickTime)> {
        let (link, rate) = (network.stats(Party::Server)?, network.tick_rate()?);
        let (now, server_time) = (network.now(), network.server_time()?);
        let clock = self.clock.get_or_insert_with(|| {
            self.inputs.restart();
            let may_lose = network.mode() != Some(Mode::Host);
            InputClock::new(
                rate,
                now,
                (server_time, link.round_trip),
                self.config.redundancy,
                may_lose,
            )
        });
        clock.advance(now, link.loss, confirmed);
        let (time, tick) = (clock.time, clock.time.tick());
        let lead_s = time.since(server_time) / f64::from(rate.hertz());
        self.stats.lead = Duration::try_from_secs_f64(lead_s).unwrap_or_default();

        let seen = display.display_time().unwrap_or(confirmed.into());
        let (delay_ticks, is_in_control) =
            (TickTime::from(tick).since(seen), self.confirmed.controlled.is_some());
        let turn = (tick, clock.shift_ticks);
        let new_frames = self.inputs.make_frames(&self.format, turn, delay_ticks, is_in_control);
        if clock.take_turn_to_send() {
            let (control, [needed, frame_count]) =
                (self.confirmed.control, clock.frames_per_packet());
            let header = Header { tick, is_timed: new_frames > 0, control, confirmed, frame_count };
            let packet = (header, needed.max(new_frames));
            self.inputs.send(&self.format, packet, &self.confirmed.applied, network);
        }
        Some((rate, time))
    }

    /// Goes back to the server's state, unless that was predicted. Returns whether it did.
    fn reconcile(&mut self, tick: Tick) -> bool {
        if let Some(predicted) = self.history.get(tick) {
            let states = [predicted, &self.confirmed];
            match first_mismatch(&self.format.registry, tick, states, Comparison::WithServer) {
                Some(mismatch) => {
                    self.stats.corrections += 1;
                    self.events.push(PredictionEvent::Corrected(mismatch));
                }
                None if have_one_shape(predicted, &self.confirmed)
                    && predicted.applied == self.confirmed.applied =>
                {
                    return false;
                }
                None => {}
            }
        }
        self.stats.rollbacks += 1;
        self.current.copy_from(&self.confirmed);
        self.history.clear();
        self.history.store(tick, &self.current);
        self.figures.begin_rollback();
        true
    }

    fn end_step(&mut self, mut frame: Frame, display: &ReplicationClient) -> Frame {
        let stats = &mut self.stats;
        *(if frame.is_replay { &mut stats.replayed_ticks } else { &mut stats.ticks }) += 1;
        if let Some(first_run) = self.history.get(frame.tick).filter(|_| frame.is_rerun) {
            let (registry, states) = (&self.format.registry, [first_run, &self.current]);
            if let Some(mismatch) =
                first_mismatch(registry, frame.tick, states, Comparison::WithRerun)
            {
                // Whatever else differs from here on follows from this.
                frame.is_rerun = false;
                stats.divergences += 1;
                self.events.push(PredictionEvent::Diverged(mismatch));
            }
        }
        self.history.store(frame.tick, &self.current);
        self.figures.end_step(frame.tick, &self.config, display.up());
        frame
    }

    fn end_frame(&mut self, network: &Network, display: &ReplicationClient) {
        let controlled = self.current.controlled;
        if std::mem::replace(&mut self.announced_control, controlled) != controlled {
            self.events.push(PredictionEvent::ControlChanged(controlled));
        }
        self.figures.announce(&self.current, &self.confirmed, &mut self.events);
        let moment =
            Moment {
                now: network.now(),
                stepped: self.history.newest().zip(self.clock.as_ref()).map(|(tick, clock)| {
                    (tick, clock.time.since(tick.into()).clamp(0.0, 1.0) as f32)
                }),
                rate: network.tick_rate().unwrap_or_default(),
            };
        self.figures.show(moment, &self.config, display);
    }
}
