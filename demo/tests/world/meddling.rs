//! What players do to the built-in city.

use netcore_city::{Frame, Kind, Meddling, Row, World, ground_height_m};

use crate::{city_of, frames, is_within, relative};

fn moving(frame: &Frame, kind: Kind) -> impl Iterator<Item = Row> {
    frame.rows_of(kind).copied().filter(|row| row.speed_m_s > 1.0)
}

#[test]
fn traffic_stops_behind_a_car_that_a_player_has_taken() {
    let [mut free, mut blocked] = [(); 2].map(|()| city_of(1000, 3));
    let [first, _] = [&mut free, &mut blocked].map(|city| frames(city, 1).remove(0));
    // One that stands in a straight run of traffic, and not in a junction.
    let car = moving(&first, Kind::Vehicle).find(|row| row.speed_m_s > 11.0).unwrap();
    blocked.meddle(&Meddling {
        taken: vec![car.id],
        obstacles: vec![car.position],
        ..Default::default()
    });

    let [free, blocked] = [free, blocked].map(|mut city| frames(&mut city, 6000));
    let crosses = |frame: &Frame| {
        frame
            .rows_of(Kind::Vehicle)
            .any(|row| row.id != car.id && is_within(1.5, row.position, car.position))
    };
    assert!(free.iter().any(crosses) && !blocked.iter().any(crosses));
    assert!(blocked.iter().all(|frame| frame.row(car.id).is_none()));
    let waits = |row: &Row| {
        let (ahead_m, right_m) = relative(car.position, car.yaw_degrees, row.position);
        (-8.0..-5.0).contains(&ahead_m) && right_m.abs() < 1.0 && row.speed_m_s == 0.0
    };
    assert!(blocked.iter().any(|frame| frame.rows_of(Kind::Vehicle).any(waits)));
}

#[test]
fn a_pedestrian_who_is_knocked_down_lies_on_the_ground_and_then_walks_on() {
    let mut city = city_of(100, 3);
    let walker = moving(&frames(&mut city, 1)[0], Kind::Pedestrian).next().unwrap();
    let [east, height_m, north] = walker.position;
    assert_eq!(height_m, ground_height_m(east, north));
    city.meddle(&Meddling { knocked_down: vec![walker.id], ..Default::default() });

    let has_moved = |frame: &Frame| frame.row(walker.id).unwrap().position != walker.position;
    assert!(!frames(&mut city, Meddling::DOWN_TICKS as usize).iter().any(has_moved));
    assert!(frames(&mut city, 5).iter().any(has_moved));
}
