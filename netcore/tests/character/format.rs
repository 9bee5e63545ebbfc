//! The golden vectors of protocol/characters.md.

use std::sync::LazyLock;

use netcore::wire;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value as Json;

use crate::rig::*;

static VECTORS: LazyLock<Json> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../../protocol/vectors/characters.json")).unwrap()
});

fn cases(key: &str) -> &'static [Json] {
    VECTORS[key].as_array().unwrap()
}

fn body(case: &Json) -> Vec<u8> {
    hex::decode(case["hex"].as_str().unwrap()).unwrap()
}

#[test]
fn every_component_has_the_specified_id_and_layout() {
    macro_rules! described {
        ($($type:ty),*) => { [$((<$type>::ID, Schema::of::<$type>().unwrap())),*] };
    }
    let components = described!(
        Character,
        WalkInput,
        Tilt,
        OrbitCamera,
        Platform,
        Footing,
        Player,
        PlayerName,
        Abilities,
        Item,
        Grenade,
        Projectile,
        Ragdoll,
        Spectator
    );
    assert_eq!(components.len(), cases("components").len());
    for ((id, schema), case) in components.into_iter().zip(cases("components")) {
        assert_eq!(id, ComponentId::library((case["key"].as_u64().unwrap() as u16) / 2));
        // Replication's tests show that a schema's layout is what the catalog carries.
        assert!(format!("{schema:?}").contains(case["layout"].as_str().unwrap()), "{case}");
    }
}

#[test]
fn effects_have_the_specified_bodies() {
    let layout = <EffectFired as wire::Encode>::LAYOUT;
    assert_eq!(layout.to_bits().to_string(), VECTORS["effect_layout"]);
    for case in cases("effects") {
        let [source, key, kind] = ["source", "key", "kind"].map(|key| case[key].as_u64().unwrap());
        let points: Vec<[f32; 3]> = serde_json::from_value(case["points"].clone()).unwrap();
        let effect = match points[..] {
            [from, to] => Effect::along(kind as u8, from, to),
            _ => Effect::at(kind as u8, points[0]),
        };
        let source = EntityId::from_bits(source).unwrap();
        let fired = EffectFired { source, key: key as u16, effect };
        assert_eq!(hex::encode(wire::encode(&fired, &mut [0; 64]).unwrap()), case["hex"]);
        assert_eq!(wire::decode(&body(case)), Ok(fired));
    }
    for case in cases("invalid") {
        assert!(wire::decode::<EffectFired>(&body(case)).is_err(), "{case}");
    }
}

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn an_effect_arrives_within_half_a_step(
        (source, key, kind) in (1..u64::MAX, any::<u16>(), any::<u8>()),
        ends in prop::array::uniform2(prop::array::uniform3(-131_072f32..131_071.0)),
    ) {
        let (source, mut buffer) = (EntityId::from_bits(source).unwrap(), [0; 64]);
        let sent = EffectFired { source, key, effect: Effect::along(kind, ends[0], ends[1]) };
        let got: EffectFired = wire::decode(wire::encode(&sent, &mut buffer).unwrap()).unwrap();
        let Place::Ray { from, to } = got.effect.place else { panic!("{got:?}") };
        assert_eq!((got.source, got.key, got.effect.kind), (source, key, kind));
        for (got, sent) in [from, to].as_flattened().iter().zip(ends.as_flattened()) {
            assert!((got - sent).abs() <= 1.0 / 256.0);
        }
    }
}
