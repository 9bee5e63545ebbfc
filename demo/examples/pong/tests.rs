use std::time::Duration;

use netcore::transport::{LinkConditions, MemoryNetwork, Simulated};
use netcore::{Instant, Seed};

use crate::client::Client;
use crate::server::Server;
use crate::shared::{Aim, Say, Score};
use crate::{FRAME, Outcome};

struct Match {
    now: Instant,
    server: Server,
    players: Vec<Client>,
}

impl Match {
    fn play(&mut self, seconds: f32, aim: impl Fn(usize, &Client) -> Aim) -> Outcome {
        for _ in 0..(seconds / FRAME.as_secs_f32()) as u32 {
            self.now += FRAME;
            self.server.frame(self.now)?;
            for (seat, player) in self.players.iter_mut().enumerate() {
                player.frame(self.now, aim(seat, player))?;
            }
        }
        Ok(())
    }
}

#[test]
fn a_match_on_a_bad_link() -> Outcome {
    let network = MemoryNetwork::new();
    let link = LinkConditions::default()
        .with_loss(0.1)
        .with_delay(Duration::from_millis(75))
        .with_jitter(Duration::from_millis(15));
    let server = Server::start(network.server(), Seed::insecure(0))?;
    let join =
        |seed| Client::start(Simulated::new(network.client(), link, seed), Seed::insecure(seed));

    let mut game = Match { now: Instant::ZERO, server, players: vec![join(1)?] };
    game.play(3.0, |_, _| Aim(0.0))?;

    // The paddle answers long before the server can.
    game.play(0.1, |_, _| Aim(8.0))?;
    let [_, y] = game.players[0].scene().own_paddle.ok_or("no paddle")?;
    assert!(y > 0.5, "the paddle is at {y}");

    // The left player chases the ball, and the right one hides in a corner.
    game.players.push(join(2)?);
    game.players[1].service.send_to_server(&Say("good"))?;
    game.players[1].service.send_to_server(&Say("luck"))?;
    game.play(30.0, |seat, player| if seat == 0 { player.aim_at_ball() } else { Aim(-8.0) })?;
    for client in &game.players {
        assert_eq!(client.player.chat, ["Right: good", "Right: luck"]);
        assert!(client.player.own.stats().corrections < 5);
    }
    let [x, y] = game.players[0].scene().other_paddle.ok_or("no opponent")?;
    assert!((x - 16.0).hypot(y + 8.0) < 0.2, "the opponent is at {x}, {y}");

    // When one leaves, the game halts, and the other has the final score.
    game.players.pop();
    game.play(60.0, |_, _| Aim(0.0))?;
    let (scene, Score([left, right])) = (game.players[0].scene(), game.server.court.score);
    assert!(left > 10 && right == 0, "{left} : {right}");
    assert_eq!((scene.score, scene.other_paddle), (Score([left, right]), None));
    Ok(())
}

#[test]
fn the_tutorial_quotes_this_program() {
    let unindented = |code: &str| code.lines().map(str::trim).collect::<Vec<_>>().join("\n");
    let program = unindented(concat!(
        include_str!("shared.rs"),
        include_str!("server.rs"),
        include_str!("client.rs"),
        include_str!("tests.rs"),
    ));
    let quotes: Vec<_> =
        include_str!("../../../docs/tutorial.md").split("```rust").skip(1).collect();
    assert!(!quotes.is_empty());
    for quote in quotes {
        let (code, _) = quote.split_once("```").unwrap();
        assert!(program.contains(unindented(code).trim()), "this is not in the program: {code}");
    }
}
