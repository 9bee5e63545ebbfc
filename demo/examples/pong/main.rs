//! Two paddles, a ball, a score and chat, over UDP. docs/tutorial.md walks through it.

mod ball;
mod client;
mod server;
mod shared;
mod terminal;
#[cfg(test)]
mod tests;

use std::thread;
use std::time::Duration;

use netcore::{Instant, Seed};
use netcore_udp::{UdpClient, UdpServer};

use client::Client;
use server::Server;
use shared::{Aim, Say};
use terminal::{Request, Terminal};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

const FRAME: Duration = Duration::from_millis(16);

fn main() -> Outcome {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match &arguments[..] {
        [] => play_a_bot(),
        [mode, address] if mode == "serve" => serve(UdpServer::bind(address)?),
        [mode, address] if mode == "join" => play(UdpClient::connect(address)?),
        [mode, address] if mode == "bot" => run_bot(UdpClient::connect(address)?),
        _ => Err("usage: pong [serve|join|bot HOST:PORT]".into()),
    }
}

fn play_a_bot() -> Outcome {
    let socket = UdpServer::bind("127.0.0.1:0")?;
    let address = socket.local_addr();
    let bot = UdpClient::connect(address)?;
    thread::spawn(|| serve(socket).expect("the server failed"));
    thread::spawn(|| run_bot(bot).expect("the bot failed"));
    play(UdpClient::connect(address)?)
}

fn serve(socket: UdpServer) -> Outcome {
    println!("serving on {}", socket.local_addr());
    let mut server = Server::start(socket, Seed::from_system()?)?;
    frames().try_for_each(|now| server.frame(now))
}

fn run_bot(socket: UdpClient) -> Outcome {
    let mut bot = Client::start(socket, Seed::from_system()?)?;
    frames().try_for_each(|now| bot.frame(now, bot.aim_at_ball()))
}

fn play(socket: UdpClient) -> Outcome {
    let mut client = Client::start(socket, Seed::from_system()?)?;
    let mut terminal = Terminal::open()?;
    for now in frames() {
        match terminal.read_keys()? {
            Some(Request::Say(text)) => client.service.send_to_server(&Say(&text))?,
            Some(Request::Quit) => break,
            None => {}
        }
        client.frame(now, Aim(terminal.aim_y))?;
        terminal.draw(&client.scene(), &client.player.chat)?;
    }
    Ok(())
}

/// The real time at which each frame begins.
fn frames() -> impl Iterator<Item = Instant> {
    let began = std::time::Instant::now();
    std::iter::repeat_with(move || {
        thread::sleep(FRAME);
        Instant::from(began.elapsed())
    })
}
