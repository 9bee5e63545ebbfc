"""A client's entities, by "Applying packets" in replication.md. Nothing is displayed, so all takes effect at once."""

from dataclasses import dataclass, field

from checker.decode.bits import Bits, UnusableError, require, unwrap
from checker.decode.registry import Code, Motion, Prefab, Registry, read_id
from checker.decode.stream import (
    HANDLE_BITS,
    Changes,
    Despawn,
    Header,
    Move,
    RecordReader,
    Segment,
    Spawn,
    Status,
    Update,
)

SEGMENTS_KEPT = 16


@dataclass
class Entity:
    id: int
    prefab: Prefab
    placement: int | None
    since: int
    segments: list[Segment] = field(default_factory=list)
    components: dict[int, list[Code]] = field(default_factory=dict)
    changed: int | None = None
    is_despawned: bool = False
    """It is kept even so, since late records may still be for it."""

    def move(self, move: Move, status: Status) -> None:
        require(move.motion is self.prefab.motion, "a segment does not suit its prefab's motion")
        segment = move.segment
        if any(known.start == segment.start for known in self.segments):
            return
        if not isinstance(segment, Segment):
            bases = [known for known in self.segments if known.start < segment.start - segment.back]
            if not bases:
                if self.segments and self.segments[-1].start >= segment.start:
                    return
                raise UnusableError("a segment's base is unknown")
            segment = segment.on(bases[-1], status, move.motion)
        self.segments = sorted([*self.segments, segment], key=lambda known: known.start)[-SEGMENTS_KEPT:]

    def change(self, changes: Changes, registry: Registry) -> None:
        if self.changed is not None and changes.changed < self.changed:
            return
        self.changed = changes.changed
        if changes.is_whole:
            self.components = {id_: registry.components[id_].blank() for id_ in changes.fields}
        for component_id in changes.fields.keys() & self.components.keys():
            for position, code in changes.fields[component_id].items():
                self.components[component_id][position] = code


@dataclass
class _Handle:
    decided: int
    entity: Entity | None = None


class Replica:
    def __init__(self, registry: Registry, status: Status | None = None) -> None:
        self.registry = registry
        self.newest_tick: int | None = None
        self._status = status
        self._handles: dict[int, _Handle] = {}
        self._holders: dict[int, _Handle] = {}

    @property
    def status(self) -> Status:
        if self._status is None:
            raise UnusableError("a packet comes before any status")
        return self._status

    def entities(self) -> list[Entity]:
        held = (handle.entity for handle in self._handles.values())
        return sorted((entity for entity in held if entity and not entity.is_despawned), key=lambda entity: entity.id)

    def apply(self, packet: bytes, wrapped_tick: int) -> None:
        newest = wrapped_tick if self.newest_tick is None else self.newest_tick
        tick = unwrap(wrapped_tick, 32, newest)
        self.newest_tick = max(tick, newest)
        reader = self._begin(Bits(packet), tick)
        if tick < self.status.entered:
            return
        for number, record in reader:
            if isinstance(record, Update):
                self._place(self._handles.get(number), record, tick)
                continue
            handle = self._handles.setdefault(number, _Handle(tick - 1))
            if isinstance(record, Despawn):
                if handle.entity and tick > handle.decided:
                    handle.entity.is_despawned = True
            else:
                self._spawn(handle, record, tick)
            handle.decided = max(handle.decided, tick)

    def _begin(self, bits: Bits, tick: int) -> RecordReader:
        header = Header.read(bits, tick)
        if header.status and (self._status is None or header.status.entered > self._status.entered):
            self._handles, self._holders = {}, {}
            self._status = header.status
        return RecordReader(bits, tick, header, self.status, self.registry)

    def _spawn(self, handle: _Handle, spawn: Spawn, tick: int) -> None:
        is_news = tick > handle.decided
        if handle.entity is None or handle.entity.id != spawn.id:
            if not is_news or not self._take_over(spawn.id, handle, tick):
                return
            handle.entity = Entity(spawn.id, spawn.prefab, spawn.placement, since=tick)
        handle.entity.since = min(handle.entity.since, tick)
        if is_news:
            handle.entity.is_despawned = False
        self._place(handle, spawn.update, tick)

    def _take_over(self, entity_id: int, handle: _Handle, tick: int) -> bool:
        """With many origins, an id may come back under another handle."""
        holder = self._holders.get(entity_id)
        if holder and holder.entity and holder.entity.id == entity_id:
            if tick <= holder.entity.since:
                return False
            holder.entity = None
        self._holders[entity_id] = handle
        return True

    def _place(self, handle: _Handle | None, update: Update, tick: int) -> None:
        if handle and handle.entity and tick >= handle.entity.since:
            if update.move:
                handle.entity.move(update.move, self.status)
            if update.changes:
                handle.entity.change(update.changes, self.registry)
        elif handle is None or tick >= handle.decided:
            raise UnusableError("a record is for an entity that was never spawned")

    def load_baseline(self, baseline: bytes) -> None:
        """Starts from what a client knew when a rolling capture begins. See capture.md."""
        bits = Bits(baseline)
        tick = self.newest_tick = bits.uint(32)
        reader, number = self._begin(bits, tick), -1
        for _ in range(bits.eg(0)):
            number += 1 + bits.eg(0)
            require(number >> HANDLE_BITS == 0, "a handle is over 20 bits")
            handle = self._handles[number] = _Handle(tick - bits.age())
            if bits.flag():
                handle.entity = _baseline_entity(reader)
                self._holders[handle.entity.id] = handle
        bits.align()


def _baseline_entity(reader: RecordReader) -> Entity:
    bits = reader.bits
    since = reader.tick - bits.age()
    entity = Entity(read_id(bits), *reader.prefab_and_placement(), since)
    count = bits.eg(2)
    require(
        count == 0 if entity.prefab.motion is Motion.NONE else 1 <= count <= SEGMENTS_KEPT, "a wrong count of segments"
    )
    for _ in range(count):
        start, teleport = reader.tick - bits.age(), bits.eg(0)
        position, velocity = ([bits.seg(8) for _ in range(3)] for _ in range(2))
        entity.segments.append(
            Segment(start, position, velocity, bits.eg(8), start - teleport + 1 if teleport else None)
        )
    changes = reader.changes()
    require(changes.is_whole, "a baseline's components are not whole")
    entity.change(changes, reader.registry)
    return entity
