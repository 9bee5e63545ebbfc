#nullable enable
using System;

namespace Netcore
{
    /// <summary>Lets native code call <see cref="CityRules"/>. A rule that throws gives the most cautious answer.</summary>
    internal sealed unsafe class RulesBridge
    {
        private static readonly Entry<NcCityRulesAdjustGait> GaitEntry = new(AdjustGait);
        private static readonly Entry<NcCollisionQuery> SlideEntry = new(Slide);
        private static readonly Entry<NcCityRulesDrive> DriveEntry = new(Drive);
        private static readonly Entry<NcCityRulesStep> StepEntry = new(Step);
        private static readonly Entry<NcCityRulesSpawnPlayer> SpawnEntry = new(SpawnPlayer);
        private static readonly Entry<NcCityRulesSeatCount> SeatsEntry = new(SeatCount);
        private static readonly Entry<NcCityRulesMayEnter> EnterEntry = new(MayEnter);
        private static readonly Entry<NcCityRulesDriverSpeedLimitMetresPerSecond> LimitEntry = new(SpeedLimit);
        private static readonly Entry<NcCityRulesExitPosition> ExitEntry = new(Exit);

        private readonly SimulationStep step;
        private CityRules rules = new CityRules();

        public RulesBridge(SimulationStep step) => this.step = step;

        public delegate Status Ruled(ServiceHandle service, NcCityRules* rules);

        public CityRules Rules { get => rules; set => rules = Native.NotNull(value, nameof(value)); }

        public Status Run(Ruled call)
        {
            using var callback = new Callback(this);
            NcGait gait = rules.Gait?.Raw ?? default;
            var raw = new NcCityRules
            {
                StructSize = (uint)sizeof(NcCityRules),
                User = callback.User,
                Gait = rules.Gait == null ? null : &gait,
                AdjustGait = GaitEntry.For(rules.GaitOf),
                Slide = SlideEntry.For(rules.Slide),
                Drive = DriveEntry.For(rules.Drive),
                Step = StepEntry.For(rules.Simulate),
                SpawnPlayer = SpawnEntry.For(rules.SpawnPlayer),
                SeatCount = SeatsEntry.For(rules.SeatCount),
                MayEnter = EnterEntry.For(rules.RefuseEntry),
                DriverSpeedLimitMetresPerSecond = LimitEntry.For(rules.DriverSpeedLimit),
                ExitPosition = ExitEntry.For(rules.ChooseExit),
            };
            return call(step.Handle, &raw);
        }

        private static CityRules Of(void* user) => Callback.Target<RulesBridge>(user).rules;

        private static int Verdict(RefusalReason? refusal) => (int?)refusal ?? Native.NC_ALLOWED;

        [MonoPInvokeCallback(typeof(NcCityRulesAdjustGait))]
        private static void AdjustGait(void* user, ulong character, NcGait* gait)
        {
            try
            {
                *gait = Of(user).GaitOf!(new EntityId(character))?.Raw ?? *gait;
            }
            catch (Exception exception)
            {
                Callback.Hold(exception);
            }
        }

        [MonoPInvokeCallback(typeof(NcCollisionQuery))]
        private static byte Slide(void* user, ulong character, float* position, float* motion)
        {
            try
            {
                return Of(user).Slide!(new EntityId(character), ref *(Vec3*)position, *(Vec3*)motion).ToByte();
            }
            catch (Exception exception)
            {
                return Callback.Hold(exception, (byte)1);
            }
        }

        [MonoPInvokeCallback(typeof(NcCityRulesDrive))]
        private static void Drive(void* user, Chassis* chassis, VehicleInput* input, float seconds)
        {
            try
            {
                Of(user).Drive!(ref *chassis, *input, seconds);
            }
            catch (Exception exception)
            {
                Callback.Hold(exception);
            }
        }

        [MonoPInvokeCallback(typeof(NcCityRulesStep))]
        private static void Step(void* user, NcStep* step)
        {
            try
            {
                Callback.Target<RulesBridge>(user).step.Run(step, Of(user).Simulate!);
            }
            catch (Exception exception)
            {
                Callback.Hold(exception);
            }
        }

        [MonoPInvokeCallback(typeof(NcCityRulesSpawnPlayer))]
        private static int SpawnPlayer(void* user, ulong client, NetPose* place)
        {
            try
            {
                return (int?)Of(user).SpawnPlayer!(new ClientId(client), ref *place) ?? -1;
            }
            catch (Exception exception)
            {
                return Callback.Hold(exception, -1);
            }
        }

        [MonoPInvokeCallback(typeof(NcCityRulesSeatCount))]
        private static byte SeatCount(void* user, ushort model)
        {
            try
            {
                return Of(user).SeatCount!(model);
            }
            catch (Exception exception)
            {
                return Callback.Hold(exception, (byte)0);
            }
        }

        [MonoPInvokeCallback(typeof(NcCityRulesMayEnter))]
        private static int MayEnter(void* user, CityPlayer* player, uint vehicle, byte seat)
        {
            try
            {
                return Verdict(Of(user).RefuseEntry!(*player, vehicle, seat));
            }
            catch (Exception exception)
            {
                return Callback.Hold(exception, Verdict(RefusalReason.Unspecified));
            }
        }

        [MonoPInvokeCallback(typeof(NcCityRulesDriverSpeedLimitMetresPerSecond))]
        private static float SpeedLimit(void* user, CityPlayer* player, uint vehicle)
        {
            try
            {
                return Of(user).DriverSpeedLimit!(*player, vehicle) ?? 0;
            }
            catch (Exception exception)
            {
                return Callback.Hold(exception, 0f);
            }
        }

        [MonoPInvokeCallback(typeof(NcCityRulesExitPosition))]
        private static int Exit(void* user, CityPlayer* player, float* position)
        {
            try
            {
                return Verdict(Of(user).ChooseExit!(*player, ref *(Vec3*)position));
            }
            catch (Exception exception)
            {
                return Callback.Hold(exception, Verdict(RefusalReason.Unspecified));
            }
        }
    }
}
