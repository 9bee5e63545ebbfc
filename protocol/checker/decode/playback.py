"""Follows one connection of a capture, and reports it in the form of capture.md's golden vectors."""

from collections import deque
from collections.abc import Iterable

from checker.decode import messages
from checker.decode.bits import InvalidError, UnusableError, Value, require, unwrap
from checker.decode.capture import Capture, Connection, Message
from checker.decode.inputs import Inputs
from checker.decode.replica import Entity, Replica
from checker.decode.states import State, StateReader

SECOND_US = 1_000_000


class Playback:
    def __init__(self, capture: Capture, connection: Connection) -> None:
        self.unusable_packets = 0
        """Those that build on what came before the capture began. Any other fault is an error."""
        self._capture, self._connection = capture, connection
        self._waiting = deque(connection.messages)
        self._replica = Replica(connection.registry)
        self._inputs = Inputs(connection.registry)
        self._states = StateReader(connection.registry, len(self._inputs.applied))
        self._state: State | None = None
        for id_, name in messages.NAMES.items():
            if id_ in capture.message_types:
                require(capture.message_types[id_].layout == messages.BODIES[name].layout, f"{name} has another layout")
        if connection.baseline:
            self._replica.load_baseline(connection.baseline)

    def report(self, times_us: Iterable[int] | None = None) -> dict[str, Value]:
        """Plays to the end. Unless told otherwise, it gives the entities at the end of each second."""
        duration_us = self._capture.duration_us
        if times_us is None:
            times_us = range(SECOND_US, duration_us + SECOND_US + 1, SECOND_US)
        states = [self._state_at(time_us) for time_us in times_us]
        self._state_at(duration_us)
        return {
            "client": self._connection.client,
            "duration_us": duration_us,
            "game_version": self._capture.game_version,
            "messages": [self._message_report(message) for message in self._connection.messages],
            "states": states,
            "tick_rate": self._connection.tick_rate,
        }

    def _message_report(self, message: Message) -> dict[str, Value]:
        message_type = self._capture.message_types.get(message.id)
        return vars(message) | {"body": message.body.hex(), "name": message_type.name if message_type else None}

    def _state_at(self, time_us: int) -> dict[str, Value]:
        while self._waiting and self._waiting[0].time_us <= time_us:
            message = self._waiting.popleft()
            try:
                self._deliver(message)
            except UnusableError:
                self.unusable_packets += 1
            except InvalidError as error:
                raise InvalidError(f"{messages.NAMES[message.id]} at {message.time_us} µs: {error}") from None
        tick = self._replica.newest_tick
        entities = [_entity_report(entity) for entity in self._replica.entities()]
        return {"time_us": time_us, "tick": None if tick is None else tick % 2**32, "entities": entities}

    def _deliver(self, message: Message) -> None:
        name = messages.NAMES.get(message.id)
        if name is None:
            return
        body = messages.BODIES[name].decode(message.body)
        match name, message.to:
            case "EntityStream", "client":
                self._replica.apply(body, message.tick)
            case "LargeRecord", "client":
                self._replica.apply(body["packet"], message.tick)
            case "InputPacket", "server":
                self._inputs.read(body, message.tick)
            case "StatePacket", "client":
                tick = unwrap(message.tick, 32, self._state.tick) if self._state else message.tick
                if self._state is None or tick > self._state.tick:
                    self._state = self._states.read(body, tick, self._state)


def _entity_report(entity: Entity) -> dict[str, Value]:
    segment = None
    if entity.segments:
        newest = entity.segments[-1]
        segment = {
            "start": newest.start % 2**32,
            "position": newest.position,
            "velocity": newest.velocity,
            "rotation": newest.rotation,
        }
    return {
        "id": str(entity.id),
        "prefab": entity.prefab.id,
        "placement": entity.placement,
        "segment": segment,
        "components": {
            str(id_): [code.hex() if isinstance(code, bytes) else str(code) for code in codes]
            for id_, codes in entity.components.items()
        },
    }
