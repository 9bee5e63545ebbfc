#nullable enable

namespace Netcore
{
    /// <summary>A vector of three half floats, as the city's payloads hold it.</summary>
    public readonly unsafe struct Half3
    {
        private readonly ushort x, y, z;

        /// <summary>Packs a vector. What is too large is clamped, and NaN is 0.</summary>
        public Half3(Vec3 vector)
        {
            ushort* bits = stackalloc ushort[3];
            Native.nc_pack_half3s(&vector.X, 1, bits).Check();
            (x, y, z) = (bits[0], bits[1], bits[2]);
        }

        /// <summary>The vector, to 1 part in 2,048.</summary>
        public Vec3 Value
        {
            get
            {
                Vec3 vector;
                ushort* bits = stackalloc ushort[] { x, y, z };
                Native.nc_unpack_half3s(bits, 1, (float*)&vector).Check();
                return vector;
            }
        }
    }

    /// <summary>A yaw in 256ths of a turn, as the city's payloads hold it.</summary>
    public readonly unsafe struct PackedYaw
    {
        /// <summary>Packs an angle, clockwise from north.</summary>
        public PackedYaw(float degrees)
        {
            byte bits;
            Native.nc_pack_yaws(&degrees, 1, &bits).Check();
            Bits = bits;
        }

        /// <summary>Its wire form.</summary>
        public byte Bits { get; }

        /// <summary>The angle, from 0 up to 360.</summary>
        public float Degrees => Bits * (360f / 256);

        /// <summary>The yaw with this wire form.</summary>
        public static PackedYaw FromBits(byte bits) => *(PackedYaw*)&bits;
    }

    /// <summary>A rotation in 4 bytes, as the city's payloads hold it.</summary>
    public readonly unsafe struct PackedRotation
    {
        /// <summary>Packs a rotation. Any input gives a valid one.</summary>
        public PackedRotation(Quat rotation)
        {
            uint bits;
            Native.nc_pack_rotations(&rotation.X, 1, &bits).Check();
            Bits = bits;
        }

        /// <summary>Its wire form.</summary>
        public uint Bits { get; }

        /// <summary>The rotation, to 0.28 degrees.</summary>
        public Quat Value
        {
            get
            {
                Quat rotation;
                uint bits = Bits;
                Native.nc_unpack_rotations(&bits, 1, (float*)&rotation).Check();
                return rotation;
            }
        }

        /// <summary>The rotation with this wire form.</summary>
        public static PackedRotation FromBits(uint bits) => *(PackedRotation*)&bits;
    }
}
