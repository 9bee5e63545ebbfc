//! Counts, determinism, scale and liveliness.

use netcore_city::{Change, City, CityConfig, Kind, World};
use netcore_test_support::allocations_during;

use crate::{city_of, frames, watch};

#[test]
fn the_default_city_keeps_its_counts_while_entities_come_and_go() {
    let mut city = City::new(CityConfig::default()).unwrap();
    assert_eq!((city.tick_rate_hz(), city.tick_count()), (20, None));
    let light_count = city.light_count();
    let (mut spawns, mut newest_id) = ([0; 2], 4999);
    watch(&mut city, 600, |before, now| {
        assert_eq!(
            [Kind::Vehicle, Kind::Pedestrian].map(|kind| now.rows_of(kind).count()),
            [1000, 4000]
        );
        assert_eq!(now.lights.len(), light_count);
        assert!(now.rows.is_sorted_by(|a, b| a.id < b.id));
        assert!(now.rows.iter().all(|row| (0.0..360.0).contains(&row.yaw_degrees)));
        for change in now.changes_since(before) {
            match change {
                Change::Spawned(row) => {
                    assert!(row.id > newest_id, "id {} came back", row.id);
                    newest_id = row.id;
                    spawns[row.kind as usize] += 1;
                }
                Change::Stayed { before, now } => {
                    assert_eq!((before.kind, before.model), (now.kind, now.model))
                }
                Change::Despawned(row) => assert_eq!(now.row(row.id), None),
            }
        }
    });
    assert!(spawns.iter().all(|count| (25..100).contains(count)), "{spawns:?}");
}

#[test]
fn a_seed_replays() {
    let run = |seed| frames(&mut city_of(500, seed), 200);
    assert!(run(1) == run(1));
    assert!(run(1) != run(2));
}

#[test]
fn stepping_allocates_nothing() {
    let mut city = city_of(1000, 1);
    assert_eq!(
        allocations_during(|| (0..2000).for_each(|_| assert!(city.next_frame().unwrap().is_some()))),
        0
    );
}

#[test]
fn ten_times_the_crowd_lives_at_the_same_density() {
    let [small, large] = [5000, 50_000].map(|entities| {
        let frame = frames(&mut city_of(entities, 1), 1).remove(0);
        assert_eq!(frame.rows.len(), entities as usize);
        // The mean squared distance from the centre grows with the area.
        let spread: f64 = frame
            .rows
            .iter()
            .map(|row| f64::from(row.position[0].hypot(row.position[2]).powi(2)))
            .sum();
        spread / f64::from(entities).powi(2)
    });
    assert!((0.8..1.25).contains(&(large / small)), "{small} against {large}");
}

#[test]
fn odd_sizes_work_and_absurd_ones_are_refused() {
    for (vehicles, pedestrians) in [(0, 0), (1, 0), (0, 1), (124, 0), (2000, 3)] {
        let mut city = City::new(CityConfig::default().with_counts(vehicles, pedestrians)).unwrap();
        watch(&mut city, 100, |_, now| assert_eq!(now.rows.len() as u32, vehicles + pedestrians));
    }
    let error = City::new(CityConfig::default().with_counts(u32::MAX, 1)).unwrap_err();
    assert_eq!(
        error.to_string(),
        "the built-in city holds at most 200000 entities, not 4294967296"
    );
}

#[test]
fn the_city_is_still_lively_after_half_an_hour() {
    let mut city = city_of(500, 3);
    (0..36_000).for_each(|_| assert!(city.next_frame().unwrap().is_some()));
    let run = frames(&mut city, 1500);
    for (kind, expected) in [(Kind::Vehicle, 0.25..0.7), (Kind::Pedestrian, 0.8..0.98)] {
        let rows = run.iter().flat_map(|frame| frame.rows_of(kind));
        let moving =
            rows.clone().filter(|row| row.speed_m_s > 0.1).count() as f64 / rows.count() as f64;
        assert!(expected.contains(&moving), "{moving} of {kind:?} move");
    }
}
