//! A headless server and two clients, each an app on a thread of its own, over loopback UDP.
//!
//! Each client pushes a paddle, which it predicts, and scores whenever that reaches the wall.

use std::net::SocketAddr;
use std::thread;
use std::time::Duration;

use bevy_app::ScheduleRunnerPlugin;
use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use netcore::Side;
use netcore::replication::{Prefab, PrefabId, Replicated};
use netcore_bevy::*;
use netcore_udp::{UdpClient, UdpServer};

const PADDLE: PrefabId = PrefabId::new(1);
const WALL_M: f32 = 2.0;
const WINNING_SCORE: u8 = 3;

#[derive(Replicated)]
#[replicated(id = 1, input)]
struct Stick(#[replicated(min = -10, max = 10)] i8);

#[derive(Component, Replicated, Default, PartialEq)]
#[replicated(id = 2, predicted)]
struct Paddle(#[replicated(min = -10, max = 10, precision = 0.001, predictors_only)] f32);

#[derive(Component, Replicated, Default, PartialEq)]
#[replicated(id = 3)]
struct Score(u8);

fn main() -> Result {
    let socket = UdpServer::bind("127.0.0.1:0")?;
    let address = socket.local_addr();
    let clients = [6, 8].map(|speed_m_s| thread::spawn(move || client(address, speed_m_s)));

    let mut app = game();
    app.add_systems(Update, (welcome, end_when_won)).add_systems(ServerTick, score).finish();
    app.world_mut().resource_mut::<Net>().network().start_server(socket, Default::default())?;
    run(app);
    clients.into_iter().try_for_each(|client| client.join().expect("a client does not panic"))
}

fn client(address: SocketAddr, speed_m_s: i8) -> Result {
    let push = move |mut net: ResMut<Net>| -> Result { Ok(net.set_input(&Stick(speed_m_s))?) };
    let mut app = game();
    app.add_systems(PreUpdate, push.in_set(NetworkSet::Input)).add_systems(Update, report).finish();
    let socket = UdpClient::connect(address)?;
    app.world_mut().resource_mut::<Net>().network().start_client(socket, Default::default())?;
    run(app);
    Ok(())
}

/// What both sides share.
fn game() -> App {
    let mut app = App::new();
    app.add_plugins((
        ScheduleRunnerPlugin::run_loop(Duration::from_millis(16)),
        NetcorePlugin::default(),
    ))
    .add_prefab(Prefab::new(PADDLE, "paddle"))
    .add_input::<Stick>()
    .replicate::<Paddle>()
    .replicate::<Score>()
    .add_systems(PredictedStep, slide)
    .add_systems(Update, exit_when_stopped);
    app
}

fn run(mut app: App) {
    app.cleanup();
    app.run();
}

fn slide(mut simulation: Simulation) -> Result {
    Ok(simulation.step().each(|step, entity, Paddle(x)| {
        *x += step.input(entity).map_or(0.0, |Stick(speed_m_s)| f32::from(speed_m_s))
            * step.seconds();
        step.set_pose(entity, NetPose::from_yaw([*x, 0.0, 0.0], 0.0).into())
    })?)
}

fn welcome(mut changes: MessageReader<Connection>, mut commands: Commands) {
    for change in changes.read() {
        if let Connection::ClientConnected(client) = *change {
            commands.spawn((
                Replicate(PADDLE),
                Owner::player(client),
                Paddle::default(),
                Score::default(),
            ));
        }
    }
}

/// Only the server does this, so each point corrects the scorer's prediction.
fn score(mut paddles: Query<(&mut Paddle, &mut Score), With<Replicate>>) {
    for (mut paddle, mut score) in paddles.iter_mut().filter(|(paddle, _)| paddle.0 >= WALL_M) {
        (paddle.0, score.0) = (0.0, score.0.saturating_add(1));
    }
}

fn end_when_won(scores: Query<&Score, With<Replicate>>, mut net: ResMut<Net>) {
    if scores.iter().filter(|score| score.0 > WINNING_SCORE).count() == 2 {
        net.network().stop("the game is over");
    }
}

fn report(
    scores: Query<(&Score, &NetPose, Has<LocalPlayer>), Changed<Score>>,
    state: Res<ConnectionState>,
) {
    for (Score(points), net_pose, is_own) in &scores {
        let whose = if is_own { "its own" } else { "the other" };
        let x = net_pose.translation()[0];
        state.client.inspect(|client| {
            println!("{client} sees {whose} paddle at {x:.2} m, with {points} points")
        });
    }
}

fn exit_when_stopped(mut changes: MessageReader<Connection>, mut exit: MessageWriter<AppExit>) {
    if changes
        .read()
        .any(|change| matches!(change, Connection::Stopped(Side::Server | Side::Client)))
    {
        exit.write(AppExit::Success);
    }
}

#[test]
fn the_game_is_played_to_its_end() {
    main().unwrap();
}
