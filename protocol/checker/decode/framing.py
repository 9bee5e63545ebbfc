"""How streams.md, laminar.md and naia.md wrap a datagram."""

from collections.abc import Iterator

from checker.decode.bits import Bits, InvalidError, require, utf8

LAMINAR_PREFIX = bytes.fromhex("5409000000ff6e6331")
NAIA_FRAMES = {
    0xA0: ("packet", range(1, 431)),
    0xA1: ("knock", range(16, 447)),
    0xA2: ("challenge", range(16, 17)),
    0xA3: ("admit", range(32, 33)),
    0xA4: ("refuse", range(1)),
}
CONTINUATION, BINARY, CLOSE, PING, PONG = 0, 2, 8, 9, 10


def tcp_datagrams(stream: bytes, limit: int) -> Iterator[bytes]:
    bits = Bits(stream)
    while bits.left >= 16:
        length = bits.uint(16)
        require(length <= limit, "a datagram is over the limit")
        if bits.left < 8 * length:
            return
        yield bits.take(length)


def websocket_datagrams(stream: bytes, limit: int, to_server: bool) -> Iterator[bytes]:
    bits = Bits(stream)
    message: bytes | None = None
    while bits.left:
        opcode, reserved, is_final = bits.uint(4), bits.uint(3), bits.flag()
        length, is_masked = bits.uint(7), bits.flag()
        require(reserved == 0, "no extension was agreed")
        require(is_masked == to_server, "a client masks its frames, and a server does not")
        if length >= 126:
            length = int.from_bytes(bits.take(2 if length == 126 else 8), "big")
        is_control = opcode in (CLOSE, PING, PONG)
        if is_control:
            require(is_final and length <= 125, "a control frame is split or too long")
        else:
            require(opcode == (BINARY if message is None else CONTINUATION), f"opcode {opcode} is out of place")
            require(len(message or b"") + length <= limit, "a message is over the limit")
        mask = bits.take(4) if is_masked else bytes(4)
        payload = bytes(byte ^ mask[i % 4] for i, byte in enumerate(bits.take(length)))
        if opcode == CLOSE:
            return
        if not is_control:
            message = (message or b"") + payload
            if is_final:
                yield message
                message = None


def laminar_datagram(payload: bytes) -> bytes:
    require(payload.startswith(LAMINAR_PREFIX) and len(payload) <= 1452, "this is not netcore's")
    return payload.removeprefix(LAMINAR_PREFIX)


def naia_datagram(message: bytes) -> bytes:
    """A message of the ready-made pair's protocol."""
    bits = Bits(message)
    require(bits.uint(2) == 2, "the message is of another kind")
    length = bits.uint(9)
    require(length <= 396, "a datagram is over the limit")
    return bits.take(length)


def naia_frame_kind(frame: bytes) -> str:
    bits = Bits(frame)
    kind, _session, body = bits.uint(8), bits.take(8), bits.rest()
    if kind not in NAIA_FRAMES:
        raise InvalidError(f"frame {kind:#x} is unknown")
    name, lengths = NAIA_FRAMES[kind]
    require(len(body) in lengths, f"a {name} has the wrong length")
    if name == "admit":
        utf8(body)
    return name
