use std::collections::BTreeMap;

use netcore::wire;
use netcore_city::{City, CityConfig, District, Ghost, Kind, Resident, Row};

const CAR_LENGTH_M: f32 = 4.5;
/// Narrow, so that there are many borders.
const STRIP_M: f32 = 40.0;

struct Outcome {
    crossings: usize,
    /// Pairs of cars that faced the same way and overlapped, added up over the ticks.
    overlaps: usize,
    longest_step_m: f32,
}

fn distance_m(one: &Row, other: &Row) -> f32 {
    (one.position[0] - other.position[0]).hypot(one.position[2] - other.position[2])
}

/// Three minutes of a city whose strips belong to two districts in turn.
fn share(shows_ghosts: bool) -> Outcome {
    let side = |row: &Row| (row.position[0] / STRIP_M).rem_euclid(2.0) as usize % 2;
    let open = || District::of(City::new(CityConfig::default().with_counts(80, 40)).unwrap());
    let (mut everyone, mut districts) = (open().1, [open().0, open().0]);
    let mut outcome = Outcome { crossings: 0, overlaps: 0, longest_step_m: 0.0 };
    for tick in 0..3600 {
        let rows: Vec<_> = everyone.iter().map(|each| districts[0].row(each)).collect();
        let cars = || rows.iter().filter(|row| row.kind == Kind::Vehicle);
        for (own, district) in districts.iter_mut().enumerate() {
            let places = (0..rows.len()).filter(|&place| side(&rows[place]) == own);
            let mut residents: BTreeMap<_, _> = places.map(|at| (at, everyone[at])).collect();
            let ghosts = cars().filter(|row| shows_ghosts && side(row) != own).map(|row| Ghost {
                position: row.position,
                yaw_degrees: row.yaw_degrees,
                speed_m_s: row.speed_m_s,
            });
            district.step(tick, &mut residents, ghosts);
            for (place, resident) in residents {
                let mut buffer = [0; 128];
                let bytes = wire::encode(&resident, &mut buffer).unwrap();
                everyone[place] = wire::decode::<Resident>(bytes).unwrap();
                let row = district.row(&everyone[place]);
                assert_eq!((row, row.id), (district.row(&resident), rows[place].id));
                outcome.crossings += usize::from(side(&row) != own);
                outcome.longest_step_m = outcome.longest_step_m.max(distance_m(&row, &rows[place]));
            }
        }
        for car in cars() {
            let overlaps = |other: &&Row| {
                let is_parallel = (car.yaw_degrees - other.yaw_degrees).abs() < 30.0;
                car.id < other.id && is_parallel && distance_m(car, other) < CAR_LENGTH_M
            };
            outcome.overlaps += cars().filter(overlaps).count();
        }
    }
    outcome
}

#[test]
fn cars_cross_between_districts_and_keep_their_distance_from_ghosts() {
    let outcome = share(true);
    assert!(outcome.crossings > 500, "{}", outcome.crossings);
    assert!(outcome.longest_step_m < 1.0, "{}", outcome.longest_step_m);
    assert_eq!(outcome.overlaps, 0);
    assert!(share(false).overlaps > 0);
}
