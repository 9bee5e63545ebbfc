"""The input packets of prediction.md, and what a server does with them."""

from dataclasses import dataclass
from typing import TypeAlias

from checker.decode.bits import Bits, Value, require, unwrap
from checker.decode.registry import Code, Kind, Registry, Strategy, integer

VIEW_DELAY = "view_delay"
MOST_FRAMES = 32

Frame: TypeAlias = dict[str, list[Code]]
"""Each group's codes, under its component's id or `VIEW_DELAY`. A press is a count."""
Press: TypeAlias = tuple[str, int]


@dataclass(frozen=True)
class InputPacket:
    tick: int
    control: int
    is_timed: bool
    confirmed: int
    frames: list[Frame]


@dataclass(frozen=True)
class HandedOver:
    """The inputs of a parcel of mesh.md."""

    has_had_input: bool
    applied: list[int]
    held: Frame
    buffered: dict[int, Frame]


class Inputs:
    """The server's end of one client's input."""

    def __init__(self, registry: Registry) -> None:
        components = [each for each in registry.components.values() if each.strategy is Strategy.INPUT]
        self._groups = {str(each.id): [field.kind for field in each.fields] for each in components}
        self._groups[VIEW_DELAY] = [integer(0, 4095)]
        self.applied: dict[Press, int] = {
            (group, position): 0
            for group, kinds in self._groups.items()
            for position, kind in enumerate(kinds)
            if kind.name == "press"
        }
        self._control = 0
        self._buffer: dict[int, Frame] = {}

    def read(self, body: bytes, message_tick: int) -> InputPacket:
        bits = Bits(body)
        tick, control, is_timed = unwrap(bits.uint(16), 16, message_tick), bits.uint(8), bits.flag()
        confirmed, count = tick - bits.eg(4, 32), bits.eg(2)
        require(count <= MOST_FRAMES, f"over {MOST_FRAMES} frames")
        frames = [self._blank_frame()]
        for (group, position), applied in self.applied.items():
            frames[0][group][position] = applied
        for index in range(count):
            frames.append({group: self._group(bits, group, frames[-1][group], index == 0) for group in self._groups})
        bits.finish()
        return InputPacket(tick, control, is_timed, confirmed, frames[1:])

    def _blank_frame(self) -> Frame:
        return {group: [kind.blank for kind in kinds] for group, kinds in self._groups.items()}

    def _group(self, bits: Bits, group: str, before: list[Code], is_first: bool) -> list[Code]:
        if not bits.flag():
            return before
        return [
            _changed_field(bits, kind, old, is_first) if len(before) == 1 or bits.flag() else old
            for kind, old in zip(self._groups[group], before, strict=True)
        ]

    def set_control(self, control: int) -> None:
        if control != self._control:
            self._control, self._buffer, self.applied = control, {}, dict.fromkeys(self.applied, 0)

    def receive(self, packet: InputPacket) -> None:
        if packet.control == self._control:
            self._buffer.update(enumerate(packet.frames, packet.tick + 1 - len(packet.frames)))

    def apply(self, tick: int) -> dict[str, Value] | None:
        """The input of this tick, in which a press is a flag."""
        due = [each for each in self._buffer if each <= tick]
        if not due:
            return None
        frame = self.meanings(self._buffer[max(due)])
        for (group, position), applied in self.applied.items():
            is_pressed = frame[group][position] = 1 <= (frame[group][position] - applied) % 256 <= 127
            self.applied[group, position] = (applied + is_pressed) % 256
        return frame

    def to_hand_over(self, tick: int) -> HandedOver:
        """At the end of a tick that has had a client's input, in a game without a validator."""
        held: Frame = {**self._blank_frame(), VIEW_DELAY: [16]}
        in_use = max(each for each in self._buffer if each <= tick)
        buffered = {each: frame for each, frame in self._buffer.items() if each >= in_use}
        return HandedOver(True, list(self.applied.values()), held, buffered)

    def read_handed_over(self, body: bytes) -> HandedOver:
        bits = Bits(body)
        handed = HandedOver(bits.flag(), list(bits.take(len(self.applied))), self._plain_frame(bits), {})
        while bits.flag():
            tick = bits.uint(32)
            handed.buffered[tick] = self._plain_frame(bits)
        bits.finish()
        return handed

    def _plain_frame(self, bits: Bits) -> Frame:
        return {
            group: [bits.uint(8) if kind.name == "press" else kind.read(bits) for kind in kinds]
            for group, kinds in self._groups.items()
        }

    def meanings(self, frame: Frame) -> dict[str, Value]:
        """The view delay is in ticks, and a press is still a count."""
        values: dict[str, Value] = {
            group: [
                code if kind.name == "press" else kind.meaning(code)
                for kind, code in zip(self._groups[group], codes, strict=True)
            ]
            for group, codes in frame.items()
        }
        return values | {VIEW_DELAY: values[VIEW_DELAY][0] / 16}


def _changed_field(bits: Bits, kind: Kind, before: Code, is_first: bool) -> Code:
    old, width = int(before), (kind.codes - 1).bit_length()
    if kind.name == "bool":
        return 1 - old
    if kind.name == "press":
        return bits.uint(8) if is_first else (old + 1 + bits.eg(0, 8)) % 256
    if not is_first and kind.name == "angle":
        return (old + bits.seg(8)) % kind.codes
    if not is_first and kind.name in ("integer", "quantized") and 5 <= width <= 30:
        return (old + bits.seg(width // 3)) % kind.codes
    return kind.read(bits)
