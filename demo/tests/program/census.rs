//! The count behind `city mesh`, given the faults that a sound mesh never shows it.

#[path = "../../src/bin/city/mesh/census.rs"]
mod source;

use std::time::Duration;

use netcore::Instant;
use source::Census;

fn census(rolls: &[(u32, usize, &[u32])]) -> Census {
    let mut census = Census::new(3);
    for &(tick, worker, numbers) in rolls {
        census.take(worker, tick, numbers, Duration::from_secs(tick.into()).into());
    }
    census
}

#[test]
fn a_handover_is_neither_a_loss_nor_a_double_in_whatever_order_the_rolls_come() {
    let census = census(&[(1, 1, &[2]), (2, 1, &[1, 2]), (1, 0, &[0, 1]), (2, 0, &[0])]);
    let whole = census.whole.unwrap();
    assert!(census.duplicated.is_empty() && whole.began_at == whole.at);
    assert_eq!((whole.workers, census.longest_gap), (0b11, Duration::from_secs(1)));
    assert_eq!(census.missing(Instant::ZERO), 0);
}

#[test]
fn a_double_does_not_make_up_for_a_loss() {
    let census = census(&[(1, 0, &[0, 1]), (1, 1, &[1])]);
    assert!(census.duplicated.iter().eq(&[1]) && census.whole.is_none());
    assert_eq!(census.missing(Instant::ZERO), 1);
}
