"""What is not a packet: the handshakes of connection.md and resume.md, and the status of deployment.md."""

import hashlib
from dataclasses import dataclass

from checker.decode import crypto
from checker.decode.bits import Bits, InvalidError, Value, require
from checker.decode.packets import WIRE_VERSION, Reason

PROOF_BYTES = 16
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


class Handshake:
    """One attempt, to connect or to resume. Without the ephemeral secret, an encrypted accept stays sealed."""

    def __init__(self, client_ephemeral_secret: bytes = b"", session_secret: bytes = b"") -> None:
        self.terms: list[Terms] = []
        self.is_encrypted = False
        self.session_id = b""
        self.accepted: crypto.Accepted | None = None
        self._ephemeral_secret, self._session_secret = client_ephemeral_secret, session_secret
        self._initiator: crypto.Initiator | None = None
        self._nonce = self._cookie = b""
        self._wire_version = WIRE_VERSION

    def read(self, sender: str, datagram: bytes) -> dict[str, Value]:
        bits = Bits(datagram)
        match bits.uint(8), sender:
            case 1, "client":
                require(bits.take(len(b"netcore")) == b"netcore", "a hello is of another protocol")
                self._wire_version, self._nonce = bits.uint(16), bits.take(8)
                _padding(bits, 64)
                return {"kind": "hello"}
            case 2, "server":
                require(self._wire_version == WIRE_VERSION, "a hello of another version is not refused")
                self._echoed_nonce(bits)
                self._cookie = bits.take(24)
                bits.finish()
                return {"kind": "cookie"}
            case 3, "server":
                self._echoed_nonce(bits)
                return {"kind": "refusal", "reason": Reason.decode(bits.rest())}
            case 4, "client":
                self._connect(bits)
                _padding(bits, 128)
                return {"kind": "connect"}
            case 5, "server":
                proof = {"proof": self._proof(datagram, len(datagram) - PROOF_BYTES)} if self._session_secret else {}
                self._accept(Bits(datagram[1 : -PROOF_BYTES if proof else None]))
                return {"kind": "accept", **proof}
            case 6, "client":
                self._connect(bits)
                claim = {"client": bits.uint(64), "serial": bits.uint(32)}
                resume = {"kind": "resume", **claim, "proof": self._proof(datagram, bits.position // 8)}
                bits.take(PROOF_BYTES)
                _padding(bits, 144)
                return resume
        raise InvalidError(f"a {sender} sends no datagram of kind {datagram[0]}")

    def _echoed_nonce(self, bits: Bits) -> None:
        require(bits.take(8) == self._nonce, "the nonce is not the attempt's")

    def _proof(self, datagram: bytes, offset: int) -> bytes:
        proof = hashlib.blake2s(datagram[:offset], key=self._session_secret, digest_size=PROOF_BYTES).digest()
        require(datagram[offset:].startswith(proof), "a proof is wrong")
        return proof

    def _connect(self, bits: Bits) -> None:
        self._echoed_nonce(bits)
        require(bits.take(24) == self._cookie, "the cookie is not the server's")
        terms, self.is_encrypted, ephemeral = bits.take(TERMS_BYTES), bits.count(1) == 1, bits.take(32)
        self.terms = [Terms.decode(terms)]
        require(self.terms[0].message >= 1024, "the client's largest message is too small")
        if not self.is_encrypted:
            require(not any(ephemeral), "a plain connect has an ephemeral key")
        elif self._ephemeral_secret:
            require(ephemeral == crypto.public_key(self._ephemeral_secret), "the ephemeral key is not the client's")
            self._initiator = crypto.Initiator(GREETING + self._nonce + terms, self._ephemeral_secret)

    def _accept(self, bits: Bits) -> None:
        self._echoed_nonce(bits)
        if self._initiator:
            self.accepted = self._initiator.read_message_2(bits)
            self.terms.append(Terms.decode(self.accepted.payload))
        elif self.is_encrypted:
            bits.take(106)
        else:
            self.terms.append(Terms.decode(bits.take(TERMS_BYTES)))
            self.session_id = bits.take(8)
        bits.finish()


def read_query(datagram: bytes) -> bytes:
    """Returns its nonce."""
    bits = Bits(datagram)
    require(bits.take(8) == b"\7netcore", "this is not a query")
    nonce = bits.take(8)
    _padding(bits, 380)
    return nonce


def read_status(datagram: bytes, query_nonce: bytes) -> dict[str, Value]:
    bits = Bits(datagram)
    require(bits.take(9) == b"\x08" + query_nonce, "this is not the query's status")
    versions = {"wire_version": bits.uint(16), "version": bits.uint(32)}
    places = {"clients": bits.uint(32), "max_clients": bits.uint(32)}
    return {"nonce": query_nonce, **versions, **places, "flags": bits.uint(8), "data": bits.run(320)}


def _padding(bits: Bits, datagram_bytes: int) -> None:
    require(not any(bits.rest()) and bits.position == 8 * datagram_bytes, "the padding is wrong")
