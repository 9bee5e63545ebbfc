"""Turns the pages' notation, such as `list(bits(u8, 3), 3)`, into a format."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction

from checker.decode import formats
from checker.decode.bits import InvalidError, require
from checker.decode.formats import Fields, Format


@dataclass(frozen=True)
class Term:
    """`label: name(arguments)`, of which only the name is required."""

    label: str
    name: str
    arguments: tuple["Term", ...]

    @property
    def number(self) -> float:
        exact = Fraction(self.name)
        return int(exact) if exact.denominator == 1 else float(exact)


def parse_term(text: str) -> Term:
    tokens = re.findall(r"[\w./-]+|\S", text)[::-1]

    def accept(token: str) -> bool:
        return tokens[-1:] == [token] and bool(tokens.pop())

    def term() -> Term:
        require(tokens, f"`{text}` ends early")
        label, name, arguments = "", tokens.pop(), []
        if accept(":"):
            label, name = name, tokens.pop()
        if accept("("):
            while not accept(")"):
                arguments.append(term())
                accept(",")
        return Term(label, name, tuple(arguments))

    whole = term()
    require(not tokens, f"`{text}` goes on after its end")
    return whole


_OF_A_TYPE_NAME: dict[str, Callable[..., Format]] = {
    "varint": formats.varint,
    "bits": formats.narrowed,
    "bounded": formats.bounded,
    "quantized": formats.quantized,
}
_OF_FORMATS_AND_NUMBERS: dict[str, Callable[..., Format]] = {
    "array": formats.array,
    "bytes": formats.byte_string,
    "flags": formats.flags,
    "list": formats.list_of,
    "option": formats.option,
    "records": formats.records,
    "smallest_three": formats.smallest_three,
    "string": formats.string,
    "tuple": formats.tuple_of,
}


class Notation:
    """The formats of wire.md, and the shorthands that one page adds to them."""

    def __init__(self, shorthands: Mapping[str, str | Format] | None = None) -> None:
        self._shorthands: dict[str, str | Format] = {**formats.PLAIN, **(shorthands or {})}

    def parse(self, text: str) -> Format:
        return self._format(parse_term(text))

    def _format(self, term: Term) -> Format:
        name, arguments = term.name, term.arguments
        if name in self._shorthands and not arguments:
            meaning = self._shorthands[name]
            return self.parse(meaning) if isinstance(meaning, str) else meaning
        if name in _OF_A_TYPE_NAME:
            return _OF_A_TYPE_NAME[name](arguments[0].name, *(argument.number for argument in arguments[1:]))
        if name in _OF_FORMATS_AND_NUMBERS:
            return _OF_FORMATS_AND_NUMBERS[name](
                *(a.number if a.name.isdigit() else self._format(a) for a in arguments)
            )
        if name == "struct":
            return formats.struct(self._fields(term))
        if name == "enum":
            return formats.enum([self._variant(argument) for argument in arguments])
        raise InvalidError(f"`{name}` is not a known format")

    def _fields(self, term: Term) -> Fields:
        return [(field.label, self._format(field)) for field in term.arguments]

    def _variant(self, term: Term) -> tuple[str, Fields]:
        return (term.name, self._fields(term)) if term.name[0].isupper() else ("", [("", self._format(term))])
