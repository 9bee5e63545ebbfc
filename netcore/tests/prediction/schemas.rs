//! Mistakes in a registry or a configuration, and what the library says about them.

use netcore::prediction::{InputConfig, PredictionClient, PredictionConfig, PredictionServer};
use netcore::replication::{Registry, Replicated, Value};

use crate::rig::*;

/// Checks the error for a component of one field, from the registry or from both halves.
macro_rules! assert_refused {
    (($($component:tt)*), ($($field:tt)*), $type:ty, $expected:expr) => {{
        #[derive(Replicated)]
        #[replicated(id = 1, $($component)*)]
        struct Wrong {
            #[replicated($($field)*)]
            field: $type,
        }
        assert_eq!(refusal::<Wrong>(), $expected);
    }};
}

fn refusal<T: Replicated>() -> String {
    match Registry::new().add::<T>() {
        Err(error) => error.to_string(),
        Ok(registry) => {
            let error = PredictionServer::new(registry, Default::default()).unwrap_err();
            assert_eq!(PredictionClient::new(registry, Default::default()).unwrap_err(), error);
            error.to_string()
        }
    }
}

#[test]
fn a_press_must_be_a_flag_of_an_input() {
    let expected = "`Wrong.field`: a press is a `bool` in an input";
    assert_refused!((input), (press), u8, expected);
    assert_refused!((predicted), (press), bool, expected);
}

#[test]
fn a_field_for_predictors_must_be_of_a_predicted_component_and_for_nobody_else() {
    #[derive(Replicated)]
    struct Secret(#[replicated(owner_only)] u8);

    let expected = "`Wrong.field`: only a predicted component has fields for predictors only";
    assert_refused!((interpolated), (predictors_only), u8, expected);
    assert_refused!((input), (predictors_only), u8, expected);
    assert_refused!(
        (predicted),
        (predictors_only),
        Secret,
        "`Wrong.field.0`: it has two audiences"
    );
}

#[test]
fn a_tolerance_must_be_finite_and_not_negative() {
    let expected = "`Wrong.field`: a tolerance must be finite, and zero or more";
    assert_refused!((predicted), (tolerance = -1), f32, expected);
    assert_refused!((predicted), (tolerance = f64::NAN), f32, expected);
    assert_refused!((predicted), (tolerance = f64::INFINITY), f32, expected);
}

#[test]
fn inputs_and_predicted_components_must_be_of_a_fixed_size() {
    let expected = "an input or a predicted component cannot hold a string or a list";
    assert_refused!((input), (), String, expected);
    assert_refused!((predicted), (), Vec<u8>, expected);
    assert_refused!((input), (), [u64; 32], "all inputs together take at most 256 bytes");
    assert_refused!((input, optional), (), u8, "an input cannot be optional");
}

#[test]
fn a_setting_out_of_its_range_is_refused_by_name() {
    let client = |change: fn(&mut PredictionConfig)| {
        PredictionClient::new(&registry(), with(change)).unwrap_err()
    };
    let server = |change: fn(&mut InputConfig)| {
        PredictionServer::new(&registry(), with(change)).unwrap_err()
    };
    for (error, name) in [
        (client(|config| config.buffer_ticks = 1025), "buffer_ticks"),
        (client(|config| config.redundancy = 0), "redundancy"),
        (client(|config| config.redundancy = 33), "redundancy"),
        (client(|config| config.max_replay_ticks = 65), "max_replay_ticks"),
        (client(|config| config.snap_m = f32::NAN), "snap_m"),
        (client(|config| config.forced_rollback_ticks = 33), "forced_rollback_ticks"),
        (server(|config| config.buffer_ticks = 1), "buffer_ticks"),
        (server(|config| config.max_packets_per_tick = 0), "max_packets_per_tick"),
    ] {
        assert!(error.to_string().starts_with(name), "{error}");
    }
}

#[test]
fn input_that_is_refused_changes_nothing() {
    let (mut rig, runner) = Rig::playing(|_| {});
    let own = &mut rig.clients[0].game.own;
    assert_eq!(own.set_input(&Health(1)).unwrap_err().to_string(), "the component is not an input");
    assert!(own.set_input_values(Stick::ID, &[Value::Integer(5)]).is_err());
    rig.run(secs(1));
    assert_eq!(rig.body(runner).place, [0.0; 2]);
}
