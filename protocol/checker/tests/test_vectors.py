"""The checker fails when the vectors or the pages are wrong, or hold something that it does not know."""

import json

import pytest

from checker import golden
from checker.__main__ import main
from checker.golden.document import MismatchError


def edit(protocol, path, change):
    name, *steps, last = path.split("/")
    file = protocol / "vectors" / name
    holder = whole = json.loads(file.read_bytes())
    for step in steps:
        holder = holder[int(step) if isinstance(holder, list) else step]
    key = int(last) if isinstance(holder, list) else last
    holder[key] = change(holder[key] if isinstance(holder, list) else holder.get(key))
    file.write_text(json.dumps(whole))
    return name


def plus_one(number):
    return str(int(number) + 1) if isinstance(number, str) else number + 1


def flip(byte):
    def change(text):
        data = bytearray.fromhex(text)
        data[byte] ^= 1
        return data.hex()

    return change


@pytest.mark.parametrize(
    ("path", "change", "complaint"),
    [
        ("wire.json/u64/valid/0/value", plus_one, "decoded 72623859790382856"),
        ("wire.json/bool/valid/1/value", lambda _: 1, "decoded True"),
        ("wire.json/half3/valid/1/input/0", plus_one, "half3/valid/1/hex"),
        ("wire.json/bool/invalid/1/hex", lambda _: "01", "but it decodes"),
        ("payloads.json/CullPoint/layout", flip(0), "CullPoint/layout"),
        ("connection.json/plain/datagrams/4/hex", flip(-1), "session id is wrong"),
        ("connection.json/encrypted/datagrams/3/hex", flip(-1), "tag is wrong"),
        ("connection.json/encrypted/datagrams/9/frames", lambda frames: frames[:-1], "items"),
        ("connection.json/encrypted/server_to_client_key", flip(0), "server_to_client_key"),
        ("connection.json/ticket/hex", flip(1), "tag is wrong"),
        ("resume.json/plain/resume", flip(84), "proof is wrong"),
        ("resume.json/encrypted/accept", flip(20), "proof is wrong"),
        ("deployment.json/status/fields/clients", plus_one, "clients"),
        ("replication.json/stream/3/entities/0/position/1", plus_one, "position/1"),
        ("replication.json/components/1/fields/0/max", plus_one, "layout"),
        ("replication.json/invalid/0/hex", lambda _: "8301", "but it decodes"),
        ("replication.json/messages/0/hex", flip(0), "messages/0"),
        ("prediction.json/session/1/input/frames/1/2/1", plus_one, "decoded 95"),
        ("prediction.json/session/2/applied/2/4", lambda pressed: not pressed, "applied"),
        ("prediction.json/session/2/entities/1/id", plus_one, "entities/1/id"),
        ("characters.json/effects/0/points/0/0", plus_one, "points"),
        ("city.json/stream/shown/player/position/0", plus_one, "player/position"),
        ("mesh.json/ticks/2/entities/2/paint", plus_one, "paint"),
        ("mesh.json/recovered/1/position/0", plus_one, "recovered"),
        ("mesh-player.json/giver/ticks/1/said/0/letter/body", flip(0), "said/0/letter/body"),
        ("mesh-player.json/giver/ticks/10/entities/0/steering/applied/0", plus_one, "applied/0"),
        ("mesh-player.json/giver/spawn/key", plus_one, "another local id"),
        ("mesh-player.json/taker/notes/5/regions/0", plus_one, "regions/0"),
        ("mesh-player.json/taker/receipts/0/epoch", plus_one, "receipts/0/epoch"),
        ("mesh-player.json/heir/entities/0/steering/revival", plus_one, "revival"),
        ("layouts.json/struct(a: string(4096))", flip(0), "4096"),
        ("replication.json/yaws/2/into/1", plus_one, "into/1"),
        ("capture.json/states/5/entities/4/segment/velocity/0", plus_one, "velocity"),
        ("capture.json/rolling/messages/7/tick", plus_one, "rolling/messages/7/tick"),
        ("streams.json/tcp/invalid/0/datagrams", lambda _: [], "items"),
        ("laminar.json/netcore/hello", flip(5), "not netcore's"),
        ("naia.json/valid frames/refuse", lambda frame: frame + "00", "wrong length"),
        ("webrtc.json/invalid_requests/1/status", plus_one, "decoded 405"),
    ],
)
def test_a_wrong_value_is_named(protocol, path, change, complaint):
    with pytest.raises(MismatchError, match=complaint):
        golden.check_file(protocol, edit(protocol, path, change))


@pytest.mark.parametrize(
    "path",
    [
        *(f"{name}/novel" for name in golden.CHECKS),
        "connection.json/plain/datagrams/4/frames/0/novel",
        "capture.json/rolling/states/0/entities/0/components/99",
    ],
)
def test_an_unknown_section_or_key_fails(protocol, path):
    with pytest.raises(MismatchError, match=f"{path}: .*(does not know|not a known format)"):
        golden.check_file(protocol, edit(protocol, path, lambda _: []))


def test_an_unknown_file_fails(protocol, capsys):
    (protocol / "vectors/novel.bin").touch()
    assert main(["vectors", "--protocol", str(protocol)]) == 1
    assert capsys.readouterr().err == "error: novel.bin: the checker does not know this file\n"


def test_a_missing_file_fails(protocol, capsys):
    (protocol / "vectors/naia.json").unlink()
    assert main(["vectors", "--protocol", str(protocol)]) == 1
    assert "naia.json" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("topic", "right", "wrong"), [("payloads", "`skin: u16`", "`skin: i16`"), ("characters", "1/15", "1/16")]
)
def test_a_wrong_table_in_a_page_fails(protocol, topic, right, wrong):
    page = protocol / f"{topic}.md"
    page.write_bytes(page.read_bytes().replace(right.encode(), wrong.encode()))
    with pytest.raises(MismatchError, match="layout"):
        golden.check_file(protocol, f"{topic}.json")
