"""The form in which several files give a registry."""

from checker.decode import registry
from checker.decode.layout import layout_hash
from checker.decode.registry import Audience, Component, Field, Kind, Motion, Prefab, Strategy
from checker.golden.document import Node


def read_definitions(vectors: Node) -> list[Component | Prefab]:
    return [*map(read_component, vectors["components"]), *map(_read_prefab, vectors["prefabs"])]


def read_component(entry: Node) -> Component:
    fields = (Field(each["name"].value, _kind(each), Audience(each["audience"].value)) for each in entry["fields"])
    component = Component(entry["id"].value, Strategy(entry["strategy"].value), tuple(fields))
    _check_catalog_entry(entry, component)
    return component


def _read_prefab(entry: Node) -> Prefab:
    prefab = Prefab(entry["id"].value, entry["name"].value, Motion(entry["motion"].value))
    _check_catalog_entry(entry, prefab)
    return prefab


def _check_catalog_entry(entry: Node, definition: Component | Prefab) -> None:
    computed = {"key": definition.key, "layout": definition.layout}
    entry.expect({name: value for name, value in computed.items() if name in entry})


def _kind(field: Node) -> Kind:
    match field["kind"].value:
        case "integer":
            return registry.integer(field["min"].value, field["max"].value)
        case "quantized":
            return registry.quantized(field["min"].value, field["max"].value, field["precision"].value)
        case "text":
            return registry.text(field["limit"].value)
        case "bytes":
            return registry.byte_string(field["limit"].value, layout_hash(field["content"].value))
        case name:
            field.check(name in registry.SIMPLE_KINDS, f"the checker does not know the kind `{name}`")
            return registry.SIMPLE_KINDS[name]
