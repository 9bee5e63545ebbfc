"""The state packets of prediction.md."""

from dataclasses import dataclass, replace
from itertools import pairwise

from checker.decode.bits import Bits, InvalidError, UnusableError, require, unwrap
from checker.decode.registry import Code, Prefab, Registry, Strategy, read_id
from checker.decode.stream import HANDLE_BITS, LOCAL_GENERATION, entity_id

MOST_ENTITIES = 256


@dataclass(frozen=True)
class Predicted:
    id: int
    server_id: int
    is_owned: bool
    prefab: Prefab
    key: int | None
    rows: dict[int, list[Code]]


@dataclass(frozen=True)
class Shape:
    control: int
    controlled: int | None
    entities: list[Predicted]


@dataclass(frozen=True)
class State:
    tick: int
    lead: tuple[int, float] | None
    """An input packet's tick, and by how many ticks it was early."""
    shape: Shape
    applied: list[int]


@dataclass(frozen=True)
class StateReader:
    registry: Registry
    presses: int

    def read(self, body: bytes, tick: int, newest: State | None) -> State:
        """Lays a state over the client's newest, which it leaves as it is."""
        bits = Bits(body)
        if bits.flag():
            base = tick - bits.eg(3, 31)
            if newest is None or base > newest.tick:
                raise UnusableError("the base is later than the newest state")
        else:
            newest = None
        lead = (unwrap(bits.uint(16), 16, tick), bits.seg(6) / 16) if bits.flag() else None
        shape = self._shape(bits, newest) if bits.flag() else _kept(newest, "the shape").shape
        applied = list(bits.take(self.presses)) if bits.flag() else _kept(newest, "the counts").applied
        entities = [
            replace(entity, rows={id_: self._row(bits, id_, codes) for id_, codes in entity.rows.items()})
            for entity in shape.entities
        ]
        bits.finish()
        return State(tick, lead, replace(shape, entities=entities), applied)

    def _shape(self, bits: Bits, newest: State | None) -> Shape:
        control, controlled, count = bits.uint(8), read_id(bits) if bits.flag() else None, bits.eg(0)
        require(count <= MOST_ENTITIES, f"over {MOST_ENTITIES} entities")
        known = {entity.id: entity.rows for entity in newest.shape.entities} if newest else {}
        entities = [self._entity(bits, known) for _ in range(count)]
        require(all(a.id < b.id for a, b in pairwise(entities)), "entities are out of order")
        return Shape(control, controlled, entities)

    def _entity(self, bits: Bits, known: dict[int, dict[int, list[Code]]]) -> Predicted:
        server_id = read_id(bits)
        require(server_id >> HANDLE_BITS & LOCAL_GENERATION != LOCAL_GENERATION, "the server's id is a local one")
        is_owned, prefab, id_, key = bits.flag(), self.registry.prefab(bits.eg(2)), server_id, None
        if bits.flag():
            handle, key = bits.eg(8, HANDLE_BITS), bits.eg(4, 16)
            id_ = entity_id(key, LOCAL_GENERATION, handle)
        rows: dict[int, list[Code]] = {}
        for _ in range(bits.eg(0, 16)):
            component = self.registry.components.get(bits.eg(2, 16))
            if component is None or component.strategy is not Strategy.PREDICTED:
                raise InvalidError("a component is not a predicted one")
            require(component.id > max(rows, default=-1), "components are out of order")
            is_new = bits.flag()
            require(is_new or component.id in known.get(id_, {}), "a row is neither new nor known")
            rows[component.id] = component.blank() if is_new else known[id_][component.id]
        return Predicted(id_, server_id, is_owned, prefab, key, rows)

    def _row(self, bits: Bits, component_id: int, before: list[Code]) -> list[Code]:
        component = self.registry.components[component_id]
        sent = component.read_masked(bits, bits.uint(len(before))) if bits.flag() else {}
        return [sent.get(position, old) for position, old in enumerate(before)]


def _kept(newest: State | None, what: str) -> State:
    if newest is None:
        raise InvalidError(f"a state without a base leaves out {what}")
    return newest
