"""The frames, notes and directory values of mesh.md."""

import re
from collections.abc import Iterator

from checker.decode.bits import Bits, InvalidError, Value, require
from checker.decode.messages import ENTITY_ID
from checker.decode.notation import Notation

DIRECTORY_VERSION = 1

_NOTATION = Notation(
    {
        "id": ENTITY_ID,
        "node": "varint(u32)",
        "client": "varint",
        "stamp": "struct(id: id, epoch: varint)",
        "letter": "struct(id: varint(u16), body: bytes(65536))",
        "spell": "struct(client: client, began: tick, revival: varint(u32))",
        "blob": "bytes(67108864)",
        "vec3": "array(f32, 3)",
        "steps": "array(varint(i32), 3)",
        "place": "struct(position: vec3, rotation: enum(YawDegrees(f32), Quaternion(array(f32, 4))))",
        "frame": """struct(
            tick: tick, plan: varint, stuck: bool, received: varint, saved: varint, forgotten: varint,
            records: blob)""",
        "record": """enum(
            Changed(state), Whole(whole), Gone(stamp), Passed(stamp),
            Handover(number: varint, tick: tick, parcels: blob), Event(stamp: stamp, letter: letter),
            Message(client: option(client), letter: letter),
            Refused(client: client, entity: id, component: option(u16)))""",
        "stretch": """struct(
            age: varint(u32), position: steps, velocity: steps, rotation: varint(u32),
            teleport: option(varint(u32)))""",
        "state": """struct(
            stamp: stamp, region: varint(u16),
            body: option(struct(place: place, velocity: vec3, teleports: varint(u16))),
            stretch: option(stretch), steering: option(struct(spell: spell, applied: bytes(4096))),
            components: blob)""",
        "whole": """struct(
            prefab: varint(u16), room: varint(u32), placement: option(varint), relevance: enum(Nearby, Always, Private),
            repeats_motion: bool, is_a_bots: bool, is_driven: bool, local_id: option(id), state: state)""",
        "parcel": """struct(
            whole: whole, world_place: option(place), earlier_velocities: option(array(vec3, 2)),
            audience: list(node, 65536), inputs: blob, private: blob)""",
        "note": """enum(
            Addressed(stamp: stamp, hops: u8, request: request),
            Joined(client: client, ticket: option(tuple(u64, u64, bytes(16384))), join_data: bytes(16384)),
            Greet(client: client), Left(client: client), Watch(bytes(4096)))""",
        "request": """enum(
            Input(spell: spell, packet: bytes(16384)), Call(client: option(client), letter: letter),
            Propose(client: client, letter: letter), ProposePose(client: client, place: place),
            Release(spell: spell))""",
        "ledger_entry": """enum(
            Legend(origins: list(array(i32, 3), 4096), layouts: list(tuple(u16, u64), 65536)),
            Receipt(giver: node, stamp: stamp), Escrow(taker: node, parcels: blob))""",
    }
)
NOTE, _PARCEL, _LEDGER_ENTRY = map(_NOTATION.parse, ("note", "parcel", "ledger_entry"))
_FRAME, _RECORD = map(_NOTATION.parse, ("frame", "record"))

_LIVE_VALUES = {
    "live/joins": "u32",
    "live/member/[0-9a-f]{8}": "struct(lease: u64, settings: u64, worker: option(tuple(string(1024), array(u8, 32))))",
    "live/head/[0-9a-f]{8}": """struct(
        serial: varint, lengths: array(varint, 2), deaths: varint(u32), drains: bool,
        loads: list(tuple(varint(u32), f32), 4096))""",
    "live/plan": "list(struct(region: varint(u32), holder: node, populator: node), 4096)",
    "live/settled": "list(node, 65536)",
}


def items(run: bytes) -> Iterator[bytes]:
    bits = Bits(run)
    while bits.left:
        yield bits.run()


def chunks(blob: bytes) -> dict[int, bytes]:
    bits, found = Bits(blob), {}
    while bits.left:
        component_id = bits.varint()
        found[component_id] = bits.run()
    return found


def parcels(run: bytes) -> list[Value]:
    return [_PARCEL.decode(item) for item in items(run)]


def ledger(run: bytes) -> list[Value]:
    return [_LEDGER_ENTRY.decode(item) for item in items(run)]


def watched(watch: bytes) -> list[int]:
    return [place for place in range(8 * len(watch)) if watch[place // 8] >> place % 8 & 1]


def read_frame(body: bytes) -> Value:
    frame = _FRAME.decode(body)
    frame["records"] = [_RECORD.decode(item) for item in items(frame["records"])]
    for record in frame["records"]:
        if record["variant"] == "Handover":
            record["field"]["parcels"] = parcels(record["field"]["parcels"])
    return frame


def read_directory_value(key: str, value: bytes) -> Value:
    """A piece of a checkpoint stays bytes."""
    require(value[:1] == bytes([DIRECTORY_VERSION]), "a value has another version")
    if re.fullmatch("data/[0-9a-f]{8}/[0-9a-f]{16}/[01]/[0-9a-f]{8}", key):
        return value[1:]
    for pattern, notation in _LIVE_VALUES.items():
        if re.fullmatch(pattern, key):
            return _NOTATION.parse(notation).decode(value[1:])
    raise InvalidError(f"the key {key} is unknown")
