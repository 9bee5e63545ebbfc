"""characters.json."""

import re
from pathlib import Path

from checker.decode import registry
from checker.decode.messages import ENTITY_ID, library_id
from checker.decode.notation import Notation, parse_term
from checker.decode.registry import Audience, Component, Field, Kind, Strategy
from checker.golden.document import Node
from checker.golden.pages import code_spans, table


def check_characters(vectors: Node, protocol: Path) -> None:
    components = character_components(protocol)
    vectors["components"].expect([{"name": name, "key": c.key, "layout": c.layout} for name, c in components.items()])

    shorthands = {
        name.strip("`"): body.strip("`") for name, body in table(protocol / "characters.md", "name", "format")
    }
    effect_fired = Notation({"id": ENTITY_ID, **shorthands}).parse(shorthands["the body"])
    vectors["effect_layout"].expect(effect_fired.layout)
    for case in vectors["effects"]:
        body = case["hex"].decoded(effect_fired.decode)
        kind, place = body["effect"].values()
        points = [place["field"]] if place["variant"] == "Point" else list(place["field"].values())
        case.expect({"source": body["source"], "key": body["key"], "kind": kind, "points": points})
    vectors["invalid"].all_refused_by(effect_fired.decode)


def character_components(protocol: Path) -> dict[str, Component]:
    fields: dict[str, list[Field]] = {}
    heading = ""
    for first, field, kind, audience in table(protocol / "characters.md", "number, name, strategy"):
        heading = first or heading
        name, _, repeats = field.replace("`", "").partition(" × ")
        names = [f"{name}.{i}" for i in range(int(repeats))] if repeats else [name]
        whose = Audience[audience.removeprefix("the ").upper()]
        fields.setdefault(heading, []).extend(Field(each, _kind(kind), whose) for each in names)

    components = {}
    for heading, its_fields in fields.items():
        number, name, strategy = heading.replace("`", "").split(", ")
        components[name] = Component(library_id(int(number)), Strategy[strategy.upper()], tuple(its_fields))
    return components


def _kind(cell: str) -> Kind:
    name, numbers = cell.partition(",")[0], map(int, re.findall(r"-?\d+", cell))
    if name == "integer":
        return registry.integer(*numbers)
    if name == "text":
        return registry.text(*numbers)
    if "quantized" in name:
        return registry.quantized(*(argument.number for argument in parse_term(code_spans(cell)[0]).arguments))
    return registry.SIMPLE_KINDS["bool" if name == "flag" else name]
