"""The file of capture.md. What its messages did to the client is in `playback`."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from typing import TypeVar

from checker.decode import registry
from checker.decode.bits import Bits, InvalidError, require, unzigzag
from checker.decode.packets import WIRE_VERSION, Reason
from checker.decode.registry import Audience, Component, Field, Kind, Motion, Prefab, Registry, Strategy

MAGIC = b"\x89NCAP\r\n\x1a"
FORMAT_VERSION = 1
FIRST_SKIPPABLE_KIND = 64
MOST_SCHEMA_ENTRIES = 4096

_Numbered = TypeVar("_Numbered", bound=IntEnum)


class Entry(IntEnum):
    HEADER = 0
    MESSAGE_TYPE = 1
    DEFINITION = 2
    MOMENT = 3
    OPEN = 4
    TO_CLIENT = 5
    TO_SERVER = 6
    LINK = 7
    CLOSE = 8
    END = 9


@dataclass(frozen=True)
class MessageType:
    layout: int
    name: str


@dataclass(frozen=True)
class Message:
    time_us: int
    to: str
    channel: int
    tick: int
    id: int
    body: bytes


@dataclass
class Connection:
    client: int
    tick_rate: int
    registry: Registry
    baseline: bytes
    messages: list[Message] = field(default_factory=list)
    closed: Reason | None = None


class Capture:
    def __init__(self, data: bytes) -> None:
        self.message_types: dict[int, MessageType] = {}
        self.component_names: dict[int, str] = {}
        self.connections: dict[int, Connection] = {}
        self.duration_us = 0
        self.is_cut_short = True
        self._definitions: dict[int, Component | Prefab] = {}
        self._origin_us: int | None = None
        self._tick = 0

        file = Bits(data)
        require(data.startswith(MAGIC), "this is not a capture")
        file.take(len(MAGIC))
        require(file.uint(32) == FORMAT_VERSION, "the format's version is unknown")
        for index, frame in enumerate(_frames(file)):
            entries = _entries(frame)
            if index == 0:
                self._read_schema(entries)
            for kind, bits in entries:
                require(self.is_cut_short, "the file goes on after its end")
                self._read_entry(kind, bits)
            require(self.is_cut_short or file.left == 0, "the file goes on after its end")

    def _read_schema(self, entries: Iterator[tuple[Entry, Bits]]) -> None:
        kind, header = next(entries, (Entry.END, Bits(b"")))
        require(kind is Entry.HEADER, "the header is not first")
        require(header.varint() == WIRE_VERSION, "the wire version is unknown")
        self.game_version, self.release = header.varint(32), header.text()
        for count, (kind, bits) in enumerate(entries):
            require(count < MOST_SCHEMA_ENTRIES, "the schema is too large")
            require(kind in (Entry.MESSAGE_TYPE, Entry.DEFINITION), "the first frame holds more than the schema")
            key, layout = bits.varint(16 if kind is Entry.MESSAGE_TYPE else 32), bits.uint(64)
            require(key not in self.message_types and key not in self._definitions, f"the schema has {key} twice")
            if kind is Entry.MESSAGE_TYPE:
                self.message_types[key] = MessageType(layout, bits.text())
            else:
                name, definition = _definition(key, Bits(bits.run()))
                self._definitions[key] = definition
                if isinstance(definition, Component):
                    self.component_names[definition.id] = name
                require(definition.layout == layout, f"definition {key} does not have its layout")

    def _read_entry(self, kind: Entry, bits: Bits) -> None:
        require(kind >= Entry.MOMENT, "the schema goes on after the first frame")
        if kind is Entry.END:
            self.is_cut_short = False
            return
        if kind is Entry.MOMENT:
            self._read_moment(bits)
            return
        require(self._origin_us is not None, "an entry comes before any moment")
        number = bits.varint()
        if kind is Entry.OPEN:
            require(number > max(self.connections, default=-1), "connections are out of order")
            self.connections[number] = self._read_open(bits)
            return
        connection = self.connections.get(number)
        if connection is None or connection.closed:
            raise InvalidError(f"connection {number} is not open")
        if kind is Entry.CLOSE:
            connection.closed = Reason.decode(bits.run())
        elif kind is Entry.LINK:
            for _ in range(8):
                bits.varint()
        else:
            to = "client" if kind is Entry.TO_CLIENT else "server"
            channel, tick = bits.varint(7), (self._tick - unzigzag(bits.varint(32))) % 2**32
            connection.messages.append(Message(self.duration_us, to, channel, tick, bits.varint(16), bits.run()))

    def _read_moment(self, bits: Bits) -> None:
        time_us, self._tick = bits.varint(), bits.varint() // 256
        if self._origin_us is None:
            self._origin_us = time_us
        require(time_us - self._origin_us >= self.duration_us, "time runs backwards")
        self.duration_us = time_us - self._origin_us

    def _read_open(self, bits: Bits) -> Connection:
        _side, client, tick_rate, _features = bits.count(1), bits.varint(), bits.count(1000), bits.varint(32)
        require(tick_rate, "the tick rate is 0")
        lacking = {bits.varint(32) for _ in range(bits.varint())}
        shared = Registry(definition for key, definition in self._definitions.items() if key not in lacking)
        return Connection(client, tick_rate, shared, bits.run())


def _frames(file: Bits) -> Iterator[bytes]:
    def checked(length: int) -> bytes:
        content = file.take(length)
        require(file.uint(32) == zlib.crc32(content), "a checksum is wrong")
        return content

    whole = 0
    while file.left >= 64:
        length = int.from_bytes(checked(4), "little")
        if file.left < 8 * length + 32:
            break
        yield checked(length)
        whole += 1
    require(whole, "there is no whole frame")


def _entries(frame: bytes) -> Iterator[tuple[Entry, Bits]]:
    bits = Bits(frame)
    while bits.left:
        kind, content = bits.varint(16), bits.run()
        if kind < FIRST_SKIPPABLE_KIND:
            yield _known(Entry, kind), Bits(content)


def _known(numbering: type[_Numbered], number: int) -> _Numbered:
    try:
        return numbering(number)
    except ValueError:
        raise InvalidError(f"{numbering.__name__.lower()} {number} is unknown") from None


def _definition(key: int, bits: Bits) -> tuple[str, Component | Prefab]:
    group, id_ = divmod(key, 65_536)
    require(group in (1, 2), f"key {key} is neither a component's nor a prefab's")
    if group == 2:
        motion, name = _known(Motion, bits.varint()), bits.text()
        return name, Prefab(id_, name, motion)
    strategy, name = _known(Strategy, bits.varint()), bits.text(256)
    return name, Component(id_, strategy, tuple(_field(Bits(bits.run())) for _ in range(bits.count(64))))


def _field(bits: Bits) -> Field:
    name, audience, is_press, kind = bits.text(), _known(Audience, bits.varint()), bits.count(1), _kind(bits)
    require(not is_press or kind.name == "bool", "a press is not a flag")
    return Field(name, registry.SIMPLE_KINDS["press"] if is_press else kind, audience)


def _kind(bits: Bits) -> Kind:
    match bits.count(9):
        case 1:
            return registry.integer(bits.sint(128), bits.sint(128))
        case 4:
            return registry.quantized(bits.real(64), bits.real(64), bits.real(64))
        case 8:
            return registry.text(bits.varint())
        case 9:
            return registry.byte_string(bits.varint(), bits.uint(64))
        case number:
            return registry.SIMPLE_KINDS[
                {0: "bool", 2: "f32", 3: "f64", 5: "angle", 6: "rotation", 7: "entity"}[number]
            ]
