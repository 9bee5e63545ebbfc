"""mesh.json."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from checker.decode import mesh
from checker.decode.bits import Value
from checker.decode.copies import Copy, apply_frame, checkpoints, recover
from checker.decode.registry import (
    LIBRARY_COMPONENTS,
    Audience,
    Component,
    Field,
    Motion,
    Prefab,
    Registry,
    Strategy,
    integer,
)
from checker.decode.replica import Replica
from checker.decode.stream import MANY_ORIGINS, Status
from checker.golden.document import Node

OWNER, PARENT = LIBRARY_COMPONENTS


def check_mesh(vectors: Node, _protocol: Path) -> None:
    world = World.of(vectors)
    _check_ticks(vectors["ticks"], world)

    for case in vectors["notes"]:
        note = case["hex"].decoded(mesh.NOTE.decode)
        fields = note["field"]
        named = {"entity": fields["stamp"]["id"]} if "stamp" in fields else {"client": fields["client"]}
        case.expect({"variant": note["variant"].lower(), **named})

    directory = {
        entry["key"].value: entry["hex"].decoded(partial(mesh.read_directory_value, entry["key"].value))
        for entry in vectors["directory"]
    }
    with vectors["directory"].valid():
        for entry in (
            entry for ledger, _ in checkpoints(directory) for entry in ledger if entry["variant"] == "Legend"
        ):
            vectors["origins"].expect(entry["field"]["origins"])
            layouts = [[each.id, each.layout] for each in world.client().registry.components.values()]
            vectors["paint"].check(entry["field"]["layouts"] == layouts, "the legend has other components")
        survivors = recover(checkpoints(directory), deaths=directory["live/joins"])
        vectors["recovered"].expect([world.shown(survivor, 0) for survivor in survivors])

    vectors["invalid"].all_refused_by(mesh.read_frame)


@dataclass(frozen=True)
class World:
    origins: list[list[int]]
    step_m: float
    velocity_bits: int
    paint_id: int

    @classmethod
    def of(cls, vectors: Node) -> "World":
        return cls(*(vectors[key].value for key in ("origins", "step_m", "velocity_bits", "paint")))

    @property
    def tolerance_m(self) -> float:
        return 3 * self.step_m

    def along(self, position: list[int], velocity: list[int], ticks: int) -> list[float]:
        return [(p + v * ticks / 2**self.velocity_bits) * self.step_m for p, v in zip(position, velocity, strict=True)]

    def position(self, copy: Copy, tick: int) -> list[float]:
        """In its parent's space, if it has one."""
        if copy.body:
            local = copy.body["place"]["position"]
        else:
            local = self.along(
                copy.stretch["position"], copy.stretch["velocity"], tick - copy.as_of + copy.stretch["age"]
            )
        origin = [0, 0, 0] if PARENT.id in copy.components else self.origins[copy.region]
        return [start + offset for start, offset in zip(origin, local, strict=True)]

    def shown(self, copy: Copy, tick: int) -> dict[str, Value]:
        paint = copy.components.get(self.paint_id)
        return {
            "id": copy.id,
            "epoch": copy.epoch,
            "position": self.position(copy, tick),
            "paint": paint and int.from_bytes(paint, "little"),
        }

    def client(self) -> Replica:
        paint = Component(
            self.paint_id, Strategy.AUTHORITATIVE, (Field("0", integer(0, 2**32 - 1), Audience.EVERYONE),)
        )
        status = Status(0, 0, 0, MANY_ORIGINS, self.step_m, self.velocity_bits, yaw_bits=7, up=1)
        return Replica(Registry([*LIBRARY_COMPONENTS, paint, Prefab(1, "car", Motion.YAW)]), status)


def _check_ticks(steps: Node, world: World) -> None:
    """The worker's ghosts, the gateway's copies and the client's entities must each match worker 1's own."""
    ghosts: dict[int, Copy] = {}
    copies: dict[int, Copy] = {}
    client, tolerance_m = world.client(), world.tolerance_m
    for step in steps:
        step.prose("why")
        tick, own = step["tick"].value, {int(entity["id"].value): entity for entity in step["entities"]}
        to_worker, to_gateway = (step[key].decoded(mesh.read_frame) for key in ("to_worker", "to_gateway"))
        step.check(to_worker["tick"] == to_gateway["tick"] == tick, "a frame is of another tick")

        apply_frame(copies, to_gateway)
        held = claimed(copies, tick)
        step["entities"].check([copy.id for copy in held] == list(own), "the gateway has others")
        for copy in held:
            shown = world.shown(copy, tick)
            own[copy.id]["position"].expect(shown.pop("position"), tolerance_m)
            own[copy.id].expect(shown)

        apply_frame(ghosts, to_worker)
        for ghost in claimed(ghosts, tick):
            step.check(ghost.id in own, f"the worker has a ghost of {ghost.id}")
            own[ghost.id].expect(world.shown(ghost, tick))
        for record in (record for record in to_worker["records"] if record["variant"] == "Handover"):
            for taken in (Copy.of(parcel["whole"], tick) for parcel in record["field"]["parcels"]):
                step.check(taken.id in own, f"{taken.id} is handed over")
                own[taken.id].expect(world.shown(taken, tick) | {"epoch": taken.epoch - 1})

        for packet in step["to_client"]:
            packet.decoded(partial(client.apply, wrapped_tick=tick))
        step.check([entity.id for entity in client.entities()] == sorted(copies), "the client has other entities")
        for entity in (entity for entity in client.entities() if entity.id in own):
            segment = entity.segments[-1]
            position = world.along(segment.position, segment.velocity, tick - segment.start)
            own[entity.id]["position"].expect(position, tolerance_m)
            own[entity.id]["paint"].expect(entity.components.get(world.paint_id, [None])[0])


def claimed(copies: dict[int, Copy], tick: int) -> list[Copy]:
    return [copy for _, copy in sorted(copies.items()) if copy.passed_at in (None, tick)]
