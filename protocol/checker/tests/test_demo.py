"""Records the demo afresh, with its bots, and compares what the checker makes of that with the library's profiler.

It runs the programs that `cargo test --workspace` has built. The machine may be busy, so nothing depends on speed.
"""

import json
import os
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from checker.decode.capture import Capture
from checker.decode.playback import SECOND_US, Playback
from checker.golden.characters import character_components

PROTOCOL = Path(__file__).parents[2]
PROGRAMS = PROTOCOL.parent / os.environ.get("CARGO_TARGET_DIR", "target") / "debug"
BOTS = 2
CONNECTIONS = [("client", 0), *(("server", number) for number in range(BOTS + 1))]
TIMEOUT_S = 120


def command(program, *arguments):
    assert (PROGRAMS / program).exists(), f"{program} is not built: run `cargo test --workspace --no-run`"
    return [PROGRAMS / program, *map(str, arguments)]


def run(*arguments):
    return json.loads(subprocess.run(command(*arguments), stdout=subprocess.PIPE, check=True, timeout=TIMEOUT_S).stdout)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """With `server.ncap`, of the bots and one viewer, and that viewer's own `client.ncap`."""
    folder = tmp_path_factory.mktemp("demo")
    options = f"server --listen 127.0.0.1:0 --wait-for 1 --entities 300 --seconds 4 --bots {BOTS} --capture".split()
    with subprocess.Popen(command("city", *options, folder / "server.ncap"), stdout=subprocess.PIPE) as server:
        try:
            address = server.stdout.readline().split()[1].decode()
            run("city", "client", "--connect", address, "--json", "--capture", folder / "client.ncap")
            assert server.wait(TIMEOUT_S) == 0
        finally:
            server.kill()
    return folder


def opened(folder, side, number):
    """The capture, one of its connections, and the profiler for that one."""
    file = folder / f"{side}.ncap"
    capture = Capture(file.read_bytes())
    assert not capture.is_cut_short

    def profile(*options):
        return run("netcore-profile", file, "--connection", number, *options)

    return capture, list(capture.connections.values())[number], profile


def as_the_profiler_has_it(entity, capture, registry):
    fields = {}
    for id_, codes in entity.components.items():
        component = registry.components[id_]
        for field, value in zip(component.fields, component.meanings(codes), strict=True):
            is_id = field.kind.name == "entity" and value is not None
            exact = str(value) if is_id else value
            fields[f"{capture.component_names[id_]}.{field.name}"] = (
                pytest.approx(value, abs=1e-6) if isinstance(value, float | list) else exact
            )
    segment = entity.segments[-1] if entity.segments else None
    return {
        "id": str(entity.id),
        "entity_type": entity.prefab.name,
        "placement": entity.placement,
        "segment": segment
        and {
            "start_tick": segment.start,
            "position_steps": segment.position,
            "velocity_units": segment.velocity,
            "rotation_code": segment.rotation,
        },
        "fields": fields,
    }


@pytest.mark.parametrize(("side", "number"), CONNECTIONS)
def test_both_have_the_same_messages_and_entities(folder, side, number):
    capture, connection, profile = opened(folder, side, number)
    report = profile("--json")
    counts = Counter((capture.message_types[message.id].name, message.to) for message in connection.messages)
    assert counts == {(each["name"], each["to"]): each["count"] for each in report["messages"]}

    playback, most = Playback(capture, connection), 0
    for seconds in range(1, capture.duration_us // SECOND_US + 2):
        playback.play_until(seconds * SECOND_US)
        entities = [as_the_profiler_has_it(each, capture, connection.registry) for each in playback.replica.entities()]
        assert profile("--entities-at-s", seconds) == entities
        most = max(most, len(entities))
    assert most > 20
    assert playback.unusable_packets == report["unusable_packets"] == 0


@pytest.fixture(scope="module")
def bots(folder):
    """Each one's connection, played to the end."""
    capture = Capture((folder / "server.ncap").read_bytes())
    playbacks = [Playback(capture, connection) for connection in capture.connections.values()]
    for playback in playbacks:
        playback.play_until(capture.duration_us)
    predicting = [playback for playback in playbacks if playback.states]
    assert len(predicting) == BOTS
    return predicting


def test_a_frame_of_input_is_the_same_in_every_packet_that_repeats_it(bots):
    """It is coded against blanks where it comes first, and against the frame before it elsewhere."""
    repeats, different = 0, set()
    for bot in bots:
        frames = {}
        for packet in bot.inputs:
            for tick, frame in enumerate(packet.frames, packet.tick + 1 - len(packet.frames)):
                repeats += (packet.control, tick) in frames
                assert frames.setdefault((packet.control, tick), frame) == frame
                different.add(str(frame))
    assert repeats > 10
    assert len(different) > 2


def test_inputs_and_states_name_each_other(bots):
    for bot in bots:
        assert {packet.confirmed for packet in bot.inputs} <= {state.tick for state in bot.states}
        leads = {state.lead[0] for state in bot.states if state.lead}
        assert leads
        assert leads <= {packet.tick for packet in bot.inputs if packet.is_timed}


def test_a_predicted_player_is_where_the_profiler_has_it(folder, bots):
    """The profiler reads no state, but a segment of the stream starts where the state of that tick has the player."""
    character, compared = character_components(PROTOCOL)["Character"], set()
    for bot in bots:
        capture = Capture((folder / "server.ncap").read_bytes())
        number = [each.client for each in capture.connections.values()].index(bot.connection.client)
        positions = {
            (str(entity.id), state.tick): character.meanings(entity.rows[character.id])[:3]
            for state in bot.states
            for entity in state.shape.entities
            if character.id in entity.rows
        }
        for halves in range(1, 2 * capture.duration_us // SECOND_US):
            for entity in run(
                "netcore-profile", folder / "server.ncap", "--connection", number, "--entities-at-s", halves / 2
            ):
                key = entity["id"], entity["segment"] and entity["segment"]["start_tick"]
                if key in positions:
                    position = bot.replica.status.metres(entity["segment"]["position_steps"])
                    assert position == pytest.approx(positions[key], abs=3 * bot.replica.status.step_m)
                    compared.add(key)
    assert len(compared) >= BOTS
