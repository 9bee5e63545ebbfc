//! What a match measures.

use netcore::Tick;
use netcore::character::WalkInput;
use netcore::prediction::PredictionStats;

use crate::bots::{Part, Role};
use crate::rules::{Buttons, HERTZ};

/// A press that the server has not applied by then is lost.
const PATIENCE_TICKS: i32 = 2 * HERTZ as i32;

#[derive(Debug, Default)]
pub(crate) struct Figures {
    /// Undisturbed characters on the ground and on the turntable, and those that are shot at.
    pub(crate) walking: Tally,
    pub(crate) riding: Tally,
    pub(crate) brawling: Tally,
    /// For each of the cast.
    pub(crate) presses: Vec<Presses>,
    /// Counted at the marksmen, and in the server's damage.
    pub(crate) shots: u64,
    pub(crate) hits: u64,
    /// Of the client that sends most.
    pub(crate) input_kbit_s: f64,
    /// The most frames that a jump took to show, where 0 is the frame that took the press.
    pub(crate) input_delay_frames: u32,
    pub(crate) timed_jumps: u64,
    pub(crate) rockets: u64,
    pub(crate) matched_rockets: u64,
    pub(crate) effects: u64,
    pub(crate) deaths: u64,
    pub(crate) rejected_ticks: u64,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally {
    pub(crate) ticks: u64,
    pub(crate) corrections: u64,
    pub(crate) replayed_ticks: u64,
}

/// Pairs each press that one client makes with its application in the server's step.
#[derive(Debug)]
pub(crate) struct Presses {
    /// Not for a brawler, whose presses are dropped on purpose when it dies or cheats.
    is_counted: bool,
    /// Each one's button, and the client's tick when it was made.
    waiting: Vec<(usize, Tick)>,
    made: u64,
    applied: u64,
    doubled: u64,
}

impl Tally {
    pub(crate) fn add(&mut self, before: PredictionStats, after: PredictionStats) {
        self.ticks += after.ticks - before.ticks;
        self.corrections += after.corrections - before.corrections;
        self.replayed_ticks += after.replayed_ticks - before.replayed_ticks;
    }

    pub(crate) fn corrections_per_1000_ticks(&self) -> f64 {
        1000.0 * self.corrections as f64 / self.ticks as f64
    }
}

impl Presses {
    pub(crate) fn note_made(&mut self, tick: Tick, walk: &WalkInput, buttons: &Buttons) {
        for button in self.pressed(walk, buttons) {
            self.made += 1;
            self.waiting.push((button, tick));
        }
    }

    pub(crate) fn note_applied(&mut self, tick: Tick, input: Option<(WalkInput, Buttons)>) {
        self.waiting.retain(|&(_, made)| tick.since(made) < PATIENCE_TICKS);
        let (walk, buttons) = input.unwrap_or_default();
        for button in self.pressed(&walk, &buttons) {
            // The latest, so that one which is lost stays behind and is not taken for its successor.
            match self
                .waiting
                .iter()
                .rposition(|&(each, made)| each == button && tick.is_after(made))
            {
                Some(index) => {
                    self.waiting.remove(index);
                    self.applied += 1;
                }
                None => self.doubled += 1,
            }
        }
    }

    fn pressed(&self, walk: &WalkInput, buttons: &Buttons) -> impl Iterator<Item = usize> + use<> {
        let is_down = [walk.jump, buttons.shoot].map(|is_down| is_down && self.is_counted);
        (0..is_down.len()).filter(move |&button| is_down[button])
    }
}

impl Figures {
    pub(crate) fn new(cast: &[Part]) -> Self {
        let presses = cast.iter().map(|part| Presses {
            is_counted: part.has_client && part.role != Role::Brawler,
            waiting: Vec::with_capacity(PATIENCE_TICKS as usize),
            made: 0,
            applied: 0,
            doubled: 0,
        });
        Self { presses: presses.collect(), ..Self::default() }
    }

    /// How many presses were made, lost and doubled.
    pub(crate) fn press_counts(&self) -> [u64; 3] {
        let sum = |count: fn(&Presses) -> u64| self.presses.iter().map(count).sum();
        [sum(|it| it.made), sum(|it| it.made - it.applied), sum(|it| it.doubled)]
    }

    pub(crate) fn hit_percent(&self) -> f64 {
        100.0 * self.hits as f64 / self.shots as f64
    }

    pub(crate) fn print(&self, uncompensated: &Self) {
        let [made, lost, doubled] = self.press_counts();
        let Self { input_delay_frames, timed_jumps, input_kbit_s, .. } = self;
        println!("corrections per 1,000 ticks");
        for (name, tally) in [
            ("on the ground", self.walking),
            ("on the turntable", self.riding),
            ("under fire", self.brawling),
        ] {
            let Tally { ticks, corrections, replayed_ticks } = tally;
            let rate = tally.corrections_per_1000_ticks();
            println!(
                "  {name:18}{rate:.2} ({corrections} in {ticks}; {replayed_ticks} ticks replayed)"
            );
        }
        println!("presses             {made} made, {lost} lost, {doubled} doubled");
        println!("frames to show one  at most {input_delay_frames}, over {timed_jumps} jumps");
        for (name, figures) in [("hits", self), ("  uncompensated", uncompensated)] {
            let Self { hits, shots, .. } = figures;
            println!("{name:20}{:.2}% ({hits} of {shots})", figures.hit_percent());
        }
        println!("input               {input_kbit_s:.1} kbit/s at most, with IP and UDP headers");
        let Self { rockets, matched_rockets, effects, deaths, rejected_ticks, .. } = self;
        println!("rockets             {rockets} predicted, {matched_rockets} matched");
        println!(
            "also                {effects} effects, {deaths} deaths, {rejected_ticks} inputs refused"
        );
    }

    pub(crate) fn to_json(&self, uncompensated: &Self) -> serde_json::Value {
        let [_, lost, doubled] = self.press_counts();
        let [walking, riding] =
            [self.walking, self.riding].map(|it| it.corrections_per_1000_ticks());
        serde_json::json!({
            "corrections_per_1000_ticks": walking.max(riding),
            "presses_lost": lost,
            "presses_doubled": doubled,
            "hit_percent": self.hit_percent(),
            "hit_percent_uncompensated": uncompensated.hit_percent(),
            "input_kbit_s": self.input_kbit_s,
        })
    }
}
