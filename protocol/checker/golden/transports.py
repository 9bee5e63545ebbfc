"""streams.json, laminar.json, naia.json and webrtc.json."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from checker.decode import framing, signalling
from checker.golden.document import Node

DEFAULT_LIMIT_BYTES = 1200
DATAGRAMS_BY_CASE = {"hello": b"hello", "empty": b""}


def check_streams(vectors: Node, _protocol: Path) -> None:
    sections: dict[str, Callable[[bytes, int], Iterator[bytes]]] = {
        "tcp": framing.tcp_datagrams,
        "websocket_to_server": partial(framing.websocket_datagrams, to_server=True),
        "websocket_to_client": partial(framing.websocket_datagrams, to_server=False),
    }
    for section, datagrams_of in sections.items():
        for verdict in ("valid", "invalid"):
            for case in vectors[section][verdict]:
                case.prose("why")
                delivered: list[bytes] = []
                receive = partial(delivered.extend, datagrams_of(case["hex"].hex, DEFAULT_LIMIT_BYTES))
                if verdict == "valid":
                    with case.valid():
                        receive()
                else:
                    case.refusal(receive)
                case["datagrams"].expect(delivered)


def _check_wrapped(valid: Node, invalid: Node, unwrap: Callable[[bytes], bytes]) -> None:
    for name, datagram in DATAGRAMS_BY_CASE.items():
        if name in valid:
            valid[name].check(valid[name].decoded(unwrap) == datagram, f"this does not hold {datagram!r}")
    for case in invalid:
        case.refused_by(unwrap)


def check_laminar(vectors: Node, _protocol: Path) -> None:
    _check_wrapped(vectors["netcore"], vectors["not netcore"], framing.laminar_datagram)


def check_naia(vectors: Node, _protocol: Path) -> None:
    _check_wrapped(vectors["valid messages"], vectors["invalid messages"], framing.naia_datagram)
    for name, case in vectors["valid frames"].items():
        kind = case.decoded(framing.naia_frame_kind)
        case.check(kind in name.split(), f"this is a {kind}")
    for case in vectors["invalid frames"]:
        case.refused_by(framing.naia_frame_kind)


def check_webrtc(vectors: Node, _protocol: Path) -> None:
    def text(key: str) -> str:
        return "".join(f"{line}\r\n" for line in vectors[key].value)

    def mid(key: str) -> str:
        with vectors[key].valid():
            return signalling.read_sdp(text(key), is_answer=key == "answer")["mid"]

    vectors.check(mid("offer") == mid("browser_offer") == mid("answer"), "the answer does not repeat the offer's mid")
    lengths = signalling.header_values(text("response_head"), "content-length")
    vectors["response_head"].check(lengths == [str(len(text("answer")))], "the length is not the answer's")

    for key in ("offer", "answer"):
        for case in vectors[f"invalid_{key}s"]:
            damaged = text(key).replace(case["replace"].value, case["with"].value)
            error = case.refusal(partial(signalling.read_sdp, damaged, is_answer=key == "answer"))
            case.check(case["names"].value in error, f"refused for another reason: {error}")
    for case in vectors["invalid_requests"]:
        case["status"].expect(signalling.request_status(case["text"].value))
