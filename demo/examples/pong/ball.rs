//! The ball's flight, which knows nothing of the network.

use crate::shared::{End, HALF_LENGTH_M, HALF_WIDTH_M, PADDLE_REACH_M};

const SERVE_M_S: [f32; 2] = [12.0, 4.0];
const SPEED_UP: f32 = 1.08;
/// The speed across the court that a hit gives, for each metre from the paddle's middle.
const SLICE_PER_S: f32 = 5.0;

pub(crate) struct Ball {
    pub position: [f32; 2],
    velocity: [f32; 2],
}

impl Ball {
    pub(crate) const SERVED: Self = Self { position: [0.0; 2], velocity: SERVE_M_S };

    /// Flies on between the two paddles, and returns the end that scores, if one does.
    pub(crate) fn fly(&mut self, seconds: f32, paddles_y: [f32; 2]) -> Option<End> {
        let Self { position: [x, y], velocity: [along, across] } = self;
        *x += *along * seconds;
        *y += *across * seconds;
        if y.abs() > HALF_WIDTH_M {
            *across = across.copysign(-*y);
        }
        if x.abs() > HALF_LENGTH_M {
            let (near, far) =
                if *x < 0.0 { (End::Left, End::Right) } else { (End::Right, End::Left) };
            let off_middle_m = *y - paddles_y[near as usize];
            if off_middle_m.abs() > PADDLE_REACH_M {
                return Some(far);
            }
            *x = HALF_LENGTH_M.copysign(*x);
            *along *= -SPEED_UP;
            *across = *across / 2.0 + off_middle_m * SLICE_PER_S;
        }
        None
    }
}
