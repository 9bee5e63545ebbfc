#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Netcore
{
    /// <summary>Where a type's fields lie in managed memory. <c>Marshal</c> cannot say, since it widens a bool.</summary>
    internal sealed class Layout
    {
        private const int MaxDepth = 16;

        private static readonly Dictionary<Type, (int Size, NcType Kind)> Primitives = new Dictionary<Type, (int, NcType)>
        {
            [typeof(bool)] = (1, NcType.Bool),
            [typeof(byte)] = (1, NcType.U8),
            [typeof(ushort)] = (2, NcType.U16),
            [typeof(char)] = (2, NcType.U16),
            [typeof(uint)] = (4, NcType.U32),
            [typeof(ulong)] = (8, NcType.U64),
            [typeof(sbyte)] = (1, NcType.I8),
            [typeof(short)] = (2, NcType.I16),
            [typeof(int)] = (4, NcType.I32),
            [typeof(long)] = (8, NcType.I64),
            [typeof(float)] = (4, NcType.F32),
            [typeof(double)] = (8, NcType.F64),
        };

        private readonly int alignment = 1;

        public Layout(Type type, int depth = 0)
        {
            Type = type;
            if (depth > MaxDepth)
            {
                throw Refusal("is nested too deeply, or contains itself");
            }
            if (Primitives.TryGetValue(type.IsEnum ? Enum.GetUnderlyingType(type) : type, out var primitive))
            {
                (Size, alignment, Primitive) = (primitive.Size, primitive.Size, primitive.Kind);
                return;
            }
            int pack = type.StructLayoutAttribute?.Pack ?? 0;
            if (type.IsPrimitive || !type.IsLayoutSequential || (pack > 0 && pack < 8))
            {
                throw Refusal("is no fixed-width number, enum or struct with the default layout");
            }
            const BindingFlags Instance = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;
            foreach (FieldInfo field in type.GetFields(Instance).OrderBy(field => field.MetadataToken))
            {
                var array = field.GetCustomAttribute<FixedBufferAttribute>();
                var layout = new Layout(array?.ElementType ?? field.FieldType, depth + 1);
                Fields.Add(new Member(field, layout, RoundUp(Size, layout.alignment), array?.Length ?? 0));
                Size = Fields[Fields.Count - 1].Offset + layout.Size * (array?.Length ?? 1);
                alignment = Math.Max(alignment, layout.alignment);
            }
            Size = Math.Max(Math.Max(1, type.StructLayoutAttribute?.Size ?? 0), RoundUp(Size, alignment));
            if (type.IsGenericType && type.GetGenericTypeDefinition() == typeof(Slice<>))
            {
                Item = new Layout(type.GetGenericArguments()[0], depth + 1);
            }
            Item ??= type == typeof(NetText) ? new Layout(typeof(byte)) : null;
        }

        public Type Type { get; }

        public int Size { get; }

        /// <summary>What a number is, or an enum's number.</summary>
        public NcType? Primitive { get; }

        /// <summary>What a slice or a text holds.</summary>
        public Layout? Item { get; }

        public List<Member> Fields { get; } = new List<Member>();

        public Loans ToLoans() => new Loans(Size, Slices(0).ToArray());

        public ArgumentException Refusal(string why) => new ArgumentException($"{Type.Name} {why}");

        private static int RoundUp(int offset, int alignment) => (offset + alignment - 1) / alignment * alignment;

        private IEnumerable<(int, Loans)> Slices(int offset) => Item != null
            ? new[] { (offset, Item.ToLoans()) }
            : Fields.Where(field => !field.Wire.Skip).SelectMany(field => field.Layout.Slices(offset + field.Offset));

        public sealed class Member
        {
            public Member(FieldInfo info, Layout layout, int offset, int arrayLength)
            {
                (Info, Layout, Offset, ArrayLength) = (info, layout, offset, arrayLength);
                Wire = info.GetCustomAttribute<WireAttribute>() ?? new WireAttribute();
            }

            public FieldInfo Info { get; }

            public Layout Layout { get; }

            public int Offset { get; }

            public int ArrayLength { get; }

            public WireAttribute Wire { get; }
        }
    }
}
