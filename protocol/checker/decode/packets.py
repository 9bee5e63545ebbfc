"""The frames, records, control messages and reasons of connection.md."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from checker.decode.bits import Bits, InvalidError, Value, require, utf8
from checker.decode.layout import layout_hash

WIRE_VERSION = 1
JOINING_CHANNEL = 0x7F
CHUNK_BYTES = 288


@dataclass(frozen=True)
class Reason:
    code: int
    number: int
    text: str

    @classmethod
    def decode(cls, data: bytes) -> "Reason":
        bits = Bits(data)
        code, number, text = bits.uint(8), bits.varint(32), bits.rest()
        require(len(text) <= 256, "a reason's text is too long")
        return cls(code, number, utf8(text))


def read_frames(body: bytes) -> Iterator[dict[str, Value]]:
    bits = Bits(body)
    while bits.left:
        first = bits.uint(8)
        yield _channel_frame(bits, first) if first < 0x80 else _other_frame(bits, first)


def _channel_frame(bits: Bits, channel: int) -> dict[str, Value]:
    require(channel % 32 != 31 or channel == JOINING_CHANNEL, "lane 31 is only for joining")
    if channel < 0x40:
        return {"frame": "records", "channel": channel, "records": read_records(bits.run(), channel)}
    sequence, is_part = divmod(bits.varint(), 2)
    frame = {"frame": "chunk", "channel": channel, "sequence": sequence}
    if not is_part:
        return frame | {"records": read_records(bits.run(CHUNK_BYTES), channel)}
    index, count, content = bits.varint(32), bits.varint(32), bits.run(CHUNK_BYTES)
    require(count >= 2 and index < count and index <= sequence, "a chunk's place in its message is impossible")
    require(len(content) >= (1 if index == count - 1 else CHUNK_BYTES), "a chunk is too short")
    return frame | {"index": index, "count": count, "bytes": content}


def _other_frame(bits: Bits, first: int) -> dict[str, Value]:
    match first:
        case 0x80:
            ack = {"largest": bits.varint(), "delay": bits.varint(32), "unread": bits.varint(32)}
            return {"frame": "ack", **ack, "streak": bits.count(min(ack["largest"], 1024)), "older": bits.run(128)}
        case 0x81:
            return {"frame": "ping"}
        case 0x82:
            return {"frame": "loading"}
        case 0x83:
            return {"frame": "tick", "tick": bits.varint(32)}
        case 0x84:
            return {"frame": "clock", "time": bits.varint()}
        case 0x85:
            return {"frame": "close", "chunks": bits.varint(), "reason": bits.run()}
        case 0x86:
            return {"frame": "padding", "bytes": len(bits.rest())}
    raise InvalidError(f"frame {first:#x} is unknown")


def read_records(content: bytes, channel: int) -> list[dict[str, Value]]:
    require(content, "a frame has no record")
    bits, records = Bits(content), []
    while bits.left:
        id_, body = bits.varint(16), bits.run()
        records.append(_control(id_, Bits(body)) if channel == JOINING_CHANNEL else {"id": id_, "body": body})
    return records


def _control(id_: int, bits: Bits) -> dict[str, Value]:
    match id_:
        case 0:
            game = {"version": bits.varint(32), "features": bits.varint(), "fingerprint": bits.take(8)}
            return {"control": "join", **game, "ticket": bits.run(16_384), "join_data": bits.run(16_384)}
        case 1:
            entries = [_catalog_entry(bits) for _ in range(bits.count(4096))]
            require(all(a["key"] < b["key"] for a, b in pairwise(entries)), "the catalog is out of order")
            return {"control": "catalog", "entries": entries}
        case 2:
            terms = {"client": bits.varint(), "features": bits.varint(), "tick_rate": bits.count(1000)}
            require(terms["tick_rate"], "the tick rate is 0")
            time = {"first_tick": bits.varint(32), "clock": bits.varint()}
            resumption = {"secret": bits.take(32), "grace_ms": bits.varint()} if bits.left else {}
            return {"control": "welcome", **terms, **time, **resumption}
        case 3:
            return {"control": "ready"}
        case 4:
            address, ticket, key = bits.text(1024), bits.run(16_384), bits.run()
            require(len(key) in (0, 32), "a redirect's key has the wrong length")
            return {"control": "redirect", "address": address, "ticket": ticket, "key": key}
    return {"control": "unknown"}


def _catalog_entry(bits: Bits) -> dict[str, Value]:
    return {"key": bits.varint(32), "layout": bits.take(8), "flags": bits.uint(8), "name": bits.text(40)}


def fingerprint(entries: list[dict[str, Value]]) -> bytes:
    rows = ((entry["key"], int.from_bytes(entry["layout"], "little"), entry["flags"]) for entry in entries)
    return layout_hash("catalog", *(item for row in rows for item in row)).to_bytes(8, "little")
