//! Plays ten seconds of a small game over a lossy link, and prints what reached the `metrics` crate.
//!
//! A real server installs an exporter, such as `metrics-exporter-prometheus`, in place of [`Board`].

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use metrics::{
    Counter, Gauge, Histogram, HistogramFn, Key, KeyName, Metadata, Recorder, SharedString, Unit,
};
use netcore::replication::{
    Pose, Prefab, PrefabId, Registry, ReplicationClient, ReplicationServer,
};
use netcore::transport::{LinkConditions, MemoryNetwork, Simulated};
use netcore::{Network, NetworkService, Protocol, Seed};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Keeps each metric's latest value, and whether that is the bits of a float.
#[derive(Default)]
struct Board(Mutex<BTreeMap<String, (Arc<AtomicU64>, bool)>>);

struct Latest(Arc<AtomicU64>);

impl HistogramFn for Latest {
    fn record(&self, value: f64) {
        self.0.store(value.to_bits(), Relaxed);
    }
}

impl Board {
    fn cell(&self, key: &Key, is_float: bool) -> Arc<AtomicU64> {
        let labels = key.labels().map(|label| format!(" {}={}", label.key(), label.value()));
        let name = format!("{}{}", key.name(), String::from_iter(labels));
        self.0
            .lock()
            .expect("nothing panics under it")
            .entry(name)
            .or_insert((Arc::default(), is_float))
            .0
            .clone()
    }

    fn values(&self) -> BTreeMap<String, f64> {
        let cells = self.0.lock().expect("nothing panics under it");
        let values = cells.iter().map(|(name, (cell, is_float))| {
            let bits = cell.load(Relaxed);
            (name.clone(), if *is_float { f64::from_bits(bits) } else { bits as f64 })
        });
        values.collect()
    }
}

impl Recorder for Board {
    fn describe_counter(&self, _: KeyName, _: Option<Unit>, _: SharedString) {}

    fn describe_gauge(&self, _: KeyName, _: Option<Unit>, _: SharedString) {}

    fn describe_histogram(&self, _: KeyName, _: Option<Unit>, _: SharedString) {}

    fn register_counter(&self, key: &Key, _: &Metadata<'_>) -> Counter {
        Counter::from_arc(self.cell(key, false))
    }

    fn register_gauge(&self, key: &Key, _: &Metadata<'_>) -> Gauge {
        Gauge::from_arc(self.cell(key, true))
    }

    fn register_histogram(&self, key: &Key, _: &Metadata<'_>) -> Histogram {
        Histogram::from_arc(Arc::new(Latest(self.cell(key, true))))
    }
}

/// Shows the server to `at_the_end`, before both sides stop.
fn play(at_the_end: impl FnOnce(&mut Network)) -> Result {
    let (mut registry, car) = (Registry::new(), PrefabId::new(1));
    registry.add_prefab(Prefab::new(car, "car"))?;
    let mut world = ReplicationServer::new(&registry, Default::default())?;
    let mut display = ReplicationClient::new(&registry, Default::default())?;
    let mut server = NetworkService::new(Protocol::new(), Seed::insecure(1));
    let mut client = NetworkService::new(Protocol::new(), Seed::insecure(2));
    server.add_module(world.module(|world| world))?;
    client.add_module(display.module(|display| display))?;
    let network = MemoryNetwork::new();
    let link = LinkConditions::default().with_delay(Duration::from_millis(40)).with_loss(0.1);
    server.start_server(network.server(), Default::default())?;
    client.start_client(Simulated::new(network.client(), link, 3), Default::default())?;

    let car = world.spawn(car)?;
    for now in (0..1000).map(|frame| Duration::from_millis(10 * frame).into()) {
        server.receive(now);
        while server.poll(&mut world).is_some() {}
        while let Some(tick) = server.next_tick() {
            world.set_pose(car, Pose::with_yaw([(tick.get() as f32).sin(), 0.0, 0.0], 0.0))?;
            world.send(&mut server);
        }
        server.flush(now);
        client.receive(now);
        while client.poll(&mut display).is_some() {}
        display.update(&client);
        client.flush(now);
    }
    at_the_end(&mut server);
    Ok(())
}

fn main() -> Result {
    let board = Board::default();
    metrics::with_local_recorder(&board, || {
        play(|_| {
            let values = board.values().into_iter().filter(|&(_, value)| value != 0.0);
            values.for_each(|(name, value)| println!("{name:<72} {value}"));
        })
    })
}

#[test]
fn the_counters_are_live_and_end_equal_to_the_connection() {
    let (board, mut last) = (Board::default(), None);
    let at_the_end = |server: &mut Network| {
        let client = server.clients().next().unwrap();
        let stream = server.message_traffic(client).find(|each| each.name == "EntityStream");
        last = Some((board.values(), server.stats(client).unwrap(), stream.unwrap().sent));
        server.kick(client, "words of any kind").unwrap();
    };
    metrics::with_local_recorder(&board, || play(at_the_end)).unwrap();
    let ((live, stats, stream), ended) = (last.unwrap(), board.values());

    for side in ["server", "client"] {
        let name = format!("netcore_connections side={side}");
        assert_eq!((live[&name], ended[&name]), (1.0, 0.0));
        assert!((0.08..0.11).contains(&live[&format!("netcore_round_trip_seconds side={side}")]));
    }
    let received = "netcore_received_bytes_total side=server";
    assert!(live[received] > ended[received] * 0.8);
    assert_eq!(ended[received], stats.received.bytes as f64);
    assert_eq!(
        ended["netcore_sent_message_bytes_total side=server message=EntityStream"],
        stream.bytes as f64
    );
    assert!(
        ended["netcore_lost_datagrams_total side=server"] >= stats.lost_datagrams.max(5) as f64
    );
    assert_eq!(ended["netcore_disconnects_total side=server reason=Kicked"], 1.0);
    assert_eq!(ended["netcore_entities"], 1.0);
}
