"""capture.json, and the two captures that it describes."""

from pathlib import Path

from checker.decode.capture import Capture
from checker.decode.playback import Playback
from checker.golden.document import Node

CAPTURES = ("capture.ncap", "capture-rolling.ncap")


def check_capture(vectors: Node, protocol: Path) -> None:
    for recorded, name in zip((vectors, vectors["rolling"]), CAPTURES, strict=True):
        with recorded.valid():
            capture = Capture((protocol / "vectors" / name).read_bytes())
            recorded.check(not capture.is_cut_short, f"{name} is cut short")
            recorded.check(len(capture.connections) == 1, f"{name} has {len(capture.connections)} connections")
            playback = Playback(capture, *capture.connections.values())
            check_playback(recorded, playback)
        recorded.check(playback.unusable_packets == 0, f"{name} has unusable packets")


def check_playback(recorded: Node, playback: Playback) -> None:
    recorded.expect(playback.report(state["time_us"].value for state in recorded["states"]))
