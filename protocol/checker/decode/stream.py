"""Reads the packets of replication.md. What they do to a client is in `replica`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

from checker.decode.bits import Bits, ieee, require, signed
from checker.decode.numbers import SmallestThree, degrees, to_ieee, yaw_quaternion
from checker.decode.registry import Audience, Code, Motion, Prefab, Registry

HANDLE_BITS = 20
LOCAL_GENERATION = 2**28 - 1
MANY_ORIGINS = 65_536
SMALLEST_STEP_M = ieee(to_ieee(0.00001, 32), 32)


def entity_id(origin: int, generation: int, handle: int) -> int:
    return origin << 48 | generation << HANDLE_BITS | handle


def local_id(spawned_by: int, key: int) -> int:
    handle, origin = spawned_by % 2**HANDLE_BITS, spawned_by >> 48
    return entity_id(key, LOCAL_GENERATION, handle ^ origin % 256 << 12)


@dataclass(frozen=True)
class Status:
    room: int
    entered: int
    fills: int
    origin: int
    step_m: float
    velocity_shift: int
    yaw_bits: int
    up: int

    @classmethod
    def read(cls, bits: Bits, tick: int) -> "Status":
        room, entered, fills, origin = bits.eg(0, 32), tick - bits.age(), bits.eg(0, 32), bits.eg(0)
        status = cls(room, entered, fills, origin, bits.real(32), bits.uint(4), bits.uint(4), bits.uint(2))
        require(origin <= MANY_ORIGINS, "the origin is out of range")
        require(SMALLEST_STEP_M <= status.step_m <= 1000, "the step is out of range")
        require(status.yaw_bits >= 2, "a yaw has under 2 bits")
        require(status.up <= 2, "there is no such axis")
        return status

    @property
    def full_rotation(self) -> SmallestThree:
        return SmallestThree(max(5, min(self.yaw_bits, 10)))

    def metres(self, position: list[int]) -> list[float]:
        return [steps * self.step_m for steps in position]

    def quaternion(self, code: int, motion: Motion) -> list[float]:
        if motion is Motion.FULL:
            return self.full_rotation.value(code)
        return yaw_quaternion(degrees(code, self.yaw_bits), self.up)


@dataclass(frozen=True)
class Header:
    is_last: bool
    part: int
    is_cut: bool
    gap_order: int
    usual: int
    status: Status | None

    @classmethod
    def read(cls, bits: Bits, tick: int) -> "Header":
        start = bits.flag(), bits.eg(0, 32), bits.flag(), bits.uint(4), bits.eg(2, 16)
        return cls(*start, Status.read(bits, tick) if bits.flag() else None)


@dataclass(frozen=True)
class Segment:
    start: int
    position: list[int]
    velocity: list[int]
    rotation: int
    teleported: int | None


@dataclass(frozen=True)
class RelativeSegment:
    start: int
    back: int
    p: list[int]
    v: list[int]
    r: int | None

    def on(self, base: Segment, status: Status, motion: Motion) -> Segment:
        ticks, shift = self.start - base.start, status.velocity_shift
        gain = (3 << shift + 7) // min(ticks, 64)
        travelled = [(speed * ticks + (1 << shift >> 1)) >> shift for speed in base.velocity]
        position = [signed(base.position[i] + travelled[i] + self.p[i], 32) for i in range(3)]
        velocity = [signed(base.velocity[i] + ((self.p[i] * gain + 128) >> 8) + self.v[i], 32) for i in range(3)]
        if self.r is None:
            rotation = base.rotation
        elif motion is Motion.FULL:
            rotation = base.rotation ^ self.r
        else:
            rotation = (base.rotation + self.r + (self.r >= 0)) % (1 << status.yaw_bits)
        return Segment(self.start, position, velocity, rotation, base.teleported)


@dataclass(frozen=True)
class Move:
    motion: Motion
    segment: Segment | RelativeSegment


@dataclass(frozen=True)
class Changes:
    changed: int
    is_whole: bool
    fields: dict[int, dict[int, Code]]
    """By component id, then by the field's position."""


@dataclass(frozen=True)
class Update:
    move: Move | None
    changes: Changes | None


@dataclass(frozen=True)
class Spawn:
    id: int
    prefab: Prefab
    placement: int | None
    update: Update


@dataclass(frozen=True)
class Despawn:
    happened: int


Record: TypeAlias = Update | Spawn | Despawn


@dataclass(frozen=True)
class RecordReader:
    bits: Bits
    tick: int
    header: Header
    status: Status
    registry: Registry

    def __iter__(self) -> Iterator[tuple[int, Record]]:
        handle = -1
        while not self.bits.is_finished():
            handle += 1 + self.bits.gap(self.header.gap_order)
            require(handle >> HANDLE_BITS == 0, "a handle is over 20 bits")
            yield handle, self._record(handle)

    def _record(self, handle: int) -> Record:
        if self.bits.flag():
            return Update(self._move(), None)
        if self.bits.flag():
            return Update(None, self.changes())
        if self.bits.flag():
            return Update(self._move(), self.changes())
        if self.bits.flag():
            return self._spawn(handle)
        return Despawn(self.tick - self.bits.age())

    def _spawn(self, handle: int) -> Spawn:
        generation = self.bits.eg(0) + 1
        require(generation < LOCAL_GENERATION, "the generation is too high")
        origin = self.status.origin
        if origin == MANY_ORIGINS:
            origin, handle = self.bits.eg(2, 16), self.bits.eg(10, HANDLE_BITS)
        prefab, placement = self.prefab_and_placement()
        move = None if prefab.motion is Motion.NONE else self._move()
        require(move is None or isinstance(move.segment, Segment), "a spawn's segment is relative")
        changes = self.changes()
        require(changes.is_whole, "a spawn's components are not whole")
        return Spawn(entity_id(origin, generation, handle), prefab, placement, Update(move, changes))

    def prefab_and_placement(self) -> tuple[Prefab, int | None]:
        return self.registry.prefab(self.bits.eg(2)), self.bits.eg(8) if self.bits.flag() else None

    def _move(self) -> Move:
        bits = self.bits
        is_relative, is_level, is_full, age = (
            (True, True, False, 0) if bits.flag() else (bits.flag(), bits.flag(), bits.flag(), bits.age())
        )
        start, motion = self.tick - age, Motion.FULL if is_full else Motion.YAW
        rotation_bits = self.status.full_rotation.bits if is_full else self.status.yaw_bits
        if not is_relative:
            teleported = start - bits.age() if bits.flag() else None
            position, velocity = self._axes(14, 4, is_level)
            return Move(motion, Segment(start, position, velocity, bits.uint(rotation_bits), teleported))
        back, (p, v), r = bits.eg(0), self._axes(2, 2, is_level), None
        if bits.flag():
            r = bits.uint(rotation_bits) if is_full else bits.seg(3)
        return Move(motion, RelativeSegment(start, back, p, v, r))

    def _axes(self, position_order: int, velocity_order: int, is_level: bool) -> tuple[list[int], list[int]]:
        position, velocity, up = [0, 0, 0], [0, 0, 0], self.status.up
        for axis in [axis for axis in range(3) if axis != up] + ([] if is_level else [up]):
            position[axis], velocity[axis] = self.bits.seg(position_order), self.bits.seg(velocity_order)
        return position, velocity

    def changes(self) -> Changes:
        bits = self.bits
        changed = self.tick - bits.age()
        if bits.flag():
            return Changes(changed, False, self._component(self.header.usual, is_whole=False))
        is_whole, number = bits.flag(), -1
        fields: dict[int, dict[int, Code]] = {}
        for _ in range(bits.eg(0, 16) + (not is_whole)):
            number += 1 + bits.eg(1, 16)
            fields |= self._component(number, is_whole)
        return Changes(changed, is_whole, fields)

    def _component(self, number: int, is_whole: bool) -> dict[int, dict[int, Code]]:
        component = self.registry.numbered(number)
        mask = 1 if len(component.fields) == 1 and not is_whole else self.bits.uint(len(component.fields))
        codes = component.read_masked(self.bits, mask)
        audiences = {component.fields[position].audience for position in codes}
        require(Audience.PREDICTORS not in audiences, "the stream has a field for predictors")
        return {component.id: codes}
