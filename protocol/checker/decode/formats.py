"""The formats of wire.md."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from checker.decode.bits import Bits, InvalidError, Value, ieee, require, unzigzag, utf8
from checker.decode.layout import Item, layout_hash
from checker.decode.numbers import Quantizer, SmallestThree, clamp, to_ieee

DEFAULT_LIMIT = 4096
LARGEST_HALF = 65504


@dataclass(frozen=True)
class Format:
    read: Callable[[Bits], Value]
    items: tuple[Item, ...]
    """What its layout hash is made of, before the attributes."""
    round_to_code: Callable[[Value], int] | None = None
    """The bits that a sender writes, for a format that loses something."""
    attributes: tuple[int, ...] = ()
    """Their hashes. An option, an array or a list takes over those of its item."""

    @property
    def plain_layout(self) -> int:
        return layout_hash(*self.items)

    @property
    def layout(self) -> int:
        return layout_hash(*self.items, *self.attributes)

    def decode(self, body: bytes) -> Value:
        bits = Bits(body)
        value = self.read(bits)
        bits.finish()
        return value


Fields: TypeAlias = Sequence[tuple[str, Format]]


def integer_range(name: str) -> range:
    size = 1 << int(name[1:])
    return range(-size // 2, size // 2) if name[0] == "i" else range(size)


def _within(value: int, allowed: range) -> int:
    require(value in allowed, f"{value} is out of range")
    return value


def _plain_number(name: str) -> Format:
    read = {"u": Bits.uint, "i": Bits.sint, "f": Bits.real}[name[0]]
    return Format(lambda bits: read(bits, int(name[1:])), (name,))


def _rounded(value: float, name: str) -> float:
    return ieee(to_ieee(value, int(name[1:])), int(name[1:]))


def varint(name: str) -> Format:
    def read(bits: Bits) -> int:
        return _within(unzigzag(bits.varint()) if name[0] == "i" else bits.varint(), integer_range(name))

    return Format(read, (name,), attributes=(layout_hash("varint"),))


def narrowed(name: str, width: int) -> Format:
    read = Bits.sint if name[0] == "i" else Bits.uint
    attributes = (layout_hash("bits", width),)
    return Format(lambda bits: _within(read(bits, width), integer_range(name)), (name,), attributes=attributes)


def flags(switches: int) -> Format:
    return Format(lambda bits: _within(bits.uint(8), range(1 << switches)), ("flags", switches))


def bounded(name: str, low: float, high: float) -> Format:
    def read_float(bits: Bits) -> float:
        value = bits.real(int(name[1:]))
        require(_rounded(low, name) <= value <= _rounded(high, name), f"{value} is out of range")
        return value

    def read_integer(bits: Bits) -> int:
        first, last = max(math.ceil(low), -(2**63)), min(math.floor(high), 2**63 - 1)
        value = first + bits.uint((last - first).bit_length())
        return _within(_within(value, range(first, last + 1)), integer_range(name))

    attributes = (layout_hash("bounded", float(low), float(high)),)
    if name[0] == "f":
        return Format(read_float, (name,), lambda value: to_ieee(clamp(value, low, high), int(name[1:])), attributes)
    return Format(read_integer, (name,), attributes=attributes)


def quantized(name: str, low: float, high: float, precision: float) -> Format:
    scale = Quantizer(low, high, precision)
    width = scale.highest.bit_length()
    return Format(lambda bits: _rounded(scale.value(bits.uint(width)), name), (name,), scale.code, (scale.layout,))


def smallest_three(step_bits: int) -> Format:
    codec = SmallestThree(step_bits)
    return Format(lambda bits: codec.value(bits.uint(codec.bits)), (), codec.code)


def _half3_code(vector: list[float]) -> int:
    return sum(to_ieee(clamp(part, -LARGEST_HALF, LARGEST_HALF), 16) << 16 * i for i, part in enumerate(vector))


def tuple_of(*parts: Format) -> Format:
    return Format(lambda bits: [part.read(bits) for part in parts], ("tuple", *(part.layout for part in parts)))


def array(item: Format, length: int) -> Format:
    items = ("array", length, item.plain_layout)
    return Format(lambda bits: [item.read(bits) for _ in range(length)], items, attributes=item.attributes)


def option(item: Format) -> Format:
    items = ("option", item.plain_layout)
    return Format(lambda bits: item.read(bits) if bits.flag() else None, items, attributes=item.attributes)


def _variant_layout(name: str, fields: Fields) -> int:
    items: list[Item] = [name]
    for field_name, field in fields:
        items += [field_name, field.layout]
    return layout_hash(*items)


def _read_fields(bits: Bits, fields: Fields) -> Value:
    values = {name or str(position): field.read(bits) for position, (name, field) in enumerate(fields)}
    return values["0"] if list(values) == ["0"] else values


def struct(fields: Fields) -> Format:
    return Format(lambda bits: _read_fields(bits, fields), ("variants", _variant_layout("", fields)))


def enum(variants: Sequence[tuple[str, Fields]]) -> Format:
    """A value's `variant` is its name, or its position if it has none."""

    def read(bits: Bits) -> Value:
        position = bits.uint((len(variants) - 1).bit_length())
        if position >= len(variants):
            raise InvalidError(f"there is no variant {position}")
        name, fields = variants[position]
        return {"variant": name or position, "field": _read_fields(bits, fields)}

    return Format(read, ("variants", *(_variant_layout(*variant) for variant in variants)))


def _stated(limit: int | None) -> tuple[int, ...]:
    return () if limit is None else (layout_hash("max_len", limit),)


def _count(bits: Bits, limit: int | None) -> int:
    return bits.count(DEFAULT_LIMIT if limit is None else limit)


def byte_string(limit: int | None = None) -> Format:
    def read(bits: Bits) -> bytes:
        length = _count(bits, limit)
        bits.align()
        return bits.take(length)

    return Format(read, ("list", layout_hash("u8")), attributes=_stated(limit))


def string(limit: int | None = None) -> Format:
    content = byte_string(limit)
    return Format(lambda bits: utf8(content.read(bits)), ("string",), attributes=_stated(limit))


def list_of(item: Format, limit: int | None = None) -> Format:
    def read_item(bits: Bits) -> Value:
        start, value = bits.position, item.read(bits)
        require(bits.position > start or not bits.flag(), "the bit of an empty item is set")
        return value

    if item.items == ("u8",) and not item.attributes:
        return byte_string(limit)
    items, attributes = ("list", item.plain_layout), (*_stated(limit), *item.attributes)
    return Format(lambda bits: [read_item(bits) for _ in range(_count(bits, limit))], items, attributes=attributes)


def records(item: Format) -> Format:
    def read(bits: Bits) -> list[Value]:
        count = bits.varint()
        bits.align()
        return [item.read(bits) for _ in range(count)]

    return Format(read, ("records", item.layout))


def _code(field_name: str, name: str) -> Format:
    plain = _plain_number(name)
    return replace(struct([(field_name, plain)]), read=plain.read)


PLAIN: dict[str, Format] = {
    **{f"{sign}{width}": _plain_number(f"{sign}{width}") for sign in "ui" for width in (8, 16, 32, 64, 128)},
    "f32": _plain_number("f32"),
    "f64": _plain_number("f64"),
    "bool": Format(Bits.flag, ("bool",)),
    "tick": Format(lambda bits: bits.uint(32), ("tick",)),
    "varint": varint("u64"),
    "half3": Format(lambda bits: [bits.real(16) for _ in range(3)], ("half3",), _half3_code),
    "yaw": _code("turn_256ths", "u8"),
    "angle16": _code("turn_65536ths", "u16"),
    "rotation": _code("smallest_three", "u32"),
}
