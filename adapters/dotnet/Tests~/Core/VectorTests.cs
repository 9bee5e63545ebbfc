using System;
using System.Collections;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;
using static Netcore.Tests.Expect;

namespace Netcore.Tests
{
    internal static class VectorTests
    {
        public static void ThePayloadsReadAndWriteTheirGoldenVectors()
        {
            Json all = Json.Parse(File.ReadAllText(Program.Setting("PAYLOAD_VECTORS")));
            Action<Json>[] checks =
            {
                Check<TrafficBatch>, Check<VehicleSpawn>, Check<VehicleDespawn>, Check<VehicleInput>, Check<PedestrianSpawn>,
                Check<PedestrianDespawn>, Check<PedestrianTransformBatch>, Check<PedestrianState>, Check<PedestrianCustomAnim>,
                Check<PedestrianRagdoll>, Check<PedestrianInitialStateRequest>, Check<PedestrianInitialStateSnapshot>,
                Check<TrafficLightSnapshot>, Check<TrafficLightBatch>, Check<PlayerReady>, Check<CullPoint>,
                Check<VehicleEnterRequest>, Check<VehicleEntered>, Check<VehicleEnterRefused>, Check<VehicleExitRequest>,
                Check<VehicleExited>, Check<VehicleExitRefused>, Check<VehicleSeatRequest>,
            };
            Equal(all.Items.Count, checks.Length);
            Array.ForEach(checks, check => check(all));
        }

        /// <summary>The C compiler has printed each struct's size and offsets.</summary>
        public static void EachStructIsBlittableAndLaidOutAsInC()
        {
            string[] lines = File.ReadAllLines(Program.Setting("C_LAYOUTS"));
            That(lines.Length > 80);
            foreach (string line in lines)
            {
                Type type = typeof(Protocol).Assembly.GetType("Netcore." + line.Split(' ')[0], throwOnError: true);
                var fields = type.GetFields(BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic);
                Equal(line, $"{type.Name} {Marshal.SizeOf(type)} {string.Join(" ", fields.Select(field => Marshal.OffsetOf(type, field.Name)))}");
                That(fields.All(field => field.FieldType != typeof(bool) && field.FieldType != typeof(char)), line);
            }
        }

        private static void Check<T>(Json all) where T : unmanaged
        {
            Json payload = all[typeof(T).Name];
            using var protocol = new Protocol().AddMessage<T>();
            Equal(payload["layout"].Text, protocol.LayoutOf<T>().ToString("x16", CultureInfo.InvariantCulture));
            foreach (Json vector in payload["valid"].Items)
            {
                byte[] bytes = Bytes(vector);
                That(protocol.Encode((T)Build(typeof(T), vector["value"])).SequenceEqual(bytes), $"{typeof(T).Name} is written wrongly");
                Compare(vector["value"], protocol.Decode<T>(bytes));
            }
            foreach (Json vector in payload["invalid"].Items)
            {
                Fails(Status.Malformed, () => protocol.Decode<T>(Bytes(vector)));
            }
        }

        private static byte[] Bytes(Json vector)
        {
            string hex = vector["hex"].Text;
            return Enumerable.Range(0, hex.Length / 2).Select(index => Convert.ToByte(hex.Substring(2 * index, 2), 16)).ToArray();
        }

        private static MemberInfo Member(Type type, Json json) =>
            type.GetMember(json.Key.Replace("_", ""), BindingFlags.Public | BindingFlags.Instance | BindingFlags.IgnoreCase).Single();

        private static Slice<T> SliceOf<T>(Json json) where T : unmanaged => json.Items.Select(item => (T)Build(typeof(T), item)).ToArray();

        private static object Build(Type type, Json json)
        {
            Vec3 Vector() => new Vec3((float)json.Items[0].Number, (float)json.Items[1].Number, (float)json.Items[2].Number);
            object value = Activator.CreateInstance(type);
            switch (value)
            {
                case bool: return json.Text == "true";
                case Enum: return Enum.ToObject(type, (long)json.Number);
                case IConvertible: return Convert.ChangeType(json.Number, type, CultureInfo.InvariantCulture);
                case Tick: return new Tick((uint)json.Number);
                case Vec3: return Vector();
                case Half3: return new Half3(Vector());
                case PackedYaw: return PackedYaw.FromBits((byte)json.Number);
                case PackedRotation: return PackedRotation.FromBits((uint)json.Number);
                case Slice<VehicleSnapshot>: return SliceOf<VehicleSnapshot>(json);
                case Slice<PedestrianTransform>: return SliceOf<PedestrianTransform>(json);
                case Slice<LivePedestrian>: return SliceOf<LivePedestrian>(json);
                case Slice<TrafficLightSnapshot>: return SliceOf<TrafficLightSnapshot>(json);
                case Mat4 matrix:
                    for (int index = 0; index < 16; index++)
                    {
                        matrix[index % 4, index / 4] = (float)json.Items[index / 4].Items[index % 4].Number;
                    }
                    return matrix;
            }
            foreach (Json item in json.Items)
            {
                (MemberInfo member, var flag) = (Member(type, item), Member(type, item) as PropertyInfo);
                flag?.SetValue(value, Build(typeof(bool), item));
                (member as FieldInfo)?.SetValue(value, Build(((FieldInfo)member).FieldType, item));
            }
            return value;
        }

        private static void Compare(Json json, object value)
        {
            if (json.Text == "{")
            {
                foreach (Json item in json.Items)
                {
                    MemberInfo member = Member(value.GetType(), item);
                    Compare(item, member is FieldInfo field ? field.GetValue(value) : ((PropertyInfo)member).GetValue(value));
                }
            }
            else if (value is IEnumerable slice)
            {
                int count = 0;
                foreach (object item in slice)
                {
                    Compare(json.Items[count++], item);
                }
                Equal(json.Items.Count, count);
            }
            else if (value is Mat4 matrix)
            {
                That(Enumerable.Range(0, 16).All(index => matrix[index % 4, index / 4] == json.Items[index / 4].Items[index % 4].Number));
            }
            else
            {
                Equal(Build(value.GetType(), json), value);
            }
        }
    }
}
