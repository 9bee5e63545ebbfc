#nullable enable
using System;
using System.Collections.Generic;
using System.Reflection;

namespace Netcore
{
    /// <summary>A message or a component, as native code knows it.</summary>
    internal sealed unsafe class WireType
    {
        private readonly Loans loans;

        public WireType(int id, Layout layout, bool isLibrary)
        {
            Id = (uint)id;
            loans = layout.ToLoans();
            Size = isLibrary && layout.Fields.Count == 0 ? 0 : (nuint)layout.Size;
        }

        public uint Id { get; }

        public nuint Size { get; }

        public void* Export(void* values, int count = 1) => loans.Export(values, count);

        public void Import(void* values, int count) => loans.Import(values, count);

        /// <summary>A copy of a struct that native code holds.</summary>
        public T Read<T>(void* native) where T : unmanaged
        {
            T value = Size == 0 ? default : *(T*)native;
            loans.Import(&value, 1);
            return value;
        }
    }

    /// <summary>The messages, or the components, of a protocol.</summary>
    internal sealed class Catalog
    {
        private readonly string adder;
        private readonly Dictionary<Type, WireType> types = new Dictionary<Type, WireType>();

        public Catalog(string adder) => this.adder = adder;

        public static unsafe Layout LayoutOf<T>() where T : unmanaged
        {
            var layout = new Layout(typeof(T));
            return layout.Size == sizeof(T) ? layout : throw layout.Refusal("does not have the layout that C would give it");
        }

        public Catalog Copy()
        {
            var copy = new Catalog(adder);
            foreach (var pair in types)
            {
                copy.types.Add(pair.Key, pair.Value);
            }
            return copy;
        }

        public void Add(int id, Layout layout) => types[layout.Type] = new WireType(id, layout, id >= Native.NC_LIBRARY_ID);

        /// <summary>The library's own types are always known here, since its systems add them by themselves.</summary>
        public WireType Of<T>() where T : unmanaged
        {
            if (types.TryGetValue(typeof(T), out WireType? type))
            {
                return type;
            }
            var library = typeof(T).GetCustomAttribute<LibraryAttribute>()
                ?? throw new NetcoreException(Status.NotFound, $"the protocol has no {typeof(T).Name}: add it with {adder}");
            Add(library.Id, LayoutOf<T>());
            return types[typeof(T)];
        }
    }
}
