//! What vehicles sound like.

use super::rig::*;

const ON: VehicleStateFlags = VehicleStateFlags::SOUND;

/// The sound after a second of the same.
fn steady(
    audio: &mut VehicleAudio,
    speed_m_s: f32,
    throttle: f32,
    flags: VehicleStateFlags,
) -> Sound {
    audio.update(&EngineModel::default(), speed_m_s, throttle, flags, 1.0)
}

#[test]
fn pitch_rises_with_speed_and_falls_at_each_shift() {
    let mut audio = VehicleAudio::default();
    let sounds = Vec::from_iter((6..=60).map(|speed| steady(&mut audio, speed as f32, 1.0, ON)));
    for pair in sounds.windows(2) {
        assert_eq!(pair[1].engine_pitch > pair[0].engine_pitch, pair[1].gear == pair[0].gear);
    }
    assert_eq!((sounds[0].gear, sounds[54].gear), (0, 4));
}

#[test]
fn pitch_follows_the_gear_ratios() {
    // At 10 m/s a wheel of 0.32 m makes 298.4 turns a minute.
    for (ratio, rpm) in [(5.0, 1492.0), (15.0, 4476.0)] {
        let engine = with(|engine: &mut EngineModel| engine.gear_ratios = vec![ratio]);
        let sound = VehicleAudio::default().update(&engine, 10.0, 0.0, ON, 1.0);
        assert!((sound.engine_pitch - (0.7 + 1.5 * (rpm - 800.0) / 5700.0)).abs() < 0.001);
    }
}

#[test]
fn throttle_makes_an_idling_engine_louder_and_higher() {
    let [idle, revving] =
        [0.0, 1.0].map(|throttle| steady(&mut Default::default(), 0.0, throttle, ON));
    assert!(idle.engine_pitch == 0.7 && (idle.engine_volume - 0.3).abs() < 0.001);
    assert!(revving.engine_pitch > 0.9 && revving.engine_volume > 0.6);
}

#[test]
fn a_speed_that_wavers_round_a_shifting_point_shifts_once() {
    let mut audio = VehicleAudio::default();
    let gears = [7.0, 7.4, 7.0, 7.4, 7.0, 5.0].map(|speed| steady(&mut audio, speed, 0.0, ON).gear);
    assert_eq!(gears, [0, 1, 1, 1, 1, 0]);
}

#[test]
fn the_horn_lies_over_the_engine_and_changes_nothing_about_it() {
    let [plain, honking] = [ON, ON | VehicleStateFlags::HORN]
        .map(|flags| steady(&mut VehicleAudio::default(), 12.0, 0.5, flags));
    assert_eq!(
        (plain.engine_pitch, plain.engine_volume),
        (honking.engine_pitch, honking.engine_volume)
    );
    assert_eq!((plain.horn_volume, honking.horn_volume), (0.0, 1.0));
}

#[test]
fn what_is_not_finite_counts_as_zero() {
    let mut audio = VehicleAudio::default();
    let idle = steady(&mut audio.clone(), 0.0, 0.0, ON);
    audio.update(&EngineModel::default(), 0.0, 0.0, ON, f32::NAN);
    assert_eq!(steady(&mut audio, f32::INFINITY, f32::NAN, ON), idle);
}

#[test]
fn both_layers_obey_the_servers_sound_flag() {
    in_each_mode(|rig| {
        rig.add_car();
        let (late, mut audio) = (rig.join(), VehicleAudio::default());
        for is_on in [true, false, true] {
            rig.engine.traffic[0].flags = VehicleStateFlags::HORN.with(ON, is_on);
            rig.settle();
            let sound =
                audio.follow(&EngineModel::default(), &rig[late].vehicle(CAR).unwrap(), 1.0);
            assert_eq!([sound.engine_volume > 0.0, sound.horn_volume > 0.0], [is_on; 2]);
        }
    });
}

#[test]
fn the_sound_carries_on_when_a_vehicle_changes_hands() {
    in_each_mode_with(
        |config| (config.reach_m, config.max_exit_speed_m_s) = (50.0, 50.0),
        |rig| {
            rig.engine.traffic.push(car(CAR, [0.0; 3], 10.0));
            rig.settle();
            let engine = EngineModel::default();
            let mut ears = [ACTOR, WATCHER].map(|client| {
                let mut audio = VehicleAudio::default();
                let sound = audio.follow(&engine, &rig[client].vehicle(CAR).unwrap(), 1.0);
                (client, audio, sound)
            });
            let mut listen = |rig: &mut Rig| {
                for (client, audio, before) in &mut ears {
                    let sound = audio.follow(&engine, &rig[*client].vehicle(CAR).unwrap(), FRAME_S);
                    assert!(sound.engine_volume > 0.29, "{sound:?}");
                    assert!((sound.engine_volume - before.engine_volume).abs() < 0.05);
                    assert!((sound.engine_pitch - before.engine_pitch).abs() < 0.1);
                    *before = sound;
                }
            };
            rig[ACTOR].press(0.3, 0.0);
            rig[ACTOR].ask_in(CAR, Seat::DRIVER);
            rig.watch(secs(3), &mut listen);
            rig[ACTOR].ask_out();
            rig.watch(secs(3), &mut listen);
            assert!(rig.log.contains(&CityServerEvent::Parked(CAR)));
        },
    );
}
