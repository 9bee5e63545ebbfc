//! The rules of the road, judged from the frames alone.

use netcore_city::{Change, City, CityConfig, Frame, Kind, Light, Row};

use crate::{city_of, is_within, relative, watch};

const TICKS: u32 = 3000;
const CAR_LENGTH_M: f32 = 4.5;
const CAR_WIDTH_M: f32 = 1.8;

/// An ordinary city, and one with as many cars as a map ever gets.
fn cities() -> [City; 2] {
    [city_of(600, 1), City::new(CityConfig::default().with_counts(240, 0).with_seed(2)).unwrap()]
}

fn moves<'a>(
    kind: Kind,
    before: &'a Frame,
    now: &'a Frame,
) -> impl Iterator<Item = (&'a Row, &'a Row)> {
    now.changes_since(before).filter_map(move |change| match change {
        Change::Stayed { before, now } if now.kind == kind => Some((before, now)),
        _ => None,
    })
}

#[test]
fn cars_pass_stop_lines_only_on_green_or_yellow() {
    for mut city in cities() {
        let lines: Vec<_> = city.stop_lines().collect();
        let mut passes = 0;
        watch(&mut city, TICKS, |before, now| {
            for (was, is) in moves(Kind::Vehicle, before, now) {
                for (line, light) in lines
                    .iter()
                    .zip(&now.lights)
                    .filter(|x| is_within(1.5, x.0.position, is.position))
                {
                    let ahead_m =
                        |row: &Row| relative(line.position, line.yaw_degrees, row.position).0;
                    if ahead_m(was) <= 0.0 && ahead_m(is) > 0.0 {
                        assert!(
                            matches!(light, Light::Green | Light::Yellow),
                            "{is:?} passed on {light:?}"
                        );
                        passes += 1;
                    }
                }
            }
        });
        assert!(passes > 150, "only {passes} passes");
    }
}

#[test]
fn lights_follow_their_sequence() {
    let mut switches = 0;
    watch(&mut city_of(100, 1), TICKS, |before, now| {
        for (&was, &is) in before.lights.iter().zip(&now.lights).filter(|(was, is)| was != is) {
            assert_eq!(is as u8, (was as u8 + 1) % 4);
            switches += 1;
        }
    });
    assert!(switches > 100);
}

#[test]
fn cars_touch_neither_each_other_nor_walkers() {
    for mut city in cities() {
        let mut near_misses = 0;
        watch(&mut city, TICKS, |_, now| {
            for car in now.rows_of(Kind::Vehicle) {
                for other in now
                    .rows
                    .iter()
                    .filter(|row| is_within(7.0, car.position, row.position) && row.id != car.id)
                {
                    let (ahead_m, right_m) =
                        relative(car.position, car.yaw_degrees, other.position);
                    let reach = if other.kind == Kind::Vehicle { 1.0 } else { 0.5 };
                    let clear =
                        ahead_m.abs() > CAR_LENGTH_M * reach || right_m.abs() > CAR_WIDTH_M * reach;
                    assert!(clear, "{car:?} touches {other:?}");
                    near_misses += 1;
                }
            }
        });
        assert!(near_misses > 10_000);
    }
}

#[test]
fn cars_move_as_they_face_and_within_what_tyres_allow() {
    for mut city in cities() {
        let mut turning_ticks = 0;
        watch(&mut city, TICKS, |before, now| {
            for (was, is) in moves(Kind::Vehicle, before, now) {
                let (ahead_m, right_m) = relative(was.position, was.yaw_degrees, is.position);
                assert!(
                    (ahead_m - is.speed_m_s / 20.0).abs() < 0.03 && right_m.abs() < 0.05,
                    "{was:?} to {is:?}"
                );
                let acceleration = (is.speed_m_s - was.speed_m_s) * 20.0;
                assert!((-9.0..4.0).contains(&acceleration), "{was:?} to {is:?}");
                assert!(is.braking || acceleration > -1.0);
                turning_ticks += u32::from((is.yaw_degrees - was.yaw_degrees).abs() > 1.0);
            }
        });
        assert!(turning_ticks > 1000);
    }
}

#[test]
fn walkers_cross_in_front_of_red_lights_only() {
    let mut city = city_of(600, 4);
    let lines: Vec<_> = city.stop_lines().collect();
    let mut sightings = 0;
    watch(&mut city, TICKS, |_, now| {
        for (line, light) in lines.iter().zip(&now.lights) {
            for walker in now
                .rows_of(Kind::Pedestrian)
                .filter(|row| is_within(60.0, line.position, row.position))
            {
                let (ahead_m, right_m) = relative(line.position, line.yaw_degrees, walker.position);
                if right_m.abs() < 1.75 && ahead_m < 8.0 {
                    assert!(ahead_m > 3.0, "{walker:?} is on the road, away from the crossing");
                    assert_eq!(*light, Light::Red);
                    sightings += 1;
                }
            }
        }
    });
    assert!(sightings > 1000, "only {sightings} sightings");
}
