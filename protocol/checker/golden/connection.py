"""connection.json."""

from functools import partial
from pathlib import Path

from checker.decode import crypto
from checker.decode.packets import Reason
from checker.decode.session import Session
from checker.golden.document import Node


def check_connection(vectors: Node, _protocol: Path) -> None:
    plain = vectors["plain"]
    plain["session_id"].expect(_follow(plain, Session()).session_id)
    _check_encrypted(vectors["encrypted"])

    for case in vectors["reasons"]["valid"]:
        case.expect(vars(case["hex"].decoded(Reason.decode)))
        case.prose("shown")
    vectors["reasons"]["invalid"].all_refused_by(Reason.decode)

    ticket = vectors["ticket"]
    ticket.expect(vars(ticket["hex"].decoded(partial(crypto.Ticket.open, key=ticket["key"].hex))))


def _follow(recording: Node, session: Session) -> Session:
    for datagram in recording["datagrams"]:
        datagram.expect(datagram["hex"].decoded(partial(session.read, datagram["from"].value)))
    return session


def _check_encrypted(recording: Node) -> None:
    accepted = _follow(recording, Session(recording["client_ephemeral_secret"].hex)).accepted
    recording["server_public_key"].expect(crypto.public_key(recording["server_secret"].hex))
    recording.expect(
        accepted
        and {
            "server_public_key": accepted.server_key,
            "client_to_server_key": accepted.keys["client"],
            "server_to_client_key": accepted.keys["server"],
        }
    )
