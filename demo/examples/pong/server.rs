//! The server, which seats the players, flies the ball, keeps the score and passes on chat.

use netcore::prediction::PredictionServer;
use netcore::replication::{EntityId, Pose, ReplicationServer};
use netcore::{ClientId, Context, Event, Instant, NetworkService, Seed, ServerConfig};
use netcore::{Side, Transport};

use crate::Outcome;
use crate::ball::Ball;
use crate::shared::*;

pub(crate) struct Server {
    service: NetworkService<Court>,
    pub court: Court,
}

pub(crate) struct Court {
    world: ReplicationServer,
    inputs: PredictionServer,
    /// The paddle at each end.
    paddles: [Option<EntityId>; 2],
    ball: Ball,
    ball_entity: EntityId,
    pub score: Score,
}

impl Server {
    pub(crate) fn start(transport: impl Transport + 'static, seed: Seed) -> Outcome<Self> {
        let registry = registry()?;
        let mut world = ReplicationServer::new(&registry, Default::default())?;
        let inputs = PredictionServer::new(&registry, Default::default())?;
        let mut service = NetworkService::new(protocol()?, seed);
        service.add_module(world.module(|court: &mut Court| &mut court.world))?;
        service.add_module(inputs.module(|court: &mut Court| &mut court.inputs))?;
        service.register_fn::<Say>(Side::Server, Court::relay)?;

        let mut config = ServerConfig::default();
        config.max_clients = 2;
        service.start_server(transport, config)?;

        let (ball, ball_entity, score) = (Ball::SERVED, world.spawn(BALL)?, Score::default());
        let court = Court { world, inputs, paddles: [None; 2], ball, ball_entity, score };
        Ok(Self { service, court })
    }

    pub(crate) fn frame(&mut self, now: Instant) -> Outcome {
        let Self { service, court } = self;
        service.receive(now);
        while let Some(event) = service.poll(court) {
            if let Event::ClientConnected(client) = event {
                court.seat(client)?;
            }
        }
        while service.next_tick().is_some() {
            let mut step = court.inputs.step(service, &mut court.world)?;
            let seconds = step.seconds();
            move_paddles(&mut step)?;
            court.move_ball(seconds)?;
            court.inputs.send(service, &mut court.world);
            court.world.send(service);
        }
        service.flush(now);
        Ok(())
    }
}

impl Court {
    /// A paddle despawns when its owner leaves, which frees its end.
    fn paddle(&self, end: End) -> Option<Paddle> {
        self.world.get(self.paddles[end as usize]?)
    }

    fn seat(&mut self, client: ClientId) -> Outcome {
        let end = if self.paddle(End::Left).is_none() { End::Left } else { End::Right };
        let paddle = self.world.spawn(PADDLE)?;
        self.world.set(paddle, &Paddle { end, y: 0.0 })?;
        self.world.set_player(paddle, client)?;
        self.inputs.set_control(&self.world, client, Some(paddle))?;
        self.paddles[end as usize] = Some(paddle);
        Ok(())
    }

    fn move_ball(&mut self, seconds: f32) -> Outcome {
        if let (Some(left), Some(right)) = (self.paddle(End::Left), self.paddle(End::Right))
            && let Some(scorer) = self.ball.fly(seconds, [left.y, right.y])
        {
            self.score.0[scorer as usize] += 1;
            self.ball = Ball::SERVED;
            self.world.teleport(self.ball_entity, Pose::at([0.0; 3]))?;
        }
        let [x, y] = self.ball.position;
        self.world.set_pose(self.ball_entity, Pose::at([x, y, 0.0]))?;
        self.world.set(self.ball_entity, &self.score)?;
        Ok(())
    }

    fn relay(&mut self, Say(text): Say<'_>, context: &mut Context<'_>) {
        let speaker = context.sender().client().and_then(|client| self.inputs.controlled(client));
        if let Some(Paddle { end, .. }) = speaker.and_then(|paddle| self.world.get(paddle))
            && let Err(error) = context.broadcast_to_clients(&Said(end, text))
        {
            eprintln!("chat was not passed on: {error}");
        }
    }
}
