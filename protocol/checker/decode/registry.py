"""Components, prefabs and the values of fields, as replication.md has them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import TypeAlias

from checker.decode.bits import Bits, InvalidError, Value, ieee, require, utf8
from checker.decode.layout import Item, layout_hash
from checker.decode.numbers import Quantizer, SmallestThree, clamp, degrees

Code: TypeAlias = int | bytes
"""The number that a field's bits hold, or the content of text and bytes."""

COMPONENT_KEYS = 65_536
PREFAB_KEYS = 131_072


class Strategy(IntEnum):
    AUTHORITATIVE = 0
    INTERPOLATED = 1
    PREDICTED = 2
    OWNER_AUTHORITATIVE = 3
    INPUT = 4


class Audience(IntEnum):
    EVERYONE = 0
    OWNER = 1
    OTHERS = 2
    PREDICTORS = 3


class Motion(IntEnum):
    NONE = 0
    YAW = 1
    FULL = 2


@dataclass(frozen=True)
class Kind:
    name: str
    layout: int
    read_code: Callable[[Bits], Code]
    meaning: Callable[[Value], Value]
    """What a code stands for. It refuses an invalid one."""
    blank: Code = 0
    codes: int = 0
    """How many codes it has, if its width is fixed."""

    def read(self, bits: Bits) -> Code:
        code = self.read_code(bits)
        self.meaning(code)
        return code


def _fixed(name: str, codes: int, meaning: Callable[[int], Value]) -> Kind:
    return Kind(name, layout_hash(name), lambda bits: bits.uint((codes - 1).bit_length()), meaning, codes=codes)


def integer(low: int, high: int) -> Kind:
    def meaning(code: int) -> int:
        require(low + code <= high, "an integer is over its maximum")
        return low + code

    require(low <= high, "an integer's range is empty")
    halves = (bound >> shift & 2**64 - 1 for bound in (low, high) for shift in (0, 64))
    kind = _fixed("integer", high - low + 1, meaning)
    return replace(kind, layout=layout_hash("integer", *halves), blank=int(clamp(0, low, high)) - low)


def quantized(low: float, high: float, precision: float) -> Kind:
    scale = Quantizer(low, high, precision)
    return replace(_fixed("quantized", scale.highest + 1, scale.value), layout=scale.layout, blank=scale.code(0))


def _content(bits: Bits, limit: int) -> bytes:
    length = bits.eg(3)
    require(length <= limit, f"{length} bytes are over the limit of {limit}")
    return bits.take(length)


def text(limit: int) -> Kind:
    return Kind("text", layout_hash("text", limit), lambda bits: _content(bits, limit), utf8, b"")


def byte_string(limit: int, content_layout: int) -> Kind:
    return Kind("bytes", layout_hash("bytes", limit, content_layout), lambda bits: _content(bits, limit), bytes, b"")


def read_id(bits: Bits) -> int:
    entity = bits.varint()
    require(entity, "an entity's id is 0")
    return entity


SIMPLE_KINDS = {
    kind.name: kind
    for kind in (
        _fixed("bool", 2, bool),
        _fixed("press", 2, bool),
        _fixed("f32", 2**32, lambda code: ieee(code, 32)),
        _fixed("f64", 2**64, lambda code: ieee(code, 64)),
        _fixed("angle", 2**16, lambda code: degrees(code, 16)),
        _fixed("rotation", 2**32, SmallestThree(10).value),
        Kind(
            "entity", layout_hash("entity"), lambda bits: read_id(bits) if bits.flag() else 0, lambda id_: id_ or None
        ),
    )
}


@dataclass(frozen=True)
class Field:
    name: str
    kind: Kind
    audience: Audience


@dataclass(frozen=True)
class Component:
    id: int
    strategy: Strategy
    fields: tuple[Field, ...]

    @property
    def key(self) -> int:
        return COMPONENT_KEYS + self.id

    @property
    def layout(self) -> int:
        items: list[Item] = ["component", self.strategy]
        for field in self.fields:
            items += [field.name, field.kind.layout, field.audience]
        return layout_hash(*items)

    def blank(self) -> list[Code]:
        return [field.kind.blank for field in self.fields]

    def read_masked(self, bits: Bits, mask: int) -> dict[int, Code]:
        """The codes of the fields in a mask, by position."""
        return {i: field.kind.read(bits) for i, field in enumerate(self.fields) if mask >> i & 1}

    def meanings(self, codes: list[Code]) -> list[Value]:
        return [field.kind.meaning(code) for field, code in zip(self.fields, codes, strict=True)]


@dataclass(frozen=True)
class Prefab:
    id: int
    name: str
    motion: Motion

    @property
    def key(self) -> int:
        return PREFAB_KEYS + self.id

    @property
    def layout(self) -> int:
        return layout_hash("prefab", self.name, self.motion)


LIBRARY_COMPONENTS = (
    Component(
        1,
        Strategy.AUTHORITATIVE,
        (
            Field("client", integer(0, 2**64 - 1), Audience.EVERYONE),
            Field("is_player", SIMPLE_KINDS["bool"], Audience.EVERYONE),
        ),
    ),
    Component(3, Strategy.AUTHORITATIVE, (Field("entity", SIMPLE_KINDS["entity"], Audience.EVERYONE),)),
)


class Registry:
    """The components and prefabs that both sides have, in rising order of id."""

    def __init__(self, definitions: Iterable[Component | Prefab]) -> None:
        ordered = sorted(definitions, key=lambda definition: definition.key)
        self.components = {each.id: each for each in ordered if isinstance(each, Component)}
        self.prefabs = {each.id: each for each in ordered if isinstance(each, Prefab)}
        self._numbered = list(self.components.values())

    def numbered(self, number: int) -> Component:
        require(number < len(self._numbered), f"there is no component number {number}")
        return self._numbered[number]

    def prefab(self, prefab_id: int) -> Prefab:
        if prefab_id not in self.prefabs:
            raise InvalidError(f"there is no prefab {prefab_id}")
        return self.prefabs[prefab_id]

    def meanings(self, components: dict[int, list[Code]]) -> dict[str, list[Value]]:
        return {str(id_): self.components[id_].meanings(codes) for id_, codes in components.items()}
