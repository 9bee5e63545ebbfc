"""The offer, the answer and the HTTP of webrtc.md."""

import ipaddress
import re

from checker.decode.bits import InvalidError, require

MOST_SDP_BYTES = 16_384
_TOKEN = "[A-Za-z0-9+/_-]"
_FIELD_NAME = r"[\w!#$%&'*+.^`|~-]+"


def read_sdp(sdp: str, is_answer: bool) -> dict[str, str]:
    """Returns what follows each prefix, and for an answer the server's `address`."""
    lines = re.split(r"\r?\n", sdp)
    require(len(sdp.encode()) <= MOST_SDP_BYTES and lines[0] == "v=0", "this is not SDP")
    require(sum(line.startswith("m=") for line in lines) == 1, "there must be one media section")
    rules = {
        "media section": ("m=", r"application \d+ UDP/DTLS/SCTP webrtc-datachannel"),
        "mid": ("a=mid:", _TOKEN + "{1,32}"),
        "ice-ufrag": ("a=ice-ufrag:", _TOKEN + "{4,256}"),
        "ice-pwd": ("a=ice-pwd:", _TOKEN + "{22,256}"),
        "fingerprint": ("a=fingerprint:sha-256 ", "[0-9A-Fa-f]{2}(:[0-9A-Fa-f]{2}){31}"),
        "setup": ("a=setup:", "active" if is_answer else "actpass"),
        "SCTP port": ("a=sctp-port:", "5000"),
    }
    found = {}
    for name, (prefix, pattern) in rules.items():
        absent = "5000" if name == "SCTP port" else ""
        found[name] = next((line.removeprefix(prefix) for line in lines if line.startswith(prefix)), absent)
        require(re.fullmatch(pattern, found[name]), f"the {name} is invalid")
    return found | {"address": _server_address(lines)} if is_answer else found


def _server_address(lines: list[str]) -> str:
    for fields in (line.split() for line in lines if line.startswith("a=candidate:")):
        try:
            address, port = ipaddress.ip_address(fields[4]), int(fields[5])
        except (IndexError, ValueError):
            continue
        is_one_host = not (address.is_unspecified or address.is_multicast or str(address) == "255.255.255.255")
        if fields[2].lower() == "udp" and is_one_host and 0 < port < 65_536:
            return f"{address} {port}"
    raise InvalidError("there is no usable candidate")


def header_values(head: str, name: str) -> list[str]:
    fields = (line.partition(":") for line in head.split("\r\n")[1:])
    return [value.strip() for field, _, value in fields if field.lower() == name]


def request_status(request: str) -> int:
    """The status that a request's head earns, with 200 for one that is not refused."""
    head, end, _body = request.partition("\r\n\r\n")
    if len(head + end) > 8192 or head.count("\r\n") > 64:
        return 431
    form = re.fullmatch(rf"({_FIELD_NAME}) \S+ HTTP/1\.[01](\r\n{_FIELD_NAME}:[^\r\n]*)*", head, re.ASCII)
    if not end or not form:
        return 400
    if form[1] != "POST":
        return 200 if form[1] == "OPTIONS" else 405
    lengths = header_values(head, "content-length")
    if not lengths or header_values(head, "transfer-encoding"):
        return 411
    if not re.fullmatch("[0-9]+", ",".join(lengths)):
        return 400
    return 413 if int(lengths[0]) > MOST_SDP_BYTES else 200
