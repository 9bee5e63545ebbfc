"""What a node of mesh.md makes of another's entities: copies from its frames, and survivors from its checkpoints."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from checker.decode import mesh
from checker.decode.bits import Value, require


@dataclass
class Copy:
    id: int
    epoch: int
    whole: Value
    """The record that it began with."""
    steering: Value
    region: int
    components: dict[int, bytes]
    body: Value
    stretch: Value
    as_of: int
    """The tick of the body, and the one that the stretch's age counts back from."""
    passed_at: int | None = None

    @classmethod
    def of(cls, whole: Value, tick: int) -> "Copy":
        state = whole["state"]
        stamp, components = state["stamp"], mesh.chunks(state["components"])
        motion = state["body"], state["stretch"], tick
        return cls(stamp["id"], stamp["epoch"], whole, state["steering"], state["region"], components, *motion)

    def change(self, state: Value, tick: int) -> None:
        self.steering = state["steering"]
        self.components |= mesh.chunks(state["components"])
        if state["body"] or state["stretch"]:
            self.region, self.body, self.stretch, self.as_of = state["region"], state["body"], state["stretch"], tick


def apply_frame(copies: dict[int, Copy], frame: Value) -> None:
    for record in frame["records"]:
        variant, content, tick = record["variant"], record["field"], frame["tick"]
        if variant not in ("Changed", "Whole", "Gone", "Passed"):
            continue
        state = content.get("state", content)
        stamp = state.get("stamp", state)
        known = copies.get(stamp["id"])
        if known and known.epoch > stamp["epoch"]:
            continue
        if variant == "Whole":
            copies[stamp["id"]] = Copy.of(content, tick)
        elif variant == "Gone":
            copies.pop(stamp["id"], None)
        elif known and variant == "Passed":
            known.passed_at = tick
        elif known and known.epoch == stamp["epoch"]:
            known.change(state, tick)


def checkpoints(directory: dict[str, Value]) -> Iterator[tuple[list[Value], list[Value]]]:
    """Each head's ledger entries and parcels."""
    for key, head in directory.items():
        if key.startswith("live/head/"):
            prefix = f"data/{key.removeprefix('live/head/')}/{head['serial']:016x}"
            ledger, entities = (
                b"".join(directory[piece] for piece in sorted(directory) if piece.startswith(f"{prefix}/{section}/"))
                for section in (0, 1)
            )
            require([len(ledger), len(entities)] == head["lengths"], "a section does not have its head's length")
            yield mesh.ledger(ledger), mesh.parcels(entities)


def recover(estates: Iterable[tuple[list[Value], list[Value]]], deaths: int) -> list[Copy]:
    """The entities that live again, if no living worker's ledger has a claim."""
    claims: list[tuple[Value, int, Value]] = []
    for ledger, entities in estates:
        claims += [(parcel["whole"]["state"]["stamp"], 3, parcel) for parcel in entities]
        for entry in ledger:
            if entry["variant"] == "Receipt":
                claims.append((entry["field"]["stamp"], 2, None))
            elif entry["variant"] == "Escrow":
                claims += [
                    (each["whole"]["state"]["stamp"], 1, each) for each in mesh.parcels(entry["field"]["parcels"])
                ]
    claims.sort(key=lambda claim: (claim[0]["id"], claim[0]["epoch"], claim[1]))
    strongest = {stamp["id"]: parcel for stamp, _, parcel in claims}
    survivors = [Copy.of(parcel["whole"], 0) for parcel in strongest.values() if parcel]
    for survivor in survivors:
        survivor.epoch = deaths << 40
    return survivors
