"""Follows one connection of a capture, and reports it in the form of capture.md's golden vectors."""

from collections import deque
from collections.abc import Iterable

from checker.decode import messages
from checker.decode.bits import InvalidError, UnusableError, Value, require, unwrap
from checker.decode.capture import Capture, Connection, Message
from checker.decode.inputs import InputPacket, Inputs
from checker.decode.replica import Entity, Replica
from checker.decode.states import State, StateReader

SECOND_US = 1_000_000


class Playback:
    def __init__(self, capture: Capture, connection: Connection) -> None:
        self.unusable_packets = 0
        """Those that build on what came before the capture began. Any other fault is an error."""
        self._capture, self.connection = capture, connection
        self._waiting = deque(connection.messages)
        self.replica = Replica(connection.registry)
        self._inputs = Inputs(connection.registry)
        self._states = StateReader(connection.registry, len(self._inputs.applied))
        self.inputs: list[InputPacket] = []
        self.states: list[State] = []
        for id_, name in messages.NAMES.items():
            if id_ in capture.message_types:
                require(capture.message_types[id_].layout == messages.BODIES[name].layout, f"{name} has another layout")
        if connection.baseline:
            self.replica.load_baseline(connection.baseline)

    def report(self, times_us: Iterable[int] | None = None) -> dict[str, Value]:
        """Plays to the end. Unless told otherwise, it gives the entities at the end of each second."""
        duration_us = self._capture.duration_us
        if times_us is None:
            times_us = range(SECOND_US, duration_us + SECOND_US + 1, SECOND_US)
        states = [self._state_at(time_us) for time_us in times_us]
        self.play_until(duration_us)
        return {
            "client": self.connection.client,
            "duration_us": duration_us,
            "game_version": self._capture.game_version,
            "messages": [self._message_report(message) for message in self.connection.messages],
            "states": states,
            "tick_rate": self.connection.tick_rate,
        }

    def _message_report(self, message: Message) -> dict[str, Value]:
        message_type = self._capture.message_types.get(message.id)
        return vars(message) | {"body": message.body.hex(), "name": message_type.name if message_type else None}

    def play_until(self, time_us: int) -> None:
        while self._waiting and self._waiting[0].time_us <= time_us:
            message = self._waiting.popleft()
            try:
                self._deliver(message)
            except UnusableError:
                self.unusable_packets += 1
            except InvalidError as error:
                raise InvalidError(f"{messages.NAMES[message.id]} at {message.time_us} µs: {error}") from None

    def _state_at(self, time_us: int) -> dict[str, Value]:
        self.play_until(time_us)
        tick = self.replica.newest_tick
        entities = [_entity_report(entity) for entity in self.replica.entities()]
        return {"time_us": time_us, "tick": None if tick is None else tick % 2**32, "entities": entities}

    def _deliver(self, message: Message) -> None:
        name = messages.NAMES.get(message.id)
        if name is None:
            return
        body = messages.BODIES[name].decode(message.body)
        match name, message.to:
            case "EntityStream", "client":
                self.replica.apply(body, message.tick)
            case "LargeRecord", "client":
                self.replica.apply(body["packet"], message.tick)
            case "InputPacket", "server":
                self.inputs.append(self._inputs.read(body, message.tick))
            case "StatePacket", "client":
                newest = self.states[-1] if self.states else None
                tick = unwrap(message.tick, 32, newest.tick) if newest else message.tick
                if newest is None or tick > newest.tick:
                    self.states.append(self._states.read(body, tick, newest))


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
