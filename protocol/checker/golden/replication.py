"""replication.json."""

import re
from copy import deepcopy
from functools import partial
from pathlib import Path

from checker.decode import messages
from checker.decode.bits import Value
from checker.decode.numbers import rotated, yaw_quaternion
from checker.decode.registry import LIBRARY_COMPONENTS, Registry
from checker.decode.replica import Entity, Replica
from checker.decode.stream import HANDLE_BITS
from checker.golden.definitions import read_definitions
from checker.golden.document import Node

FIRST_TICK = 1000
"""Any would do, as packets hold only ages."""
TOLERANCE = 1e-6


def check_replication(vectors: Node, _protocol: Path) -> None:
    registry = Registry(read_definitions(vectors))
    for own in LIBRARY_COMPONENTS:
        vectors["components"].check(registry.components[own.id].layout == own.layout, f"{own.id} is not the library's")

    replica, tick = Replica(registry), FIRST_TICK
    for step in vectors["stream"]:
        step.prose("why")
        step["hex"].decoded(partial(replica.apply, wrapped_tick=tick))
        by_handle = sorted(replica.entities(), key=lambda entity: entity.id % 2**HANDLE_BITS)
        step["entities"].expect([_shown(entity, replica, tick) for entity in by_handle], TOLERANCE)
        tick += 1
    vectors["invalid"].all_refused_by(lambda packet: deepcopy(replica).apply(packet, tick))

    for case in vectors["yaws"]:
        turn = yaw_quaternion(case["degrees"].value, case["up"].value)
        case.expect({"quaternion": turn, "into": rotated(case["turns"].value, turn)}, TOLERANCE)
    for case in vectors["messages"]:
        _check_message(case)


def _shown(entity: Entity, replica: Replica, tick: int) -> dict[str, Value]:
    shown = {"id": entity.id, "prefab": entity.prefab.id, "components": replica.registry.meanings(entity.components)}
    if entity.placement is not None:
        shown["placement"] = entity.placement
    if entity.segments and (segment := entity.segments[-1]).start == tick:
        shown["position"] = replica.status.metres(segment.position)
        shown["rotation"] = replica.status.quaternion(segment.rotation, entity.prefab.motion)
    return shown


def _check_message(case: Node) -> None:
    """Its `value` is a sentence: the name of the message or the variant, and then every number in order."""
    name, _, fields = case["value"].value.partition(":")
    holder = "EntityNotice" if name in ("Event", "Refused") else "EntityRequest"
    decoded = case["hex"].decoded(messages.BODIES.get(name, messages.BODIES[holder]).decode)
    numbers = [float(number) for number in re.findall(r"-?[\d.]+", fields)]
    case.check(decoded.get("variant", name) == name and _numbers(decoded) == numbers, f"decoded {decoded}")


def _numbers(value: Value) -> list[float]:
    if isinstance(value, dict | list | bytes):
        parts = value.values() if isinstance(value, dict) else value
        return [number for part in parts for number in _numbers(part)]
    return [value] if isinstance(value, int | float) else []
