#nullable enable
using System;

namespace Netcore
{
    /// <summary>Makes a struct or an enum a message, like Rust's <c>#[derive(Message)]</c>.</summary>
    [AttributeUsage(AttributeTargets.Struct | AttributeTargets.Enum)]
    public sealed class MessageAttribute : Attribute
    {
        /// <summary>The id is from 0 to 32,767, and the same in every build. Under 64 it takes one byte.</summary>
        public MessageAttribute(int id) => Id = id;

        /// <summary>Its number on the wire.</summary>
        public int Id { get; }

        /// <summary>How it travels. By default it is reliable and ordered.</summary>
        public Delivery Delivery { get; set; }

        /// <summary>Who may send it. By default either side.</summary>
        public Direction Direction { get; set; }

        /// <summary>From 0 to 15. A loss on one lane never holds up another.</summary>
        public byte Lane { get; set; }

        /// <summary>Whether a peer that lacks it may still connect.</summary>
        public bool IsOptional { get; set; }
    }

    /// <summary>Makes a struct or an enum a component or an input, like Rust's <c>#[derive(Replicated)]</c>.</summary>
    [AttributeUsage(AttributeTargets.Struct | AttributeTargets.Enum)]
    public sealed class ReplicatedAttribute : Attribute
    {
        /// <summary>The id is from 0 to 32,767, and the same in every build.</summary>
        public ReplicatedAttribute(int id, Strategy strategy = Strategy.Authoritative) => (Id, Strategy) = (id, strategy);

        /// <summary>Its number on the wire.</summary>
        public int Id { get; }

        /// <summary>How clients show it, and who writes it.</summary>
        public Strategy Strategy { get; }

        /// <summary>Whether a peer that lacks it may still connect.</summary>
        public bool IsOptional { get; set; }
    }

    /// <summary>How a field travels, like Rust's <c>#[wire(..)]</c> and <c>#[replicated(..)]</c>.</summary>
    [AttributeUsage(AttributeTargets.Field)]
    public sealed class WireAttribute : Attribute
    {
        /// <summary>The name that peers compare. By default it is the field's, in snake case. A Rust tuple's are "0", "1"...</summary>
        public string? Name { get; set; }

        /// <summary>The Rust type that it talks to, where its own type does not say.</summary>
        public Packing As { get; set; }

        /// <summary>A number's lowest value.</summary>
        public double Min { get; set; }

        /// <summary>Its highest. An integer outside the range is refused, and a float is clamped.</summary>
        public double Max { get; set; }

        /// <summary>What a float with a range is rounded to a multiple of.</summary>
        public double Precision { get; set; }

        /// <summary>In a message: how many bits an integer takes.</summary>
        public int Bits { get; set; }

        /// <summary>In a message: whether an integer takes 8 bits for each 7 that it needs.</summary>
        public bool Varint { get; set; }

        /// <summary>The most bytes of a text, or items of a slice. In a component it is always bytes.</summary>
        public int MaxLength { get; set; }

        /// <summary>Whether it stays at home. It is zero when received.</summary>
        public bool Skip { get; set; }

        /// <summary>In a component: who gets it. For the rest it is zero.</summary>
        public Audience Audience { get; set; }

        /// <summary>In a component: whether it changes in steps, though the component is interpolated.</summary>
        public bool Stepped { get; set; }

        /// <summary>In a component: whether it travels whole, as in a message.</summary>
        public bool Encoded { get; set; }

        /// <summary>In a predicted component: how far it may be off without a rollback.</summary>
        public double Tolerance { get; set; }

        /// <summary>In an input: whether the flag is a press of a button, which is applied exactly once.</summary>
        public bool Press { get; set; }
    }

    /// <summary>
    /// Makes a struct a Rust enum with data. Its first field is an enum that names the variants, and each other field
    /// says which variant it belongs to.
    /// </summary>
    [AttributeUsage(AttributeTargets.Field)]
    public sealed class VariantAttribute : Attribute
    {
        /// <summary>The field is sent when the first field has this value.</summary>
        public VariantAttribute(object variant) => Variant = variant;

        /// <summary>A value of the first field's enum.</summary>
        public object Variant { get; }
    }

    /// <summary>The Rust type of a field.</summary>
    public enum Packing
    {
        /// <summary>As its type says. A <see cref="Vec3"/> is <c>[f32; 3]</c>, and a <see cref="Quat"/> is <c>PackedRotation</c>.</summary>
        Default,
        /// <summary>A <see cref="Vec3"/> in 6 bytes: <c>Half3</c>.</summary>
        Half3,
        /// <summary>A float in degrees, in 2 bytes: <c>Angle16</c>.</summary>
        Angle,
        /// <summary>A float in degrees, in 1 byte: <c>PackedYaw</c>.</summary>
        Yaw,
        /// <summary>A byte of <see cref="WireAttribute.Bits"/> switches: <c>FlagByte</c>.</summary>
        Flags,
        /// <summary>A slice of items that take whole bytes: <c>Records</c>.</summary>
        Records,
        /// <summary>A struct whose fields all have one type, such as an engine's vector: an array.</summary>
        Array,
    }

    /// <summary>Which clients get a field of a component.</summary>
    public enum Audience
    {
        /// <summary>All that have the entity.</summary>
        Everyone,
        /// <summary>Only its owner.</summary>
        Owner,
        /// <summary>All but its owner.</summary>
        Others,
        /// <summary>Only those that predict it.</summary>
        Predictors,
    }

    /// <summary>Marks a message or a component that the native library describes itself.</summary>
    [AttributeUsage(AttributeTargets.Struct)]
    internal sealed class LibraryAttribute : Attribute
    {
        public LibraryAttribute(int id) => Id = id;

        public int Id { get; }
    }
}
