"""The command line. Run it from the protocol's folder."""

import argparse
import json
import sys
from collections import Counter
from pathlib import Path

from checker import golden
from checker.decode.bits import InvalidError, Value
from checker.decode.capture import Capture
from checker.decode.playback import SECOND_US, Playback
from checker.golden.capture import check_playback
from checker.golden.document import MismatchError, Node

FAILURES = (InvalidError, MismatchError, OSError, json.JSONDecodeError)


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser("checker", description="Decodes netcore's formats without the library.")
    commands = parser.add_subparsers(dest="command", required=True)
    vectors = commands.add_parser("vectors", help="check every file of golden vectors")
    vectors.add_argument("--protocol", type=Path, default=Path(__file__).parents[1], help="the folder of the pages")
    capture = commands.add_parser("capture", help="play one connection of a capture")
    capture.add_argument("file", type=Path)
    capture.add_argument("--client", type=int, help="whose connection to follow (default: the first)")
    output = capture.add_mutually_exclusive_group()
    output.add_argument("--json", action="store_true", help="print it in the form of capture.json")
    output.add_argument("--expect", type=Path, metavar="JSON", help="compare it with a file of that form")
    options = parser.parse_args(arguments)
    try:
        return _check_vectors(options.protocol) if options.command == "vectors" else _play(options)
    except FAILURES as error:
        print(f"error: {error}", file=sys.stderr)
        return 1


def _check_vectors(protocol: Path) -> int:
    status = 0
    for name in golden.file_names(protocol):
        try:
            print(f"{name}: agrees ({golden.check_file(protocol, name)} values)")
        except FAILURES as error:
            print(f"error: {error}", file=sys.stderr)
            status = 1
    return status


def _play(options: argparse.Namespace) -> int:
    capture = Capture(options.file.read_bytes())
    connection = next((each for each in capture.connections.values() if options.client in (None, each.client)), None)
    if connection is None:
        raise InvalidError("the capture has no such connection")
    playback = Playback(capture, connection)
    if options.expect:
        recorded = Node.load(options.expect)
        check_playback(recorded, playback)
        print(f"{options.expect.name}: agrees ({recorded.finish()} values)")
    elif options.json:
        print(json.dumps(playback.report()))
    else:
        print(_summary(playback.report([capture.duration_us])))
    if capture.is_cut_short:
        print("warning: the file was cut short", file=sys.stderr)
    if playback.unusable_packets:
        print(f"warning: {playback.unusable_packets} packets build on what the capture lacks", file=sys.stderr)
    return 0


def _summary(report: dict[str, Value]) -> str:
    counts = Counter(f"{message['name'] or message['id']} to the {message['to']}" for message in report["messages"])
    lines = [f"client {report['client']}: {report['duration_us'] / SECOND_US:.2f} s at {report['tick_rate']} Hz"]
    lines += [f"{count:8} {what}" for what, count in counts.most_common()]
    return "\n".join([*lines, f"{len(report['states'][-1]['entities']):8} entities at the end"])


if __name__ == "__main__":
    sys.exit(main())
