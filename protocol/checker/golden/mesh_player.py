"""mesh-player.json."""

from functools import partial
from pathlib import Path

from checker.decode import mesh
from checker.decode.bits import Bits, Value
from checker.decode.copies import Copy, apply_frame, recover
from checker.decode.inputs import Inputs
from checker.decode.registry import Registry
from checker.decode.stream import local_id
from checker.golden.definitions import read_component
from checker.golden.document import Node
from checker.golden.mesh import OWNER, PARENT, World, claimed


def check_mesh_player(vectors: Node, protocol: Path) -> None:
    world, stick = World.of(Node.load(protocol / "vectors/mesh.json")), read_component(vectors["stick"])
    handovers = _check_giver(vectors["giver"], world, Inputs(Registry([stick])), str(stick.id))
    _check_taker(vectors["taker"], handovers)

    heir = vectors["heir"]
    with heir["sections"].valid():
        ledger, entities = mesh.ledger(heir["sections"]["0"].hex), mesh.parcels(heir["sections"]["1"].hex)
    (legend,) = _of_variant("Legend", ledger)
    vectors["stick"].check([stick.id, stick.layout] in legend["layouts"], "the legend has another layout")
    heir["entities"].expect([{"id": each.id, "epoch": each.epoch} for each in recover([(ledger, entities)], deaths=1)])
    _check_copies(heir, {}, world)
    head = heir["head"].decoded(partial(mesh.read_directory_value, "live/head/00000001"))
    settled = heir["settled"].decoded(partial(mesh.read_directory_value, "live/settled"))
    heir.check((head["deaths"], settled) == (1, [2]), f"{head['deaths']} have died, and {settled} are settled")


def _check_giver(act: Node, world: World, inputs: Inputs, stick: str) -> list[Value]:
    """Returns its handovers."""
    packet = act["input"]["hex"].decoded(partial(inputs.read, message_tick=act["ticks"]["0"]["tick"].value))
    act["input"]["tick"].expect(packet.tick)
    inputs.set_control(packet.control)
    inputs.receive(packet)
    copies: dict[int, Copy] = {}
    handovers = []
    for step in act["ticks"]:
        tick, records = step["tick"].value, _check_copies(step, copies, world)
        step["said"].expect([said for record in records if (said := _said(record))])
        applied = inputs.apply(tick) if not step["stick"].is_null else None
        step["stick"].expect(applied and applied[stick])
        for handover in _of_variant("Handover", step["to_worker"].decoded(mesh.read_frame)["records"]):
            handovers.append(handover)
            for parcel in handover["parcels"]:
                _check_parcel(step, parcel, world, inputs)
    act.check(any(parcel["inputs"] for each in handovers for parcel in each["parcels"]), "no input is handed over")

    for entry in act["traits"]:
        copy = copies[int(entry["id"].value)]
        entry.expect({name: copy.whole[name] for name in ("placement", "repeats_motion")})
        entry["relevance"].expect(copy.whole["relevance"]["variant"])
        if copy.stretch and copy.stretch["teleport"] is not None:
            entry["teleported"].expect(copy.as_of - copy.stretch["age"] - copy.stretch["teleport"])
    spawned, by, key = (int(act["spawn"][name].value) for name in ("id", "by", "key"))
    act["spawn"].check(copies[spawned].whole["local_id"] == local_id(by, key), "it has another local id")
    act["stuck"].check(act["stuck"].decoded(mesh.read_frame)["stuck"], "it is not")
    return handovers


def _check_copies(step: Node, copies: dict[int, Copy], world: World) -> list[Value]:
    """Applies a frame to a gateway's copies, which must then be the worker's own. Returns its records."""
    frame = step["to_gateway"].decoded(mesh.read_frame)
    step["tick"].expect(frame["tick"])
    apply_frame(copies, frame)
    shown = [_shown(copy, world, frame["tick"]) for copy in claimed(copies, frame["tick"])]
    step["entities"].expect([{"position": each.pop("position")} for each in shown], world.tolerance_m)
    step["entities"].expect(shown)
    return list(frame["records"])


def _check_parcel(step: Node, parcel: Value, world: World, inputs: Inputs) -> None:
    tick = step["tick"].value
    taken = Copy.of(parcel["whole"], tick)
    own = next((entity for entity in step["entities"] if int(entity["id"].value) == taken.id), None)
    if own is None:
        return step.check(False, f"{taken.id} is handed over")
    own.expect(_shown(taken, world, tick) | {"epoch": taken.epoch - 1})
    own.check((parcel["world_place"] is None) == own["parent"].is_null, "only a child has a world place")
    own.check(bool(parcel["inputs"]) == bool(taken.steering), "only what is steered has inputs")
    if parcel["inputs"]:
        with own.valid():
            handed = inputs.read_handed_over(parcel["inputs"])
        own.check(handed.buffered, "no frame is buffered")
        own.check(handed == inputs.to_hand_over(tick), f"its inputs are {handed}")
    return None


def _shown(copy: Copy, world: World, tick: int) -> dict[str, Value]:
    owner, parent = (copy.components.get(each.id) for each in (OWNER, PARENT))
    steering = copy.steering and copy.steering["spell"] | {"applied": copy.steering["applied"]}
    return {
        "id": copy.id,
        "epoch": copy.epoch,
        "prefab": copy.whole["prefab"],
        "owner": owner and OWNER.fields[0].kind.read(Bits(owner)),
        "parent": parent and PARENT.fields[0].kind.read(Bits(parent)),
        "position": world.position(copy, tick) if copy.body or copy.stretch else None,
        "is_bot": copy.whole["is_a_bots"],
        "steering": steering,
    }


def _said(record: Value) -> dict[str, Value] | None:
    variant, fields = record["variant"].lower(), record["field"]
    if variant == "event":
        return {"variant": variant, "entity": fields["stamp"]["id"], "letter": fields["letter"]}
    return {"variant": variant, **fields} if variant in ("message", "refused") else None


def _check_taker(act: Node, handovers: list[Value]) -> None:
    for case in act["notes"]:
        note = case["hex"].decoded(mesh.NOTE.decode)
        if note["variant"] == "Watch":
            case.expect({"variant": "watch", "regions": mesh.watched(note["field"])})
            continue
        request = note["field"]["request"]
        fields = dict(request["field"], variant=request["variant"].lower(), entity=note["field"]["stamp"]["id"])
        if "place" in fields:
            fields["place"] = [fields["place"]["position"], fields["place"]["rotation"]["field"]]
        case.expect(fields)

    forwarded = act["forwarded"]["hex"].decoded(mesh.NOTE.decode)["field"]
    stamp = forwarded["stamp"]
    act["forwarded"].expect({"entity": stamp["id"], "epoch": stamp["epoch"], "hops": forwarded["hops"]})

    receipts = _of_variant("Receipt", act["ledger"].decoded(mesh.ledger))
    act["receipts"].expect([{"giver": each["giver"], **each["stamp"]} for each in receipts])
    handed = [parcel["whole"]["state"]["stamp"] for each in handovers for parcel in each["parcels"]]
    act["receipts"].expect(handed)
    frame, last = act["to_giver"].decoded(mesh.read_frame), handovers[-1]["number"]
    marks = [frame[name] for name in ("received", "saved", "forgotten")]
    act["to_giver"].check(marks == [last, last, 0], f"its marks are {marks}")


def _of_variant(name: str, values: list[Value]) -> list[Value]:
    return [value["field"] for value in values if value["variant"] == name]
