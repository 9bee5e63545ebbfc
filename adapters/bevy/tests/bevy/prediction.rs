use bevy_app::App;
use bevy_ecs::prelude::*;
use netcore::replication::Replicated;
use netcore_bevy::*;

use crate::rig::*;

const BULLET_TICKS: u8 = 30;

#[derive(Replicated)]
#[replicated(id = 10, input)]
struct Pad {
    push: i8,
    #[replicated(press)]
    fire: bool,
}

#[derive(Component, Replicated, Clone, Copy, Debug, Default, PartialEq)]
#[replicated(id = 11, predicted)]
struct Tank {
    x: f32,
    shots: u16,
}

#[derive(Component, Replicated, Clone, Copy, Debug, PartialEq)]
#[replicated(id = 12, predicted)]
struct Bullet(u8);

fn drive(mut simulation: Simulation) -> Result {
    Ok(simulation.step().each(|step, entity, tank: &mut Tank| {
        let Pad { push, fire } = step.input(entity).unwrap_or(Pad { push: 0, fire: false });
        tank.x += f32::from(push) * step.seconds();
        if fire {
            tank.shots += 1;
            let bullet = step.spawn(BOX, entity, tank.shots)?;
            step.set(bullet, &Bullet(0))?;
        }
        step.set_pose(entity, NetPose::from_yaw([tank.x, 0.0, 0.0], 0.0).into())
    })?)
}

fn fly(mut simulation: Simulation) -> Result {
    Ok(simulation.step().each(|step, entity, Bullet(age)| {
        *age += 1;
        match *age {
            BULLET_TICKS => step.despawn(entity),
            age => {
                step.set_pose(entity, NetPose::from_yaw([0.0, 0.0, -f32::from(age)], 0.0).into())
            }
        }
    })?)
}

fn tanks(is_host: bool) -> (Rig, Entity) {
    let mut rig = Rig::new(is_host, |app: &mut App| {
        app.add_input::<Pad>().replicate::<Tank>().replicate::<Bullet>();
        app.add_systems(PredictedStep, (drive, fly).chain());
    });
    let tank = rig.spawn((Replicate(BOX), Owner::player(rig.id(0)), Tank::default()));
    rig.run(secs(2));
    (rig, tank)
}

#[test]
fn the_owner_answers_at_once_and_the_server_and_the_others_follow() {
    for is_host in [false, true] {
        let (mut rig, tank) = tanks(is_host);
        let x = |rig: &Rig, client| {
            rig.replica(client, tank).get::<NetPose>().unwrap().translation()[0]
        };
        assert_eq!(
            [0, 1].map(|client| rig.replica(client, tank).contains::<Predicted>()),
            [true, false]
        );
        net(&mut rig.clients[0]).set_input(&Pad { push: 10, fire: false }).unwrap();
        rig.run(ms(70));
        assert!(x(&rig, 0) > 0.0 && rig.replica(0, tank).get::<Tank>().unwrap().x > 0.0);
        assert_eq!(rig.original(tank).get::<Tank>().unwrap().x, 0.0);

        rig.run(ms(930));
        net(&mut rig.clients[0]).set_input(&Pad { push: 0, fire: false }).unwrap();
        rig.run(secs(1));
        let truth = rig.original(tank).get::<Tank>().unwrap().x;
        let placed = rig.original(tank).get::<NetPose>().unwrap().translation()[0];
        assert_near([truth], [10.0], 1.0);
        assert_near([x(&rig, 0), x(&rig, 1), placed], [truth; 3], 0.1);
        assert_eq!(net(&mut rig.clients[0]).prediction_client().stats().corrections, 0);
    }
}

#[test]
fn a_change_by_the_servers_own_systems_corrects_the_owner() {
    let (mut rig, tank) = tanks(false);
    rig.original(tank).get_mut::<Tank>().unwrap().x = 50.0;
    rig.run(secs(1));
    assert_eq!(rig.replica(0, tank).get::<Tank>().unwrap().x, 50.0);
    assert_eq!(net(&mut rig.clients[0]).prediction_client().stats().corrections, 1);

    rig.original(tank).remove::<Owner>();
    rig.run(secs(1));
    assert!(!rig.replica(0, tank).contains::<Predicted>());
}

#[test]
fn a_predicted_spawn_is_one_entity_on_every_side_and_then_none() {
    let (mut rig, _) = tanks(false);
    net(&mut rig.clients[0]).set_input(&Pad { push: 0, fire: true }).unwrap();
    rig.run(ms(60));
    let own = find::<(With<Bullet>, With<NetPose>, With<Owned>)>(&mut rig.clients[0]);
    assert_eq!((own.len(), find::<With<Bullet>>(&mut rig.server).len()), (1, 0));

    rig.run(secs(1));
    assert_eq!(find::<With<Bullet>>(&mut rig.clients[0]), own);
    assert_eq!(find::<(With<Bullet>, With<NetPose>, With<Owner>)>(&mut rig.server).len(), 1);
    assert_eq!(find::<With<Bullet>>(&mut rig.clients[1]).len(), 1);

    rig.run(secs(2));
    for app in rig.clients.iter_mut().chain([&mut rig.server]) {
        assert_eq!(find::<With<NetId>>(app).len(), 1);
    }
    assert_eq!(log::<Failure>(&rig.server), []);
}
