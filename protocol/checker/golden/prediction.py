"""prediction.json."""

from functools import partial
from pathlib import Path

from checker.decode.bits import Value
from checker.decode.inputs import InputPacket, Inputs
from checker.decode.registry import Registry
from checker.decode.states import Predicted, State, StateReader
from checker.golden.definitions import read_component, read_definitions
from checker.golden.document import Node


def check_prediction(vectors: Node, _protocol: Path) -> None:
    registry = Registry(read_definitions(vectors))
    for entry in vectors["layouts"]:
        entry["layout"].expect(read_component(entry).layout)

    inputs = Inputs(registry)
    reader = StateReader(registry, len(inputs.applied))
    states: list[State] = []
    for tick, step in enumerate(vectors["session"], vectors["session"]["0"]["tick"].value):
        step.prose("why")
        step["tick"].expect(tick)
        packet = _check_input(step["input"], inputs, tick)
        step["applied"].expect(inputs.apply(tick))
        if step["state"].value is not None:
            state = step["state"].decoded(partial(reader.read, tick=tick, newest=states[-1] if states else None))
            inputs.set_control(state.shape.control)
            lead = (packet.tick, packet.tick - tick) if packet and packet.is_timed else None
            step.check(state.lead == lead, f"the lead is {state.lead}, not {lead}")
            step.check(state.applied == list(inputs.applied.values()), "the state miscounts the presses applied")
            states.append(state)
        shape = states[-1].shape
        step.expect({"controlled": shape.controlled, "entities": [_shown(each, registry) for each in shape.entities]})

    first = states[0]
    vectors["invalid_inputs"].all_refused_by(partial(inputs.read, message_tick=states[-1].tick))
    vectors["invalid_states"].all_refused_by(partial(reader.read, tick=first.tick + 1, newest=first))


def _check_input(recorded: Node, inputs: Inputs, tick: int) -> InputPacket | None:
    if recorded.is_null:
        recorded.expect(None)
        return None
    packet: InputPacket = recorded["hex"].decoded(partial(inputs.read, message_tick=tick))
    recorded.expect(
        {
            "tick": packet.tick,
            "control": packet.control,
            "timed": packet.is_timed,
            "confirmed": packet.confirmed,
            "frames": [inputs.meanings(frame) for frame in packet.frames],
        }
    )
    inputs.receive(packet)
    return packet


def _shown(entity: Predicted, registry: Registry) -> dict[str, Value]:
    shown = {"id": entity.id, "server_id": entity.server_id, "prefab": entity.prefab.id}
    return shown | {"components": registry.meanings(entity.rows)} | ({} if entity.key is None else {"key": entity.key})
