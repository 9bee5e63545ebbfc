"""Follows both directions of one connection of connection.md, from its hello on, with no datagram lost."""

from collections import defaultdict
from dataclasses import dataclass, field

from checker.decode import crypto
from checker.decode.bits import Bits, InvalidError, Value, require
from checker.decode.handshake import Handshake
from checker.decode.packets import JOINING_CHANNEL, Reason, fingerprint, read_frames, read_records


@dataclass
class _Side:
    packets: int = 0
    chunks: dict[int, dict[int, dict[str, Value]]] = field(default_factory=lambda: defaultdict(dict))
    """By channel, then by sequence."""


class Session:
    def __init__(self, client_ephemeral_secret: bytes = b"") -> None:
        self.handshake = Handshake(client_ephemeral_secret)
        self.welcome: dict[str, Value] = {}
        self._sides = {"client": _Side(), "server": _Side()}
        self._join: dict[str, Value] = {}

    def read(self, sender: str, datagram: bytes) -> dict[str, Value]:
        return self._packet(sender, datagram) if datagram[:1] == b"\0" else self.handshake.read(sender, datagram)

    def _packet(self, sender: str, datagram: bytes) -> dict[str, Value]:
        handshake = self.handshake
        require(len(handshake.terms) == 2, "a packet comes before the accept")
        require(len(datagram) <= min(terms.datagram for terms in handshake.terms), "a datagram is over the agreed size")
        bits = Bits(datagram[1:])
        number, body = bits.varint(62), bits.rest()
        require(number == self._sides[sender].packets, "packets are not numbered one by one")
        self._sides[sender].packets += 1
        if handshake.accepted:
            header = datagram[: len(datagram) - len(body)]
            body = crypto.unseal(handshake.accepted.keys[sender], crypto.counter_nonce(number), header, body)
        else:
            require(body[-8:] == handshake.session_id, "the session id is wrong")
            body = body[:-8]
        frames = list(read_frames(body))
        require(sum(frame["frame"] == "ack" for frame in frames) <= 1, "a packet has two acks")
        for frame in frames:
            self._follow(sender, frame)
        return {"kind": "packet", "number": number, "frames": frames}

    def _follow(self, sender: str, frame: dict[str, Value]) -> None:
        side, other = self._sides[sender], self._sides["server" if sender == "client" else "client"]
        records = frame.get("records", [])
        match frame["frame"]:
            case "ack":
                require(frame["largest"] < other.packets, "an ack is of a packet that was never sent")
            case "close":
                Reason.decode(frame["reason"])
                require(frame["chunks"] in (0, sum(map(len, side.chunks.values()))), "a close miscounts its chunks")
            case "chunk":
                records = _store_chunk(side.chunks[frame["channel"]], frame)
        for record in records:
            if frame["channel"] == JOINING_CHANNEL:
                self._follow_joining(sender, record)
            else:
                require(self.welcome, "a message comes before the welcome")

    def _follow_joining(self, sender: str, control: dict[str, Value]) -> None:
        match control["control"], sender, bool(self._join), bool(self.welcome):
            case "join", "client", False, False:
                self._join = control
            case "catalog", _, True, False:
                is_the_clients = fingerprint(control["entries"]) == self._join["fingerprint"]
                require(is_the_clients == (sender == "client"), "a catalog disagrees with the join's fingerprint")
            case "welcome", "server", True, False:
                require(control["features"] & ~self._join["features"] == 0, "the client lacks a welcome's feature")
                self.welcome = control
            case ("ready", "client", True, True) | ("redirect", "server", True, True) | ("unknown", _, _, _):
                pass
            case _:
                raise InvalidError(f"a {control['control']} is out of turn")


def _store_chunk(chunks: dict[int, dict[str, Value]], chunk: dict[str, Value]) -> list[Value]:
    """Returns the records that it completes."""
    if chunk["sequence"] in chunks:
        require(chunks[chunk["sequence"]] == chunk, "a chunk changed when it went again")
        return []
    chunks[chunk["sequence"]] = chunk
    if "records" in chunk:
        return list(chunk["records"])
    first = chunk["sequence"] - chunk["index"]
    parts = [chunks[sequence] for sequence in sorted(chunks) if first <= sequence < first + chunk["count"]]
    for part in parts:
        place = part.get("index"), part.get("count")
        require(place == (part["sequence"] - first, chunk["count"]), "the chunks of a message disagree")
    if len(parts) < chunk["count"]:
        return []
    records = read_records(b"".join(part["bytes"] for part in parts), chunk["channel"])
    require(len(records) == 1, "several chunks hold more than one record")
    return records
