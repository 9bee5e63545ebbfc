#nullable enable
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Text.RegularExpressions;

namespace Netcore
{
    /// <summary>Describes a game's type to native code. What it makes lasts until it is disposed.</summary>
    internal sealed unsafe class Description : IDisposable
    {
        private static readonly Dictionary<Type, NcType> Leaves = new Dictionary<Type, NcType>
        {
            [typeof(Tick)] = NcType.Tick,
            [typeof(ClientId)] = NcType.Client,
            [typeof(EntityId)] = NcType.Entity,
            [typeof(NetText)] = NcType.Text,
            [typeof(Quat)] = NcType.Rotation,
        };

        private readonly List<GCHandle> pins = new List<GCHandle>();

        public NcField Whole(Layout layout)
        {
            NcField whole = Describe(layout, new WireAttribute());
            whole.Name = Name(layout.Type.Name);
            return whole.Kind == NcType.Struct || whole.Kind == NcType.Enum ? whole : throw layout.Refusal("must be a struct or a plain enum");
        }

        public void Dispose() => pins.ForEach(pin => pin.Free());

        /// <summary><c>IsUrgent</c>, <c>_isUrgent</c> and the property's own field are all <c>is_urgent</c>.</summary>
        private static string SnakeCase(string name)
        {
            string bare = Regex.Replace(name, "^<|>k__BackingField$|^m?_", "");
            return Regex.Replace(bare, "(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_").ToLowerInvariant();
        }

        private static uint Switches(WireAttribute wire) => (uint)(
            (wire.Stepped ? Native.NC_FIELD_STEPPED : 0) | (wire.Encoded ? Native.NC_FIELD_ENCODED : 0) | (wire.Press ? Native.NC_FIELD_PRESS : 0)
            | wire.Audience switch
            {
                Audience.Owner => Native.NC_FIELD_OWNER_ONLY,
                Audience.Others => Native.NC_FIELD_OTHERS_ONLY,
                Audience.Predictors => Native.NC_FIELD_PREDICTORS_ONLY,
                _ => 0,
            });

        private static NcField Leaf(NcType kind, Layout layout, WireAttribute wire) => new NcField
        {
            Kind = kind,
            Size = (uint)layout.Size,
            Flags = wire.Varint ? Native.NC_FIELD_VARINT : 0u,
            Bits = checked((uint)wire.Bits),
            Min = wire.Min,
            Max = wire.Max,
            Precision = wire.Precision,
        };

        private static NcField Packed(Layout layout, WireAttribute wire)
        {
            (NcType kind, bool fits) = wire.As switch
            {
                Packing.Half3 => (NcType.Half3, layout.Fields.Count == 3 && layout.Fields.All(field => field.Layout.Type == typeof(float))),
                Packing.Angle => (NcType.Angle, layout.Type == typeof(float)),
                Packing.Yaw => (NcType.PackedYaw, layout.Type == typeof(float)),
                _ => (NcType.Flags, layout.Primitive == NcType.U8),
            };
            return fits ? Leaf(kind, layout, wire) : throw layout.Refusal($"cannot be packed as {wire.As}");
        }

        private static bool IsArray(Layout layout) =>
            layout.Item == null && layout.Fields.Count > 0 && !layout.Fields.Any(field => field.ArrayLength > 0 || field.Wire.Skip)
            && layout.Fields.All(field => field.Layout.Type == layout.Fields[0].Layout.Type);

        private NcField Field(Layout.Member member)
        {
            WireAttribute wire = member.Wire;
            NcField field = Describe(member.Layout, wire);
            field.Name = Name(wire.Name ?? SnakeCase(member.Info.Name));
            field.Offset = (uint)member.Offset;
            field.Flags |= Switches(wire);
            field.Tolerance = wire.Tolerance;
            field.ArrayLength += (uint)member.ArrayLength;
            if (field.Kind == NcType.Option && field.Parts->Kind is NcType.Text or NcType.Bytes or NcType.List)
            {
                field.Parts->MaxLength = checked((uint)wire.MaxLength);
            }
            else
            {
                field.MaxLength = checked((uint)wire.MaxLength);
            }
            return field;
        }

        /// <summary>As in Rust, what is said of a list, an option or an array applies to its items.</summary>
        private NcField Describe(Layout layout, WireAttribute wire, bool isItem = false)
        {
            Type type = layout.Type;
            if (Nullable.GetUnderlyingType(type) != null)
            {
                return Option(layout, wire);
            }
            if (layout.Item != null && type != typeof(NetText))
            {
                return List(layout, wire);
            }
            Packing packing = isItem && wire.As is Packing.Array or Packing.Records ? Packing.Default : wire.As;
            if (packing == Packing.Array || (packing == Packing.Default && type == typeof(Vec3)))
            {
                NcField item = IsArray(layout) ? Describe(layout.Fields[0].Layout, wire, isItem: true) : throw layout.Refusal("is no array");
                item.ArrayLength = item.ArrayLength == 0 ? (uint)layout.Fields.Count : throw layout.Refusal("is an array of arrays");
                return item;
            }
            if (packing != Packing.Default)
            {
                return packing == Packing.Records ? throw layout.Refusal("is no slice") : Packed(layout, wire);
            }
            if (type == typeof(Half3) || type == typeof(PackedYaw) || type == typeof(PackedRotation))
            {
                throw layout.Refusal("belongs to the city's payloads: use a Quat, or a Vec3 or a float with [Wire(As = ...)]");
            }
            if (Leaves.TryGetValue(type, out NcType kind))
            {
                return Leaf(kind, layout, wire);
            }
            if (layout.Primitive is NcType primitive && !(type.IsEnum && !type.IsDefined(typeof(FlagsAttribute))))
            {
                return Leaf(primitive, layout, wire);
            }
            var members = layout.Fields.Where(field => !field.Wire.Skip).ToList();
            return type.IsEnum ? With(Leaf(NcType.Enum, layout, wire), Variants(layout, members))
                : members.Exists(member => member.Info.IsDefined(typeof(VariantAttribute))) ? Union(layout, members, wire)
                : With(Leaf(NcType.Struct, layout, wire), members.Select(Field));
        }

        private NcField Option(Layout layout, WireAttribute wire)
        {
            Layout.Member value = layout.Fields[0].Layout.Type == typeof(bool) ? layout.Fields[1] : throw layout.Refusal("has its flag last here");
            NcField part = Describe(value.Layout, wire);
            part.Offset = (uint)value.Offset;
            return With(new NcField { Kind = NcType.Option, Size = (uint)layout.Size }, new[] { part });
        }

        private NcField List(Layout layout, WireAttribute wire)
        {
            bool isRecords = wire.As == Packing.Records;
            NcField item = Describe(layout.Item!, wire, isItem: isRecords);
            bool isBytes = !isRecords && item.Kind == NcType.U8 && item.ArrayLength == 0 && item.Bits == 0 && item.Flags == 0 && item.Max == 0;
            return isBytes ? new NcField { Kind = NcType.Bytes } : With(new NcField { Kind = isRecords ? NcType.Records : NcType.List }, new[] { item });
        }

        private NcField Union(Layout layout, List<Layout.Member> members, WireAttribute wire)
        {
            Layout tag = members[0].Layout;
            var data = members.Skip(1).ToList();
            if (!tag.Type.IsEnum || tag.Size != sizeof(uint) || members[0].Offset != 0
                || !data.TrueForAll(member => member.Info.GetCustomAttribute<VariantAttribute>()?.Variant.GetType() == tag.Type))
            {
                throw layout.Refusal("must begin with an int enum, and give each other field one of its values as [Variant]");
            }
            return With(Leaf(NcType.Enum, layout, wire), Variants(tag, data));
        }

        private IEnumerable<NcField> Variants(Layout tag, List<Layout.Member> data)
        {
            long Number(object value) => Convert.ToInt64(value, CultureInfo.InvariantCulture);
            var variants = tag.Type.GetFields(BindingFlags.Static | BindingFlags.Public).OrderBy(variant => Number(variant.GetRawConstantValue()));
            return variants.Select((variant, index) =>
            {
                if (Number(variant.GetRawConstantValue()) != index)
                {
                    throw tag.Refusal("must count from 0 without gaps, or be [Flags]");
                }
                var own = data.Where(member => Number(member.Info.GetCustomAttribute<VariantAttribute>().Variant) == index);
                return With(new NcField { Name = Name(variant.GetCustomAttribute<WireAttribute>()?.Name ?? variant.Name) }, own.Select(Field));
            });
        }

        private NcField With(NcField whole, IEnumerable<NcField> parts)
        {
            NcField[] all = parts.ToArray();
            whole.Parts = (NcField*)Pin(all);
            whole.PartCount = (nuint)all.Length;
            return whole;
        }

        private byte* Name(string name) => (byte*)Pin(Utf8.Write(name)!);

        private IntPtr Pin(Array array)
        {
            pins.Add(GCHandle.Alloc(array, GCHandleType.Pinned));
            return pins[pins.Count - 1].AddrOfPinnedObject();
        }
    }
}
