//! A player's side, which sends the aim and says what to draw.

use netcore::prediction::PredictionClient;
use netcore::replication::ReplicationClient;
use netcore::{Event, Instant, NetworkService, Seed, Side, Transport};

use crate::Outcome;
use crate::shared::*;

const CHAT_LINES: usize = 4;

pub(crate) struct Client {
    pub service: NetworkService<Player>,
    pub player: Player,
}

pub(crate) struct Player {
    view: ReplicationClient,
    pub own: PredictionClient,
    pub chat: Vec<String>,
}

/// What one frame shows.
#[derive(Debug, Default)]
pub(crate) struct Scene {
    pub own_paddle: Option<[f32; 2]>,
    pub other_paddle: Option<[f32; 2]>,
    pub ball: [f32; 2],
    pub score: Score,
}

impl Client {
    pub(crate) fn start(transport: impl Transport + 'static, seed: Seed) -> Outcome<Self> {
        let registry = registry()?;
        let view = ReplicationClient::new(&registry, Default::default())?;
        let own = PredictionClient::new(&registry, Default::default())?;
        let mut service = NetworkService::new(protocol()?, seed);
        service.add_module(view.module(|player: &mut Player| &mut player.view))?;
        service.add_module(own.module(|player: &mut Player| &mut player.own))?;
        service.register_fn::<Said>(Side::Client, |player, Said(end, text), _| {
            if player.chat.len() == CHAT_LINES {
                player.chat.remove(0);
            }
            player.chat.push(format!("{end:?}: {text}"));
        })?;
        service.start_client(transport, Default::default())?;
        Ok(Self { service, player: Player { view, own, chat: Vec::new() } })
    }

    pub(crate) fn frame(&mut self, now: Instant, aim: Aim) -> Outcome {
        let Self { service, player } = self;
        service.receive(now);
        while let Some(event) = service.poll(player) {
            if let Event::ConnectFailed(reason) | Event::Disconnected(reason) = event {
                return Err(reason.into());
            }
        }
        player.own.set_input(&aim)?;
        while let Some(mut step) = player.own.next_step(service, &player.view) {
            move_paddles(&mut step)?;
        }
        player.view.update(service);
        service.flush(now);
        Ok(())
    }

    pub(crate) fn scene(&self) -> Scene {
        let Player { view, own, .. } = &self.player;
        let mut scene = Scene::default();
        for (entity, pose) in own.poses(view) {
            let [x, y, _] = pose.position;
            match view.prefab(entity) {
                Some(PADDLE) if view.is_owner(entity) => scene.own_paddle = Some([x, y]),
                Some(PADDLE) => scene.other_paddle = Some([x, y]),
                Some(BALL) => {
                    scene.ball = [x, y];
                    scene.score = view.get(entity).unwrap_or_default();
                }
                _ => {}
            }
        }
        scene
    }

    /// How a bot plays.
    pub(crate) fn aim_at_ball(&self) -> Aim {
        Aim(self.scene().ball[1])
    }
}
