#nullable enable
using System;
using System.Reflection;

namespace Netcore
{
    /// <summary>
    /// What both sides must agree on. Build it in one method that both call, in any order. A service keeps its own copy.
    /// </summary>
    public sealed unsafe class Protocol : IDisposable
    {
        private readonly Buffer<byte> encoded = new Buffer<byte>();

        /// <summary>An empty protocol. Raise the version for changes that the types do not show.</summary>
        public Protocol(uint version = 0)
        {
            IntPtr address;
            Native.Load();
            Native.nc_protocol_create(&address).Check();
            Handle = new ProtocolHandle(address);
            Native.nc_protocol_set_version(Handle, version).Check();
        }

        internal ProtocolHandle Handle { get; }

        internal Catalog Messages { get; } = new Catalog("Protocol.AddMessage");

        internal Catalog Components { get; } = new Catalog("Protocol.AddComponent");

        /// <summary>Adds a type with a <see cref="MessageAttribute"/>, or one of the city's payloads.</summary>
        public Protocol AddMessage<T>() where T : unmanaged
        {
            if (typeof(T).GetCustomAttribute<LibraryAttribute>() is { } payload)
            {
                Native.nc_protocol_add_payload(Handle, (uint)payload.Id).Check();
                return this;
            }
            Layout layout = Catalog.LayoutOf<T>();
            var message = typeof(T).GetCustomAttribute<MessageAttribute>() ?? throw layout.Refusal("has no [Message] attribute");
            using var description = new Description();
            NcField whole = description.Whole(layout);
            var type = new NcMessageType
            {
                StructSize = (uint)sizeof(NcMessageType),
                Id = (uint)message.Id,
                Name = whole.Name,
                Fields = whole.Parts,
                FieldCount = whole.PartCount,
                Size = whole.Size,
                Delivery = message.Delivery,
                Direction = message.Direction,
                Lane = message.Lane,
                IsOptional = message.IsOptional,
                IsEnum = whole.Kind == NcType.Enum,
            };
            Native.nc_protocol_add_message(Handle, &type).Check();
            Messages.Add(message.Id, layout);
            return this;
        }

        /// <summary>Adds a component or an input: a type with a <see cref="ReplicatedAttribute"/>.</summary>
        public Protocol AddComponent<T>() where T : unmanaged
        {
            Layout layout = Catalog.LayoutOf<T>();
            var component = typeof(T).GetCustomAttribute<ReplicatedAttribute>() ?? throw layout.Refusal("has no [Replicated] attribute");
            using var description = new Description();
            NcField whole = description.Whole(layout);
            var type = new NcComponentType
            {
                StructSize = (uint)sizeof(NcComponentType),
                Id = (uint)component.Id,
                Name = whole.Name,
                Fields = whole.Parts,
                FieldCount = whole.PartCount,
                Size = whole.Size,
                Strategy = component.Strategy,
                IsOptional = component.IsOptional,
                IsEnum = whole.Kind == NcType.Enum,
            };
            Native.nc_protocol_add_component(Handle, &type).Check();
            Components.Add(component.Id, layout);
            return this;
        }

        /// <summary>Adds <see cref="Character"/> and <see cref="WalkInput"/>.</summary>
        public Protocol AddCharacter()
        {
            Native.nc_protocol_add_character(Handle).Check();
            return this;
        }

        /// <summary>Adds <see cref="Tilt"/>, <see cref="OrbitCamera"/>, <see cref="Platform"/> and <see cref="Footing"/>.</summary>
        public Protocol AddCharacterParts()
        {
            Native.nc_protocol_add_character_parts(Handle).Check();
            return this;
        }

        /// <summary>Adds a kind of entity.</summary>
        public Protocol AddPrefab(Prefab prefab)
        {
            NcPrefab raw = Native.NotNull(prefab, nameof(prefab)).Raw;
            fixed (byte* name = Utf8.Write(prefab.Name))
            {
                raw.Name = name;
                Native.nc_protocol_add_prefab(Handle, &raw).Check();
            }
            return this;
        }

        /// <summary>The hash of a message's format, which two peers compare: <c>Encode::LAYOUT</c> in Rust.</summary>
        public ulong LayoutOf<T>() where T : unmanaged
        {
            ulong hash;
            Native.nc_message_layout(Handle, Messages.Of<T>().Id, &hash).Check();
            return hash;
        }

        /// <summary>A message's wire form, as for a file. Sending needs no such step.</summary>
        public Batch<byte> Encode<T>(T message) where T : unmanaged
        {
            WireType type = Messages.Of<T>();
            return encoded.Fill((Handle, type, (IntPtr)type.Export(&message)), static (given, bytes, capacity, count) =>
                Native.nc_message_encode(given.Handle, given.type.Id, (void*)given.Item3, given.type.Size, bytes, capacity, count));
        }

        /// <summary>Validates and reads a message's wire form.</summary>
        public T Decode<T>(Batch<byte> bytes) where T : unmanaged
        {
            WireType type = Messages.Of<T>();
            void* value;
            fixed (byte* first = bytes.Items)
            {
                Native.nc_message_decode(Handle, type.Id, first, bytes.Length, &value).Check();
            }
            T message = type.Read<T>(value);
            GC.KeepAlive(this);
            return message;
        }

        /// <summary>Frees it. Services that were made from it are not disturbed.</summary>
        public void Dispose() => Handle.Dispose();
    }
}
