#nullable enable

namespace Netcore
{
    /// <summary>A kind of entity. Both sides must agree on its id, name and motion.</summary>
    public sealed unsafe class Prefab
    {
        internal NcPrefab Raw = new NcPrefab { StructSize = (uint)sizeof(NcPrefab), Priority = 1 };

        /// <summary>One that has a position and a yaw, and is seen by those nearby.</summary>
        public Prefab(ushort id, string name) => (Raw.Id, Name) = (id, Native.NotNull(name, nameof(name)));

        /// <summary>Its number on the wire.</summary>
        public ushort Id => Raw.Id;

        /// <summary>Its name.</summary>
        public string Name { get; }

        /// <summary>What its pose consists of.</summary>
        public MotionKind Motion { get => Raw.Motion; set => Raw.Motion = value; }

        /// <summary>Who sees it.</summary>
        public Relevance Relevance { get => Raw.Relevance; set => Raw.Relevance = value; }

        /// <summary>Its weight when the budget is short: at 2 it ranks with others half as far away.</summary>
        public float Priority { get => Raw.Priority; set => Raw.Priority = value; }

        /// <summary>Whether each change of course is sent three times, for what can be shot at.</summary>
        public bool RepeatsMotion { get => Raw.RepeatsMotion; set => Raw.RepeatsMotion = value; }

        /// <summary>Whether its owner may propose its pose.</summary>
        public bool OwnerMoves { get => Raw.OwnerMoves; set => Raw.OwnerMoves = value; }

        /// <summary>Whether it stays when its owner disconnects.</summary>
        public bool OutlivesOwner { get => Raw.OutlivesOwner; set => Raw.OutlivesOwner = value; }

        /// <summary>Whether every player who sees it predicts it, as for a moving platform.</summary>
        public bool IsPredictedByAll { get => Raw.IsPredictedByAll; set => Raw.IsPredictedByAll = value; }

        /// <summary>Whether a peer that lacks it may still connect, and not see it.</summary>
        public bool IsOptional { get => Raw.IsOptional; set => Raw.IsOptional = value; }
    }
}
