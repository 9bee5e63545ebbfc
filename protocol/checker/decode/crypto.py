"""The keys, sealed packets and tickets of connection.md, on libsodium's primitives."""

import hashlib
import hmac
from dataclasses import dataclass

from nacl import bindings as sodium
from nacl.exceptions import CryptoError

from checker.decode.bits import Bits, InvalidError, require

NOISE_PROTOCOL = b"Noise_NX_25519_ChaChaPoly_BLAKE2s"
TAG_BYTES = 16


def public_key(secret: bytes) -> bytes:
    return sodium.crypto_scalarmult_base(secret)


def unseal(key: bytes, nonce: bytes, associated: bytes, sealed: bytes) -> bytes:
    """ChaCha20-Poly1305, or its X variant if the nonce has 24 bytes."""
    require(len(sealed) >= TAG_BYTES, "cut short")
    try:
        if len(nonce) == 24:
            return sodium.crypto_aead_xchacha20poly1305_ietf_decrypt(sealed, associated, nonce, key)
        return sodium.crypto_aead_chacha20poly1305_ietf_decrypt(sealed, associated, nonce, key)
    except CryptoError:
        raise InvalidError("a tag is wrong") from None


def counter_nonce(number: int) -> bytes:
    return bytes(4) + number.to_bytes(8, "little")


@dataclass(frozen=True)
class Accepted:
    server_key: bytes
    payload: bytes
    keys: dict[str, bytes]
    """By the side whose packets each seals."""


class Initiator:
    """The client's side of the Noise pattern NX, having sent message 1."""

    def __init__(self, prologue: bytes, ephemeral_secret: bytes) -> None:
        self._secret = ephemeral_secret
        self._hash = self._chain = hashlib.blake2s(NOISE_PROTOCOL).digest()
        for sent in (prologue, public_key(ephemeral_secret), b""):
            self._mix_hash(sent)

    def read_message_2(self, bits: Bits) -> Accepted:
        ephemeral = bits.take(32)
        self._mix_hash(ephemeral)
        server_key = self._agree_and_open(ephemeral, bits.take(32 + TAG_BYTES))
        payload = self._agree_and_open(server_key, bits.rest())
        return Accepted(server_key, payload, dict(zip(("client", "server"), self._derive(b""), strict=True)))

    def _mix_hash(self, data: bytes) -> None:
        self._hash = hashlib.blake2s(self._hash + data).digest()

    def _derive(self, material: bytes) -> tuple[bytes, bytes]:
        extracted = hmac.digest(self._chain, material, "blake2s")
        first = hmac.digest(extracted, b"\1", "blake2s")
        return first, hmac.digest(extracted, first + b"\2", "blake2s")

    def _agree_and_open(self, their_key: bytes, sealed: bytes) -> bytes:
        self._chain, key = self._derive(sodium.crypto_scalarmult(self._secret, their_key))
        content = unseal(key, counter_nonce(0), self._hash, sealed)
        self._mix_hash(sealed)
        return content


@dataclass(frozen=True)
class Ticket:
    key_id: int
    nonce: bytes
    account: int
    expires_at_unix_s: int
    user_data: bytes

    @classmethod
    def open(cls, sealed: bytes, key: bytes) -> "Ticket":
        bits = Bits(sealed)
        require(bits.uint(8) == 1, "a ticket's header is unknown")
        key_id, nonce = bits.uint(32), bits.take(24)
        content = Bits(unseal(key, nonce, sealed[:5], bits.rest()))
        return cls(key_id, nonce, content.uint(64), content.uint(64), content.rest())
