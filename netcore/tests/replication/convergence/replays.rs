//! Records a random game on both sides, from any moment and in any window, and plays it with seeks.

use netcore::capture::{Capture, CaptureConfig};
use netcore_test_support::Dice;

use crate::capture::{Viewer, stop};
use crate::rig::*;

pub(super) struct Recorders {
    dice: Dice,
    /// The phases in which the server and the first client begin.
    first_phases: [usize; 2],
}

impl Recorders {
    pub(super) fn new(seed: u64) -> Self {
        let mut dice = Dice::new(!seed);
        Self { first_phases: [(); 2].map(|()| dice.pick(&[0, 0, 0, 2, 4])), dice }
    }

    pub(super) fn begin_phase(&mut self, phase: usize, rig: &mut Rig) {
        let sides: [&mut netcore::Network; 2] =
            [&mut rig.server.service, &mut rig.clients[0].service];
        for (network, _) in
            sides.into_iter().zip(self.first_phases).filter(|&(_, first)| first == phase)
        {
            let window = self.dice.chance(0.6).then(|| ms(self.dice.below(12_000) as u64 + 1000));
            network
                .start_capture(with(|config: &mut CaptureConfig| config.window = window))
                .unwrap();
        }
    }

    /// Puts each replay in the place of the client that it is of, for `difference` to look at.
    pub(super) fn replay(
        mut self,
        rig: &mut Rig,
        difference: impl Fn(&Rig, usize) -> Option<String>,
    ) {
        // The real client may be right before the resend that a late capture asked for has ended.
        rig.run_until(|rig| {
            rig.clients.iter().all(|client| rig.server.stats(client.id()).unwrap().is_complete)
        });
        rig.settle();
        let files = [stop(&mut rig.server.service), stop(&mut rig.clients[0].service)];
        for capture in files.map(|file| Capture::from_bytes(file).unwrap()) {
            assert!(!capture.connections().is_empty());
            for (connection, recorded) in capture.connections().iter().enumerate() {
                let registry = self.dice.pick(&[&rig.registry, capture.registry()]);
                let mut viewer = Viewer::of(&capture, connection, registry);
                viewer.controls().set_speed(self.dice.pick(&[3.0, 20.0])).unwrap();
                for _ in 0..self.dice.below(3) {
                    let target = capture.duration().mul_f32(self.dice.within(1.0).abs());
                    viewer.controls().seek(target);
                    viewer.run(ms(50));
                }
                viewer.finish();
                viewer.client.show_tick(rig.server.service.tick().unwrap());

                let index =
                    rig.clients.iter().position(|client| client.id() == recorded.client).unwrap();
                let real = std::mem::replace(&mut rig.clients[index], viewer.client);
                assert_eq!(difference(rig, index), None, "{recorded:?}");
                rig.clients[index] = real;
            }
        }
    }
}
