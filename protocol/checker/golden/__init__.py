"""Compares the decoder with every file of golden vectors."""

from collections.abc import Callable
from pathlib import Path

from checker.golden import (
    capture,
    characters,
    city,
    connection,
    mesh,
    mesh_player,
    prediction,
    replication,
    transports,
    wire,
)
from checker.golden.document import MismatchError, Node

CHECKS: dict[str, Callable[[Node, Path], None]] = {
    "capture.json": capture.check_capture,
    "characters.json": characters.check_characters,
    "city.json": city.check_city,
    "connection.json": connection.check_connection,
    "deployment.json": connection.check_deployment,
    "laminar.json": transports.check_laminar,
    "layouts.json": wire.check_layouts,
    "mesh-player.json": mesh_player.check_mesh_player,
    "mesh.json": mesh.check_mesh,
    "naia.json": transports.check_naia,
    "payloads.json": wire.check_payloads,
    "prediction.json": prediction.check_prediction,
    "replication.json": replication.check_replication,
    "resume.json": connection.check_resume,
    "streams.json": transports.check_streams,
    "webrtc.json": transports.check_webrtc,
    "wire.json": wire.check_wire,
}


def file_names(protocol: Path) -> list[str]:
    """Those that are there and those that should be, less the captures, which are checked with their JSON."""
    present = {file.name for file in (protocol / "vectors").iterdir()}
    return sorted(present - set(capture.CAPTURES) | CHECKS.keys())


def check_file(protocol: Path, name: str) -> int:
    """Returns how many values the file holds."""
    if name not in CHECKS:
        raise MismatchError(f"{name}: the checker does not know this file")
    vectors = Node.load(protocol / "vectors" / name)
    CHECKS[name](vectors, protocol)
    return vectors.finish()
