"""wire.json, layouts.json and payloads.json."""

from pathlib import Path

from checker.decode.formats import Format
from checker.decode.notation import Notation
from checker.decode.numbers import degrees
from checker.golden.document import Node
from checker.golden.pages import code_spans, table

CITY_LANE = 16


def check_wire(vectors: Node, _protocol: Path) -> None:
    for notation, cases in vectors.items():
        with cases.valid():
            format_ = Notation().parse(notation)
        _check_cases(cases, format_, tolerance=1e-6 if notation.startswith("smallest_three") else 0)


def check_layouts(vectors: Node, _protocol: Path) -> None:
    for notation, layout in vectors.items():
        with layout.valid():
            layout.expect(f"{Notation().parse(notation).layout:016x}")


def _check_cases(cases: Node, format_: Format, tolerance: float = 0) -> None:
    for case in cases["valid"]:
        value, body = case["hex"].decoded(format_.decode), case["hex"].hex
        case["value"].expect(value, tolerance)
        if "degrees" in case:
            case["degrees"].expect(degrees(value, 8 * len(body)))
        if format_.round_to_code:
            code = format_.round_to_code(case["input" if "input" in case else "value"].value)
            case["hex"].expect(code.to_bytes(len(body), "little"))
    cases["invalid"].all_refused_by(format_.decode)


def check_payloads(vectors: Node, protocol: Path) -> None:
    page = protocol / "payloads.md"
    messages = table(page, "id", "payload", "to", "fields")
    structs = [(row[0], row[1]) for row in table(page, "record", "fields")] + [(row[1], row[3]) for row in messages]
    notation = Notation(
        {name.strip("`"): code_spans(meaning)[0] for name, meaning in table(page, "shorthand", "format")}
        | {name.strip("`"): f"struct({', '.join(code_spans(fields))})" for name, fields in structs}
    )
    for number, name, to, *_ in messages:
        receiver, _, delivery = to.partition(", ")
        payload, format_ = vectors[name.strip("`")], notation.parse(name.strip("`"))
        payload.expect(
            {
                "library_id": int(number),
                "delivery": delivery.capitalize() or "ReliableOrdered",
                "lane": CITY_LANE,
                "direction": f"To{receiver.capitalize()}",
                "layout": f"{format_.layout:016x}",
            }
        )
        _check_cases(payload, format_)
