"""connection.json, resume.json and deployment.json."""

from functools import partial
from pathlib import Path

from checker.decode import crypto
from checker.decode.handshake import Handshake, read_query, read_status
from checker.decode.packets import JOINING_CHANNEL, WIRE_VERSION, Reason, read_records
from checker.decode.session import Session
from checker.golden.document import Node

OTHER_WIRE_VERSION = 33


def check_connection(vectors: Node, _protocol: Path) -> None:
    plain, encrypted = vectors["plain"], vectors["encrypted"]
    plain["session_id"].expect(_follow(plain).handshake.session_id)
    accepted = _follow(encrypted).handshake.accepted
    encrypted["server_public_key"].expect(crypto.public_key(encrypted["server_secret"].hex))
    encrypted.expect(
        accepted
        and {
            "server_public_key": accepted.server_key,
            "client_to_server_key": accepted.keys["client"],
            "server_to_client_key": accepted.keys["server"],
        }
    )

    for case in vectors["reasons"]["valid"]:
        case.expect(vars(case["hex"].decoded(Reason.decode)))
        case.prose("shown")
    vectors["reasons"]["invalid"].all_refused_by(Reason.decode)

    refusal, attempt = vectors["refusal"], Handshake()
    refusal["hello"].decoded(partial(attempt.read, "client"))
    reason = refusal["answer"].decoded(partial(attempt.read, "server")).get("reason")
    refusal.check(reason == Reason(OTHER_WIRE_VERSION, WIRE_VERSION, ""), f"the reason is {reason}")

    ticket = vectors["ticket"]
    ticket.expect(vars(ticket["hex"].decoded(partial(crypto.Ticket.open, key=ticket["key"].hex))))


def _follow(recording: Node) -> Session:
    session = Session(recording["client_ephemeral_secret"].hex if "client_ephemeral_secret" in recording else b"")
    for datagram in recording["datagrams"]:
        datagram.expect(datagram["hex"].decoded(partial(session.read, datagram["from"].value)))
    return session


def check_resume(vectors: Node, protocol: Path) -> None:
    sessions = Node.load(protocol / "vectors/connection.json")
    for protection in ("plain", "encrypted"):
        recorded, welcome = vectors[protection], _follow(sessions[protection]).welcome
        recorded.expect({"client": welcome["client"], "secret": welcome["secret"]})
        attempt, read = Handshake(session_secret=welcome["secret"]), {}
        for kind, sender in {"hello": "client", "cookie": "server", "resume": "client", "accept": "server"}.items():
            read[kind] = recorded[kind].decoded(partial(attempt.read, sender))
            recorded[kind].check(read[kind]["kind"] == kind, "this is of another kind")
        recorded.check(attempt.is_encrypted == (protection == "encrypted"), "it has the other protection")
        recorded.expect({"client": read["resume"]["client"], "serial": read["resume"]["serial"]})
        recorded.expect({"resume_proof": read["resume"]["proof"], "accept_proof": read["accept"]["proof"]})


def check_deployment(vectors: Node, _protocol: Path) -> None:
    status = vectors["status"]
    nonce = status["query"].decoded(read_query)
    status["fields"].expect(status["answer"].decoded(partial(read_status, query_nonce=nonce)))
    for case in vectors["redirects"]:
        (redirect,) = case["hex"].decoded(partial(read_records, channel=JOINING_CHANNEL))
        case.expect(redirect)
