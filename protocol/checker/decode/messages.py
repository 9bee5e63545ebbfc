"""The library's messages of replication.md and prediction.md."""

from checker.decode.bits import Bits
from checker.decode.formats import Format
from checker.decode.notation import Notation
from checker.decode.registry import read_id

ENTITY_ID = Format(read_id, ("entity id",))

_NOTATION = Notation({"id": ENTITY_ID, "addressed": "struct(entity: id, id: varint(u16), bytes: bytes(65536))"})

BODIES = {
    "EntityStream": Format(Bits.rest, ("entity stream",)),
    "LargeRecord": _NOTATION.parse("struct(token: u32, packet: bytes(1048576))"),
    "EntityNotice": _NOTATION.parse("enum(Event(addressed), Refused(entity: id, component: option(u16)))"),
    "EntityRequest": _NOTATION.parse("enum(Call(addressed), Propose(addressed), GotLargeRecord(token: u32), Resend)"),
    "OwnerPose": _NOTATION.parse(
        "struct(entity: id, position: array(f32, 3), rotation: enum(YawDegrees(f32), Quaternion(array(f32, 4))))"
    ),
    "InputPacket": Format(Bits.rest, ("input",)),
    "StatePacket": Format(Bits.rest, ("predicted state",)),
}
"""In the order of their numbers, from 0."""


def library_id(number: int) -> int:
    """The id of a message or a component in the library's range."""
    return 2 * number + 1


NAMES = {library_id(number): name for number, name in enumerate(BODIES)}
