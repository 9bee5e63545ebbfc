"""The capture command, on whole, cut and damaged files."""

import json
import random
import zlib
from pathlib import Path

import pytest

from checker.__main__ import main

VECTORS = Path(__file__).parents[2] / "vectors"
CAPTURE = (VECTORS / "capture.ncap").read_bytes()
RECORDED = json.loads((VECTORS / "capture.json").read_bytes())
ROLLING = RECORDED.pop("rolling")
END = b"\x09\x00"


def bodies(capture):
    at, found = 12, []
    while at < len(capture):
        length = int.from_bytes(capture[at : at + 4], "little")
        found.append(capture[at + 8 : at + 8 + length])
        at += length + 12
    return found


def file_of(frames):
    """With right checksums, so that damage gets past them."""
    parts = (part for body in frames for part in (len(body).to_bytes(4, "little"), body))
    return CAPTURE[:12] + b"".join(part + zlib.crc32(part).to_bytes(4, "little") for part in parts)


def replaced(old, new):
    return file_of(body.replace(old, new) for body in bodies(CAPTURE))


@pytest.fixture
def play(tmp_path, capsys):
    def run(capture, *options):
        file = tmp_path / "game.ncap"
        file.write_bytes(capture)
        return main(["capture", str(file), *options]), *capsys.readouterr()

    return run


def test_its_json_is_that_of_the_vectors(play):
    assert json.loads(play(CAPTURE, "--json")[1]) == RECORDED
    assert json.loads(play((VECTORS / "capture-rolling.ncap").read_bytes(), "--json")[1]) == ROLLING


def test_it_sums_up_a_client_that_is_there(play):
    status, summary, _ = play(CAPTURE, "--client", str(RECORDED["client"]))
    assert status == 0
    assert f"{len(RECORDED['states'][-1]['entities'])} entities at the end" in summary
    assert play(CAPTURE, "--client", "99") == (1, "", "error: the capture has no such connection\n")


def test_it_compares_with_a_file(play, tmp_path):
    expected = tmp_path / "expected.json"
    expected.write_text(json.dumps(RECORDED))
    assert play(CAPTURE, "--expect", str(expected))[0] == 0
    expected.write_text(json.dumps(RECORDED | {"states": [RECORDED["states"][0] | {"time_us": 2_000_000}]}))
    status, _, complaint = play(CAPTURE, "--expect", str(expected))
    assert status == 1
    assert "expected.json/states/0" in complaint


def test_a_cut_file_plays_to_its_last_whole_frame(play):
    status, report, warning = play(CAPTURE[: len(CAPTURE) // 2], "--json")
    messages = json.loads(report)["messages"]
    assert (status, warning) == (0, "warning: the file was cut short\n")
    assert 0 < len(messages) < len(RECORDED["messages"])
    assert messages == RECORDED["messages"][: len(messages)]


def test_an_entry_from_64_up_is_skipped(play):
    assert json.loads(play(file_of(b"\x40\x01\xff" + body for body in bodies(CAPTURE)), "--json")[1]) == RECORDED


FIRST_PACKET = bytes.fromhex(RECORDED["messages"][0]["body"])
DAMAGED = {
    "not a capture": b"",
    "version is unknown": CAPTURE[:8] + b"\2" + CAPTURE[9:],
    "no whole frame": CAPTURE[:40],
    "checksum is wrong": CAPTURE[:100] + bytes([CAPTURE[100] ^ 1]) + CAPTURE[101:],
    "after its end": CAPTURE + b"\0",
    "header is not first": file_of(bodies(CAPTURE)[1:]),
    "entry 10 is unknown": file_of([bodies(CAPTURE)[0], b"\x0a\x00", END]),
    "does not have its layout": replaced(b"is_player", b"is_prayer"),
    "EntityStream at": replaced(FIRST_PACKET, bytes(len(FIRST_PACKET))),
}


@pytest.mark.parametrize("complaint", DAMAGED)
def test_a_damaged_file_is_refused(play, complaint):
    status, report, error = play(DAMAGED[complaint], "--json")
    assert (status, report) == (1, "")
    assert complaint in error


def test_random_damage_gives_a_report_or_an_error_and_never_a_crash(play):
    chance, statuses = random.Random(1), set()
    for _ in range(60):
        frames = [bytearray(body) for body in bodies((VECTORS / "capture-rolling.ncap").read_bytes())]
        frame = chance.choice(frames)
        frame[chance.randrange(len(frame))] ^= 1 << chance.randrange(8)
        statuses.add(play(file_of(frames))[0])
    assert statuses == {0, 1}
