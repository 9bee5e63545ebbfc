"""Plays prediction's vectors as a capture's messages, in orders and with damage that no recording has."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from checker.decode.bits import InvalidError
from checker.decode.capture import Connection, Message
from checker.decode.playback import Playback
from checker.decode.registry import Registry
from checker.golden.definitions import read_definitions
from checker.golden.document import Node

VECTORS = Node.load(Path(__file__).parents[2] / "vectors/prediction.json")
STEPS = [step for step in VECTORS["session"] if not step["state"].is_null]
STATES = [("client", step["tick"].value, 13, step["state"].hex) for step in STEPS]
INPUTS = [("server", step["tick"].value, 11, step["input"]["hex"].hex) for step in STEPS if not step["input"].is_null]


def unusable_packets(packets):
    messages = [Message(0, to, 17, tick, id_, body) for to, tick, id_, body in packets]
    connection = Connection(1, 30, Registry(read_definitions(VECTORS)), b"", messages)
    playback = Playback(SimpleNamespace(message_types={}, duration_us=0, game_version=0), connection)
    playback.report()
    return playback.unusable_packets


def test_inputs_and_states_play_and_a_late_state_is_ignored():
    assert unusable_packets([*INPUTS, *STATES, STATES[1]]) == 0


def test_states_without_their_base_are_counted():
    assert unusable_packets(STATES[1:]) == len(STATES) - 1


@pytest.mark.parametrize(("packet", "name"), [(INPUTS[0], "InputPacket"), (STATES[0], "StatePacket")])
def test_a_damaged_packet_is_an_error(packet, name):
    with pytest.raises(InvalidError, match=f"{name} at 0 µs: a byte is left over"):
        unusable_packets([(*packet[:3], packet[3] + b"\0")])
