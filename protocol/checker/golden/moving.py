"""resume.json and deployment.json."""

from functools import partial
from pathlib import Path

from checker.decode.moving import read_resumption, read_status
from checker.decode.packets import JOINING_CHANNEL, read_records
from checker.golden.document import Node


def check_resume(vectors: Node, _protocol: Path) -> None:
    for case in (vectors["plain"], vectors["encrypted"]):
        with case.valid():
            case.expect(read_resumption(*(case[key].hex for key in ("secret", "hello", "cookie", "resume", "accept"))))


def check_deployment(vectors: Node, _protocol: Path) -> None:
    status = vectors["status"]
    status["fields"].expect(status["answer"].decoded(partial(read_status, status["query"].hex)))
    for case in vectors["redirects"]:
        (record,) = case["hex"].decoded(partial(read_records, channel=JOINING_CHANNEL))
        case.expect(record)
