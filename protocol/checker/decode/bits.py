"""The bit stream of wire.md, with the byte notation of connection.md and the codes of replication.md."""

import struct
from typing import Any, TypeAlias

Value: TypeAlias = Any
"""Whatever JSON can hold, or bytes."""


class InvalidError(Exception):
    """The specification says to refuse these bytes."""


class UnusableError(InvalidError):
    """A packet is well formed, but builds on something that the client lacks."""


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise InvalidError(otherwise)


def signed(value: int, bits: int) -> int:
    """Reads the low bits of a number as two's complement."""
    half = 1 << bits - 1
    return (value + half) % (2 * half) - half


def unzigzag(value: int) -> int:
    return ~(value >> 1) if value & 1 else value >> 1


def unwrap(low: int, bits: int, near: int) -> int:
    """The number closest to `near` that has these low bits."""
    return near + signed(low - near, bits)


def utf8(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        raise InvalidError("text is not UTF-8") from None


def ieee(code: int, bits: int) -> float:
    value: float = struct.unpack({16: "<e", 32: "<f", 64: "<d"}[bits], code.to_bytes(bits // 8, "little"))[0]
    require(abs(value) < float("inf"), "a float is not finite")
    return value


class Bits:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self.position = 0

    @property
    def left(self) -> int:
        return 8 * len(self._data) - self.position

    def peek(self, bits: int) -> int:
        require(bits <= self.left, "cut short")
        window = self._data[self.position // 8 : (self.position + bits + 7) // 8]
        return int.from_bytes(window, "little") >> self.position % 8 & (1 << bits) - 1

    def uint(self, bits: int) -> int:
        value = self.peek(bits)
        self.position += bits
        return value

    def sint(self, bits: int) -> int:
        return signed(self.uint(bits), bits)

    def flag(self) -> bool:
        return self.uint(1) == 1

    def real(self, bits: int) -> float:
        return ieee(self.uint(bits), bits)

    def take(self, length: int) -> bytes:
        return self.uint(8 * length).to_bytes(length, "little")

    def rest(self) -> bytes:
        return self.take(self.left // 8)

    def align(self) -> None:
        require(self.uint(self.left % 8) == 0, "padding is not zero")

    def is_finished(self) -> bool:
        return self.left < 8 and self.peek(self.left) == 0

    def finish(self) -> None:
        self.align()
        require(self.left == 0, "a byte is left over")

    def varint(self, bits: int = 64) -> int:
        value = 0
        for shift in range(0, 64, 7):
            group = self.uint(8)
            value |= (group & 0x7F) << shift
            if group < 0x80:
                require(group or not shift, "a varint is not in its shortest form")
                require(value >> bits == 0, f"a varint is over {bits} bits")
                return value
        raise InvalidError("a varint is over ten bytes")

    def count(self, limit: int) -> int:
        value = self.varint()
        require(value <= limit, f"{value} is over the limit of {limit}")
        return value

    def run(self, limit: int = 2**64) -> bytes:
        return self.take(self.count(limit))

    def text(self, limit: int = 2**64) -> str:
        return utf8(self.run(limit))

    def zeros(self, most: int) -> int:
        """Counts the zeros before the next one, and passes that too."""
        for count in range(most + 1):
            if self.flag():
                return count
        raise InvalidError(f"over {most} zeros")

    def eg(self, order: int, bits: int = 64) -> int:
        width = order + self.zeros(64 - order)
        value = (1 << width) + self.uint(width) - (1 << order)
        require(value >> bits == 0, f"a code is over {bits} bits")
        return value

    def seg(self, order: int) -> int:
        return unzigzag(self.eg(order, 32))

    def age(self) -> int:
        if self.flag():
            return 0
        return 1 if self.flag() else 2 + self.eg(1, 48)

    def gap(self, order: int) -> int:
        high = self.zeros(15)
        return self.uint(20) if high == 15 else high << order | self.uint(order)
