"""The arithmetic of wire.md's lossy formats."""

import math
import struct
from dataclasses import dataclass

from checker.decode.bits import require, signed
from checker.decode.layout import layout_hash


def clamp(value: float, low: float, high: float) -> float:
    return max(low, min(value, high))


def round_away(value: float) -> int:
    whole = math.trunc(value)
    return whole + math.trunc(2 * (value - whole))


def to_ieee(value: float, bits: int) -> int:
    return int.from_bytes(struct.pack({16: "<e", 32: "<f", 64: "<d"}[bits], value), "little")


def degrees(code: int, bits: int) -> float:
    return code * 360 / (1 << bits)


@dataclass(frozen=True)
class Quantizer:
    low: float
    high: float
    precision: float

    def __post_init__(self) -> None:
        is_finite = self.precision > 0 and math.isfinite((abs(self.low) + abs(self.high)) / self.precision)
        require(is_finite and 1 <= self.highest < 2**32, "a quantised number needs 1 to 32 bits")

    @property
    def first(self) -> int:
        return round_away(self.low / self.precision)

    @property
    def highest(self) -> int:
        return round_away(self.high / self.precision) - self.first

    @property
    def layout(self) -> int:
        bounded = layout_hash("bounded", float(self.low), float(self.high))
        return layout_hash("quantized", bounded, float(self.precision))

    def code(self, value: float) -> int:
        return round_away(clamp(value, self.low, self.high) / self.precision) - self.first

    def value(self, code: int) -> float:
        require(code <= self.highest, "a code is over the highest")
        return clamp((self.first + code) * self.precision, self.low, self.high)


@dataclass(frozen=True)
class SmallestThree:
    """Quaternions come and go as x, y, z, w, though the code numbers their parts from w."""

    step_bits: int

    @property
    def bits(self) -> int:
        return 2 + 3 * self.step_bits

    @property
    def _scale(self) -> float:
        return ((1 << self.step_bits - 1) - 1) * math.sqrt(2)

    def code(self, quaternion: list[float]) -> int:
        parts, length = [quaternion[3], *quaternion[:3]], math.hypot(*quaternion)
        if length == 0:
            return 0
        largest = max(range(4), key=lambda number: abs(parts[number]))
        factor = math.copysign(self._scale / length, parts[largest])
        steps = (round_away(parts[(largest + 1 + i) % 4] * factor) % (1 << self.step_bits) for i in range(3))
        return largest + sum(step << 2 + i * self.step_bits for i, step in enumerate(steps))

    def value(self, code: int) -> list[float]:
        three = [signed(code >> 2 + i * self.step_bits, self.step_bits) / self._scale for i in range(3)]
        squares = sum(part * part for part in three)
        parts = [math.sqrt(1 - squares), *three] if squares <= 1 else [0, *(p / math.sqrt(squares) for p in three)]
        return [parts[(number - code % 4) % 4] for number in (1, 2, 3, 0)]


def yaw_quaternion(yaw_degrees: float, up: int) -> list[float]:
    half = math.radians(yaw_degrees) / 2
    return [*(math.sin(half) if axis == up else 0 for axis in range(3)), math.cos(half)]


def rotated(vector: list[float], quaternion: list[float]) -> list[float]:
    def cross(b: list[float]) -> list[float]:
        return [quaternion[(i + 1) % 3] * b[(i + 2) % 3] - quaternion[(i + 2) % 3] * b[(i + 1) % 3] for i in range(3)]

    once = cross(vector)
    return [v + 2 * (quaternion[3] * a + b) for v, a, b in zip(vector, once, cross(once), strict=True)]
