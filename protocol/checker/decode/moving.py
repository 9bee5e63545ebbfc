"""The datagrams of resume.md and deployment.md."""

import hashlib

from checker.decode.bits import Bits, Value, require
from checker.decode.session import TERMS_BYTES, Session, Terms

PROOF_BYTES = 16


def _proof(secret: bytes, datagram: bytes, bits: Bits) -> bytes:
    signed = datagram[: bits.position // 8]
    proof = bits.take(PROOF_BYTES)
    require(proof == hashlib.blake2s(signed, key=secret, digest_size=PROOF_BYTES).digest(), "the proof is wrong")
    return proof


def read_resumption(secret: bytes, hello: bytes, cookie: bytes, resume: bytes, accept: bytes) -> dict[str, Value]:
    """Follows the four datagrams of one attempt."""
    session = Session()
    kinds = [session.read("client", hello)["kind"], session.read("server", cookie)["kind"]]
    require(kinds == ["hello", "cookie"], "an attempt begins with a hello and a cookie")

    bits = Bits(resume)
    require(bits.uint(8) == 6 and bits.take(32) == cookie[1:], "a resume lacks its kind, nonce or cookie")
    Terms.decode(bits.take(TERMS_BYTES))
    is_encrypted, _ephemeral = bits.count(1), bits.take(32)
    fields = {"client": bits.uint(64), "serial": bits.uint(32), "resume_proof": _proof(secret, resume, bits)}
    require(not any(bits.rest()) and len(resume) == 144, "the padding is wrong")

    bits = Bits(accept)
    require(bits.uint(8) == 5 and bits.take(8) == resume[1:9], "an accept lacks its kind or nonce")
    bits.take(106 if is_encrypted else TERMS_BYTES + 8)
    accept_proof = _proof(secret, accept, bits)
    bits.finish()
    return {**fields, "accept_proof": accept_proof}


def read_status(query: bytes, answer: bytes) -> dict[str, Value]:
    require(len(query) >= 380 and query[:8] == b"\x07netcore", "this is no query")
    bits = Bits(answer)
    require(bits.uint(8) == 8 and bits.take(8) == query[8:16], "this is no answer to the query")
    versions = {"wire_version": bits.uint(16), "version": bits.uint(32)}
    places = {"players": bits.uint(32), "max_players": bits.uint(32)}
    return {"nonce": query[8:16], **versions, **places, "flags": bits.uint(8), "data": bits.run(320)}
