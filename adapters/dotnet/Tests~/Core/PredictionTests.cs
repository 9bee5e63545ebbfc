using System;
using System.IO;
using static Netcore.Tests.Expect;

namespace Netcore.Tests
{
    /// <summary>A walker before a wall, whom one step moves on both sides of a slow link.</summary>
    internal sealed class Walk : IDisposable
    {
        public const float WallMetres = 12;

        private static readonly Slide Wall = (ref Vec3 position, Vec3 motion) =>
        {
            position += motion;
            (position.Y, position.Z) = (Math.Max(0, position.Y), Math.Min(WallMetres, position.Z));
            return position.Y == 0;
        };

        public Walk(Action<Rig>? prepare = null)
        {
            (World, Display) = (Rig.Server.AddReplicationServer(), Rig.Client.AddReplicationClient());
            (Server, Client) = (World.AddPrediction(), Display.AddPrediction());
            prepare?.Invoke(Rig);
            Rig.ClientLink.Simulate(new LinkConditions { DelayMs = 80 });
            Action<SimulationStep> simulate = Simulate;
            Rig.OnTick = _ =>
            {
                Server.Simulate(simulate);
                World.Send();
            };
            Rig.OnFrame = () => Client.Update(simulate);
            Player = World.Spawn(Rig.Walker);
            World.Set(Player, default(Character));
            Rig.Start();
            World.SetPlayer(Player, Rig.Id);
            Server.SetControl(Rig.Id, Player);
            Rig.Run(200);
        }

        public Rig Rig { get; } = new Rig(protocol => protocol.AddCharacter());

        public ReplicationServer World { get; }

        public ReplicationClient Display { get; }

        public PredictionServer Server { get; }

        public PredictionClient Client { get; }

        public EntityId Player { get; }

        public SimulationStep? LastStep { get; private set; }

        public void Dispose() => Rig.Dispose();

        private void Simulate(SimulationStep step)
        {
            LastStep = step;
            foreach (EntityId entity in step.With<Character>())
            {
                Character character = step.Get<Character>(entity);
                character.Walk(step.Inputs.TryGet(entity, out WalkInput input) ? input : null, step.Seconds, slide: Wall);
                step.Set(entity, character);
                step.SetPose(entity, character.Pose);
            }
        }
    }

    internal static class PredictionTests
    {
        public static void AClientRunsAheadAndIsCorrectedOnlyWhenWrong()
        {
            using var walk = new Walk();
            string field = "";
            walk.Client.Corrected += mismatch => field = mismatch.Field;
            walk.Client.SetInput(new WalkInput { Forward = 1 });
            walk.Rig.Run(100);
            float ahead = walk.Client.Get<Character>(walk.Player).Position.Z;
            That(ahead > walk.World.Get<Character>(walk.Player).Position.Z + 0.2f && walk.Display.TryGetPose(walk.Player, out _));
            Near(ahead, walk.Display.Poses()[0].Pose.Position.Z, 0.3f);
            Near(ahead, walk.Client.Smoothed.Get<Character>(walk.Player).Position.Z, 0.3f);
            walk.Rig.Run(200);
            Equal((Walk.WallMetres, ""), (walk.World.Get<Character>(walk.Player).Position.Z, field));

            walk.Server.Validator = review =>
            {
                review.Set(new WalkInput { Forward = review.Get<WalkInput>().Forward });
                return review.Entity == walk.Player;
            };
            walk.Client.SetInput(new WalkInput { Right = 1 });
            walk.Rig.Run(100);
            That(field.Length > 0 && walk.Client.Info.ReplayedTicks > 0 && walk.Server.Stats(walk.Rig.Id).TimelyTicks > 50);
            Equal(0, walk.World.Get<Character>(walk.Player).Position.X);
        }

        public static void StepsAndReviewsEndWithTheirCalls()
        {
            using var walk = new Walk();
            InputReview? kept = null;
            walk.Server.Validator = review =>
            {
                kept = review;
                throw new IOException("cheat");
            };
            Throws<IOException>(() => walk.Rig.Run(10), "cheat");
            Throws<InvalidOperationException>(() => kept!.Get<WalkInput>(), "over");
            Throws<InvalidOperationException>(() => walk.LastStep!.Despawn(walk.Player), "over");
            walk.Server.Validator = null;
            walk.Rig.Run(10);
            Throws<IOException>(() => default(Character).Walk(null, 0.05f, new Gait(), (ref Vec3 _, Vec3 _) => throw new IOException()));
        }

        public static void APlatformCarriesWhoStandsOnIt()
        {
            using var rig = new Rig(protocol => protocol.AddCharacter().AddCharacterParts().AddPrefab(new Prefab(2, "ferry") { IsPredictedByAll = true }));
            ReplicationServer world = rig.Server.AddReplicationServer();
            PredictionServer server = world.AddPrediction();
            (EntityId ferry, EntityId rider) = (world.Spawn(2), world.Spawn(Rig.Walker));
            world.Set(ferry, new Platform { Rotation = Quat.Identity, PreviousRotation = Quat.Identity });
            world.Set(rider, default(Character));
            rig.Server.StartServer(rig.ServerLink);
            rig.Server.Receive(rig.Now);
            for (int tick = 0; tick < 20; tick++)
            {
                rig.Server.AdvanceTick();
                server.Simulate(step =>
                {
                    step.MovePlatforms(new[] { new EntityPose(ferry, new NetPose(new Vec3(0.1f * tick, 0, 0))) });
                    step.WalkOnPlatforms(step.With<Character>(), (EntityId _, ref Vec3 position, Vec3 motion, out EntityId platform) =>
                    {
                        (position, platform) = (position + new Vec3(motion.X, 0, motion.Z), ferry);
                        return true;
                    });
                });
                world.Send();
            }
            Equal(ferry, world.Get<Footing>(rider).Parent);
            Near(1.9f, world.Get<Character>(rider).Position.X, 0.15f);
        }

        public static void CamerasFollowAndBodiesLean()
        {
            (var character, var camera) = (new Character { YawDegrees = 90 }, new OrbitCamera { DistanceMetres = 4 });
            camera.Follow(character, new WalkInput { CameraYawDegrees = 90 }, 0.05f, new Orbit { ClearanceMetres = 0.5f }, _ => 2);
            Near(new Vec3(-1.5f, 1.5f, 0), camera.EyeFrom(default).Pose.Position);
            Near(new Vec3(1, 0, 0), character.EyeAt(1.7f).Direction);
            Near(-45, character.TiltedPose(Tilt.Towards(new Vec3(1, 1, 0))).Rotation.PitchDegrees, 0.5f);
        }

        public static void AShotMeetsItsTargetWhereItWasSeen()
        {
            using var hits = new HitWorld();
            var runner = new EntityId(5);
            hits.Insert(runner, new[] { Hitbox.Sphere(default, 0.3f, part: 3, multiplier: 2) });
            for (uint tick = 1; tick <= 20; tick++)
            {
                hits.Record(new Tick(tick), new[] { new EntityPose(runner, new NetPose(new Vec3(tick, 0, 10))) });
            }
            var ray = new HitRay(new Vec3(8.5f, 0, 0), new Vec3(0, 0, 1), 100);
            var seen = new Attack { ViewTime = new TickTime(new Tick(8), 0.5), Damage = 25 };
            That(hits.Shoot(ray, new Attack { Damage = 25 }).Entity.IsNone);
            Equal(runner, hits.Shoot(ray, seen).Entity);
            That(hits.TryGetPose(runner, seen.ViewTime, out NetPose past) && past.Position.X == 8.5f);

            hits.Level = given => given.Direction.Z > 0 ? 5 : null;
            That(hits.Shoot(ray, seen).IsBlocked);
            hits.Explode(new Splash { Center = new Vec3(20, 0, 12), RadiusMetres = 5, InnerRadiusMetres = 4, Attack = new Attack { Damage = 10 } });
            hits.Level = _ => throw new IOException();
            Throws<IOException>(() => hits.Shoot(ray, seen));
            That(hits.TryTakeDamage(out Damage shot) && shot.Amount == 50 && shot.Part == 3);
            That(hits.TryTakeDamage(out Damage blast) && blast.IsSplash && !hits.TryTakeDamage(out _) && hits.Stats.Hits == 1);
        }
    }
}
