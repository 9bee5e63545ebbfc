#nullable enable
using System;

namespace Netcore
{
    // These are raised by an update. Coming into sight counts as appearing.
    public sealed unsafe partial class CityClient
    {
        /// <summary>The client has all that there was in sight when it joined, or asked afresh.</summary>
        public event Action? Completed;

        /// <summary>A vehicle of this model has appeared.</summary>
        public event Action<uint, ushort>? VehicleSpawned;

        /// <summary>A vehicle is gone.</summary>
        public event Action<uint>? VehicleDespawned;

        /// <summary>A vehicle's horn has begun to sound, or fallen silent.</summary>
        public event Action<uint, bool>? HornChanged;

        /// <summary>A pedestrian with this skin has appeared.</summary>
        public event Action<uint, ushort>? PedestrianSpawned;

        /// <summary>A pedestrian is gone.</summary>
        public event Action<uint>? PedestrianDespawned;

        /// <summary>A pedestrian does something else.</summary>
        public event Action<PedestrianState>? PedestrianChanged;

        /// <summary>Another is in charge of a pedestrian's animation.</summary>
        public event Action<PedestrianCustomAnim>? CustomAnimChanged;

        /// <summary>A pedestrian is knocked down. Each impulse comes once.</summary>
        public event Action<PedestrianRagdoll>? Ragdolled;

        /// <summary>A pedestrian is on its feet again.</summary>
        public event Action<uint>? StoodUp;

        /// <summary>A light is new, or has changed.</summary>
        public event Action<TrafficLightSnapshot>? LightChanged;

        /// <summary>A light is gone.</summary>
        public event Action<uint>? LightRemoved;

        /// <summary>A player has appeared.</summary>
        public event Action<uint>? PlayerSpawned;

        /// <summary>That player is this client's own.</summary>
        public event Action<uint>? LocalPlayerSpawned;

        /// <summary>A player is gone.</summary>
        public event Action<uint>? PlayerDespawned;

        /// <summary>A player has taken a seat.</summary>
        public event Action<Occupancy>? Entered;

        /// <summary>A player has left a seat.</summary>
        public event Action<Occupancy>? Exited;

        /// <summary>This client's player may not get into a vehicle.</summary>
        public event Action<uint, RefusalReason>? EnterRefused;

        /// <summary>It may not get out of a vehicle.</summary>
        public event Action<uint, RefusalReason>? ExitRefused;

        private void RaiseEvents()
        {
            try
            {
                Prediction.RaiseEvents();
            }
            finally
            {
                events.Raise(Handle, static (handle, items, capacity, count) => Native.nc_city_client_events(handle, items, capacity, count));
            }
        }

        private void Raise(NcCityClientEvent next)
        {
            var place = new Occupancy(next.Id, next.Vehicle, (byte)next.Number);
            switch (next.Kind)
            {
                case NcCityClientEventKind.Complete: Completed?.Invoke(); break;
                case NcCityClientEventKind.VehicleSpawned: VehicleSpawned?.Invoke(next.Id, (ushort)next.Number); break;
                case NcCityClientEventKind.VehicleDespawned: VehicleDespawned?.Invoke(next.Id); break;
                case NcCityClientEventKind.HornStarted: HornChanged?.Invoke(next.Id, true); break;
                case NcCityClientEventKind.HornStopped: HornChanged?.Invoke(next.Id, false); break;
                case NcCityClientEventKind.PedestrianSpawned: PedestrianSpawned?.Invoke(next.Id, (ushort)next.Number); break;
                case NcCityClientEventKind.PedestrianDespawned: PedestrianDespawned?.Invoke(next.Id); break;
                case NcCityClientEventKind.PedestrianChanged: PedestrianChanged?.Invoke(next.State); break;
                case NcCityClientEventKind.CustomAnimChanged: CustomAnimChanged?.Invoke(next.CustomAnim); break;
                case NcCityClientEventKind.Ragdoll: Ragdolled?.Invoke(next.Ragdoll); break;
                case NcCityClientEventKind.StoodUp: StoodUp?.Invoke(next.Id); break;
                case NcCityClientEventKind.Light: LightChanged?.Invoke(new TrafficLightSnapshot { Id = next.Id, State = (byte)next.Number }); break;
                case NcCityClientEventKind.LightRemoved: LightRemoved?.Invoke(next.Id); break;
                case NcCityClientEventKind.PlayerSpawned: PlayerSpawned?.Invoke(next.Id); break;
                case NcCityClientEventKind.LocalPlayerSpawned: LocalPlayerSpawned?.Invoke(next.Id); break;
                case NcCityClientEventKind.PlayerDespawned: PlayerDespawned?.Invoke(next.Id); break;
                case NcCityClientEventKind.Entered: Entered?.Invoke(place); break;
                case NcCityClientEventKind.Exited: Exited?.Invoke(place); break;
                case NcCityClientEventKind.EnterRefused: EnterRefused?.Invoke(next.Vehicle, (RefusalReason)next.Number); break;
                case NcCityClientEventKind.ExitRefused: ExitRefused?.Invoke(next.Vehicle, (RefusalReason)next.Number); break;
            }
        }
    }
}
