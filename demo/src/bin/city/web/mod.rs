//! `city web`: the built-in city with its bots, and the page of `demo/web` to play it on.

mod http;
mod site;

use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::Path;
use std::sync::Arc;

use netcore::city::Player;
use netcore::replication::Axis;
use netcore_city::{City, CityConfig, StopLine, StreetPlan};
use site::Site;

use crate::Result;
use crate::cli::{WebOptions, WorldOptions};
use crate::modes::{Mode, ModeOptions};
use crate::reel::Reel;
use crate::report::say;
use crate::server::Server;
use crate::transports::TransportKind;

const BUILT_PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/web/dist");
const ANY_PORT: &str = "127.0.0.1:0";

pub(crate) fn serve(options: &WebOptions) -> Result {
    let &WebOptions { port, entities, bots, ref page } = options;
    let site = Arc::new(Site::load(page.as_deref().unwrap_or(Path::new(BUILT_PAGE)))?);
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .map_err(|error| format!("cannot listen on 127.0.0.1:{port}: {error}"))?;

    let reel = Reel::open(&WorldOptions { trace: None, entities, seconds: None }, None)?;
    let mode =
        ModeOptions { mode: Mode::Replicate, tolerance_cm: None, threads: 1, bots: Some(bots) };
    let mut server =
        Server::start(reel, &mode, TransportKind::Websocket, ANY_PORT, 0, &Default::default())?;
    let webrtc =
        cfg!(feature = "webrtc").then(|| server.listen_too(TransportKind::Webrtc, ANY_PORT));
    // The same configuration gives the same streets.
    let city = City::new(CityConfig::default().with_entities(entities))?;
    site.put("/city.json", describe(&city, server.address, webrtc.transpose()?));

    let address = listener.local_addr()?;
    http::spawn(listener, site.clone())?;
    say(io::stdout(), &format!("open http://{address}/"))?;
    server.run(|server| {
        site.put("/players.json", list(server.players().map(describe_player)));
        Ok(())
    })
}

/// The `CityDescription` of `demo/web/src/description.ts`.
fn describe(city: &City, websocket: SocketAddr, webrtc: Option<SocketAddr>) -> String {
    let StreetPlan { streets, angle_degrees } = city.street_plan();
    let webrtc =
        webrtc.map_or(String::new(), |address| format!(r#""webrtc":"http://{address}/","#));
    let stop_lines =
        list(city.stop_lines().map(|StopLine { position: [east, _, north], yaw_degrees }| {
            format!("[{east},{north},{yaw_degrees}]")
        }));
    format!(
        r#"{{{webrtc}"websocket":"ws://{websocket}/","streets":{streets:?},"angleDegrees":{angle_degrees},"stopLines":{stop_lines}}}"#
    )
}

/// Where the server has a player, to compare a page's prediction with.
fn describe_player(player: Player) -> String {
    let Player { id, pose, occupancy, .. } = player;
    let (position, yaw) = (pose.position, pose.rotation.to_yaw_degrees(Axis::Y));
    let vehicle = occupancy.map_or("null".to_owned(), |place| place.vehicle.to_string());
    format!(r#"{{"id":{id},"position":{position:?},"yawDegrees":{yaw},"vehicle":{vehicle}}}"#)
}

fn list(items: impl Iterator<Item = String>) -> String {
    format!("[{}]", items.collect::<Vec<_>>().join(","))
}
