"""Follows both directions of one connection of connection.md, from its hello on, with no datagram lost."""

from collections import defaultdict
from dataclasses import dataclass, field

from checker.decode import crypto
from checker.decode.bits import Bits, InvalidError, Value, require
from checker.decode.packets import JOINING_CHANNEL, WIRE_VERSION, Reason, fingerprint, read_frames, read_records

GREETING = b"netcore" + WIRE_VERSION.to_bytes(2, "little")
TERMS_BYTES = 10


@dataclass(frozen=True)
class Terms:
    datagram: int
    message: int
    queue: int

    @classmethod
    def decode(cls, data: bytes) -> "Terms":
        bits = Bits(data)
        terms = cls(bits.uint(16), bits.uint(32), bits.uint(32))
        bits.finish()
        require(terms.datagram >= 380 and terms.message <= terms.queue, "the terms are invalid")
        return terms


@dataclass
class _Side:
    packets: int = 0
    chunks: dict[int, dict[int, dict[str, Value]]] = field(default_factory=lambda: defaultdict(dict))
    """By channel, then by sequence."""


class Session:
    def __init__(self, client_ephemeral_secret: bytes = b"") -> None:
        self.session_id = b""
        self.accepted: crypto.Accepted | None = None
        self._secret = client_ephemeral_secret
        self._initiator: crypto.Initiator | None = None
        self._nonce = self._cookie = b""
        self._terms: list[Terms] = []
        self._sides = {"client": _Side(), "server": _Side()}
        self._join: dict[str, Value] = {}
        self._is_welcomed = False

    def read(self, sender: str, datagram: bytes) -> dict[str, Value]:
        bits = Bits(datagram)
        match bits.uint(8), sender:
            case 0, "client" | "server":
                return self._packet(sender, datagram)
            case 1, "client":
                require(bits.take(len(GREETING)) == GREETING, "a hello is of another protocol or version")
                self._nonce = bits.take(8)
                _padding(bits, 64)
                return {"kind": "hello"}
            case 2, "server":
                self._echoed_nonce(bits)
                self._cookie = bits.take(24)
                bits.finish()
                return {"kind": "cookie"}
            case 3, "server":
                self._echoed_nonce(bits)
                Reason.decode(bits.rest())
                return {"kind": "refusal"}
            case 4, "client":
                self._connect(bits)
                return {"kind": "connect"}
            case 5, "server":
                self._accept(bits)
                return {"kind": "accept"}
        raise InvalidError(f"a {sender} sends no datagram of kind {datagram[0]}")

    def _echoed_nonce(self, bits: Bits) -> None:
        require(bits.take(8) == self._nonce, "the nonce is not the attempt's")

    def _connect(self, bits: Bits) -> None:
        self._echoed_nonce(bits)
        require(bits.take(24) == self._cookie, "the cookie is not the server's")
        terms, protection, ephemeral = bits.take(TERMS_BYTES), bits.count(1), bits.take(32)
        _padding(bits, 128)
        self._terms = [Terms.decode(terms)]
        require(self._terms[0].message >= 1024, "the client's largest message is too small")
        require(bool(protection) == bool(self._secret), "the protection is not the expected one")
        require(ephemeral == (crypto.public_key(self._secret) if protection else bytes(32)), "a wrong ephemeral key")
        if protection:
            self._initiator = crypto.Initiator(GREETING + self._nonce + terms, self._secret)

    def _accept(self, bits: Bits) -> None:
        self._echoed_nonce(bits)
        if self._initiator:
            self.accepted = self._initiator.read_message_2(bits)
            terms = self.accepted.payload
        else:
            terms, self.session_id = bits.take(TERMS_BYTES), bits.take(8)
            bits.finish()
        self._terms.append(Terms.decode(terms))

    def _packet(self, sender: str, datagram: bytes) -> dict[str, Value]:
        require(len(self._terms) == 2, "a packet comes before the accept")
        require(len(datagram) <= min(terms.datagram for terms in self._terms), "a datagram is over the agreed size")
        bits = Bits(datagram[1:])
        number, body = bits.varint(62), bits.rest()
        require(number == self._sides[sender].packets, "packets are not numbered one by one")
        self._sides[sender].packets += 1
        if self.accepted:
            header = datagram[: len(datagram) - len(body)]
            body = crypto.unseal(self.accepted.keys[sender], crypto.counter_nonce(number), header, body)
        else:
            require(body[-8:] == self.session_id, "the session id is wrong")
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
                require(self._is_welcomed, "a message comes before the welcome")

    def _follow_joining(self, sender: str, control: dict[str, Value]) -> None:
        match control["control"], sender, bool(self._join), self._is_welcomed:
            case "join", "client", False, False:
                self._join = control
            case "catalog", _, True, False:
                is_the_clients = fingerprint(control["entries"]) == self._join["fingerprint"]
                require(is_the_clients == (sender == "client"), "a catalog disagrees with the join's fingerprint")
            case "welcome", "server", True, False:
                require(control["features"] & ~self._join["features"] == 0, "the client lacks a welcome's feature")
                self._is_welcomed = True
            case ("ready", "client", True, True) | ("redirect", "server", True, True) | ("unknown", _, _, _):
                pass
            case _:
                raise InvalidError(f"a {control['control']} is out of turn")


def _padding(bits: Bits, datagram_bytes: int) -> None:
    require(not any(bits.rest()) and bits.position == 8 * datagram_bytes, "the padding is wrong")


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
