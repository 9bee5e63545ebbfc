#nullable enable

namespace Netcore
{
    public sealed unsafe partial class CityServer
    {
        /// <summary>
        /// Says where all of the engine's vehicles are now. A new id spawns, with the model at its index, and one that is missing
        /// despawns. Rising ids are fastest.
        /// </summary>
        public void SetTraffic(Batch<VehicleSnapshot> vehicles, ushort[] models)
        {
            fixed (VehicleSnapshot* first = vehicles.Items)
            fixed (ushort* numbers = Native.Covering(models, vehicles.Count, nameof(models)))
            {
                Native.nc_city_server_set_traffic(Handle, first, numbers, vehicles.Length).Check();
            }
        }

        /// <summary>Ends a vehicle, even one that is driven or parked.</summary>
        public void DespawnVehicle(uint vehicle) => Native.nc_city_server_despawn_vehicles(Handle, &vehicle, 1).Check();

        /// <summary>Gives a parked vehicle back to traffic, which must list it from now on.</summary>
        public void ReturnToTraffic(uint vehicle) => Native.nc_city_server_return_to_traffic(Handle, &vehicle, 1).Check();

        /// <summary>Puts a vehicle that is driven or parked at a place, at rest.</summary>
        public void TeleportVehicle(uint vehicle, NetPose place) => Native.nc_city_server_teleport_vehicle(Handle, vehicle, &place).Check();

        /// <summary>A vehicle's entity, or none.</summary>
        public EntityId VehicleEntity(uint vehicle)
        {
            EntityId entity;
            Native.nc_city_server_vehicle_entities(Handle, &vehicle, 1, (ulong*)&entity).Check();
            return entity;
        }

        /// <summary>Makes a pedestrian, under an id that the engine chooses.</summary>
        public void SpawnPedestrian(PedestrianSpawn spawn) => Native.nc_city_server_spawn_pedestrians(Handle, &spawn, 1).Check();

        /// <summary>Says where all of the engine's pedestrians are now. One that is missing despawns, unless it is new.</summary>
        public void SetPedestrians(Batch<PedestrianTransform> transforms)
        {
            fixed (PedestrianTransform* first = transforms.Items)
            {
                Native.nc_city_server_set_pedestrians(Handle, first, transforms.Length).Check();
            }
        }

        /// <summary>Ends a pedestrian now.</summary>
        public void DespawnPedestrian(uint pedestrian) => Native.nc_city_server_despawn_pedestrians(Handle, &pedestrian, 1).Check();

        /// <summary>Sets what pedestrians are doing. Only what has changed is sent.</summary>
        public void SetPedestrianStates(Batch<PedestrianState> states)
        {
            fixed (PedestrianState* first = states.Items)
            {
                Native.nc_city_server_set_pedestrian_states(Handle, first, states.Length).Check();
            }
        }

        /// <summary>Sets who is in charge of a pedestrian's animation.</summary>
        public void SetCustomAnim(PedestrianCustomAnim anim) => Native.nc_city_server_set_custom_anims(Handle, &anim, 1).Check();

        /// <summary>Knocks a pedestrian down. A client that comes later finds it fallen.</summary>
        public void Ragdoll(PedestrianRagdoll hit) => Native.nc_city_server_ragdoll(Handle, &hit, 1).Check();

        /// <summary>Gets a fallen pedestrian back on its feet.</summary>
        public void StandUp(uint pedestrian) => Native.nc_city_server_stand_up(Handle, &pedestrian, 1).Check();

        /// <summary>A pedestrian's entity, or none.</summary>
        public EntityId PedestrianEntity(uint pedestrian)
        {
            EntityId entity;
            Native.nc_city_server_pedestrian_entities(Handle, &pedestrian, 1, (ulong*)&entity).Check();
            return entity;
        }

        /// <summary>Says what any of the lights show. Only changes are sent, and a late joiner gets them all.</summary>
        public void SetLights(Batch<TrafficLightSnapshot> lights)
        {
            fixed (TrafficLightSnapshot* first = lights.Items)
            {
                Native.nc_city_server_set_lights(Handle, first, lights.Length).Check();
            }
        }

        /// <summary>Removes a light, if it is there.</summary>
        public void RemoveLight(uint light) => Native.nc_city_server_remove_lights(Handle, &light, 1).Check();
    }
}
