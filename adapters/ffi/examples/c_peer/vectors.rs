//! Writes the payloads' golden vectors as calls in C, since C reads no JSON.

use netcore::wire::Half3;
use serde_json::Value;

use crate::Outcome;

const VECTORS: &str = include_str!("../../../../protocol/vectors/payloads.json");

pub(crate) fn print_as_c() -> Outcome {
    let payloads: serde_json::Map<_, _> = serde_json::from_str(VECTORS)?;
    for (name, payload) in &payloads {
        let words = name.chars().map(|letter| {
            format!("{}{}", if letter.is_uppercase() { "_" } else { "" }, letter.to_uppercase())
        });
        let id = format!("NC_MESSAGE{}", String::from_iter(words));
        let layout = payload["layout"].as_str().ok_or("no layout")?;
        println!("payload({id}, {}, 0x{layout}u);", payload["library_id"]);
        for vector in payload["valid"].as_array().ok_or("no valid vectors")? {
            let (plain, hex) = (struct_of(name), &vector["hex"]);
            match initializer(&vector["value"]).as_str() {
                "{}" => println!("valid({id}, {hex}, NULL, 0);"),
                value => println!("valid({id}, {hex}, &({plain}){value}, sizeof({plain}));"),
            }
        }
        for vector in payload["invalid"].as_array().ok_or("no invalid vectors")? {
            println!("invalid({id}, {});", vector["hex"]);
        }
    }
    Ok(())
}

fn struct_of(name: &str) -> String {
    match name {
        "VehicleSeatRequest" => "NcSeatRequest".to_owned(),
        _ if name.ends_with("Despawn") => "NcDespawn".to_owned(),
        _ if name.ends_with("Refused") => "NcOccupancyRefusal".to_owned(),
        _ if name.starts_with("VehicleE") => "NcOccupancy".to_owned(),
        _ => format!("Nc{name}"),
    }
}

fn initializer(value: &Value) -> String {
    let braced = |parts: Vec<String>| format!("{{{}}}", parts.join(", "));
    match value {
        Value::Object(members) => {
            braced(members.iter().map(|(name, value)| member(name, value)).collect())
        }
        Value::Array(items) => {
            let flat = items
                .iter()
                .flat_map(|item| item.as_array().map_or(std::slice::from_ref(item), Vec::as_slice));
            braced(flat.map(initializer).collect())
        }
        Value::Bool(flag) => u8::from(*flag).to_string(),
        number => number.to_string(),
    }
}

fn member(name: &str, value: &Value) -> String {
    let record = match name {
        "vehicles" => "NcVehicleSnapshot",
        "transforms" => "NcPedestrianTransform",
        "pedestrians" => "NcLivePedestrian",
        "lights" => "NcTrafficLightSnapshot",
        "velocity" => {
            let parts = std::array::from_fn(|axis| value[axis].as_f64().unwrap_or(f64::NAN) as f32);
            return format!(".velocity = {}", initializer(&Half3::new(parts).to_bits().into()));
        }
        _ => return format!(".{name} = {}", initializer(value)),
    };
    match value.as_array().map_or(0, Vec::len) {
        0 => ".count = 0".to_owned(),
        count => format!(".{name} = ({record}[]){}, .count = {count}", initializer(value)),
    }
}
