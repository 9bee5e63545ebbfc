"""A file of vectors that remembers what has been looked at, so that nothing in it can be passed over."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from checker.decode.bits import InvalidError, Value


class MismatchError(Exception):
    """The vectors and the decoder disagree."""


class Node:
    def __init__(self, value: Value, path: str) -> None:
        self.path = path
        self._value = value
        self._is_seen = False
        pairs = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
        self._children = {str(key): Node(child, f"{path}/{key}") for key, child in pairs}

    @classmethod
    def load(cls, file: Path) -> "Node":
        return cls(json.loads(file.read_bytes()), file.name)

    def __contains__(self, key: str) -> bool:
        return key in self._children

    def __getitem__(self, key: str) -> "Node":
        self.check(key in self, f"`{key}` is missing")
        self._is_seen = True
        return self._children[key]

    def __iter__(self) -> Iterator["Node"]:
        return (child for _, child in self.items())

    def items(self) -> Iterator[tuple[str, "Node"]]:
        self.check(isinstance(self._value, dict | list), "this is not a collection")
        self._is_seen = True
        return iter(self._children.items())

    @property
    def is_null(self) -> bool:
        return self._value is None

    @property
    def value(self) -> Value:
        """A number or a text that the check takes as given."""
        self._is_seen = True
        return [child.value for child in self] if isinstance(self._value, list) else self._value

    @property
    def hex(self) -> bytes:
        return bytes.fromhex(self.value)

    def prose(self, key: str) -> None:
        """Passes a remark that is meant for people."""
        self.check(isinstance(self[key].value, str), f"`{key}` is not text")

    def check(self, condition: object, otherwise: str) -> None:
        if not condition:
            raise MismatchError(f"{self.path}: {otherwise}")

    def expect(self, decoded: Value, tolerance: float = 0) -> None:
        """A dictionary need only have some of the keys: the rest stay unseen."""
        recorded = self._value
        self._is_seen = True
        if isinstance(decoded, bytes):
            decoded = list(decoded) if isinstance(recorded, list) else decoded.hex()
        if isinstance(decoded, dict) and isinstance(recorded, dict):
            for key, part in decoded.items():
                self[key].expect(part, tolerance)
        elif isinstance(decoded, list) and isinstance(recorded, list):
            for child, part in zip(self, decoded, strict=False):
                child.expect(part, tolerance)
            self.check(len(decoded) == len(recorded), f"recorded {len(recorded)} items, decoded {len(decoded)}")
        else:
            self.check(_is_same(recorded, decoded, tolerance), f"recorded {recorded!r}, decoded {decoded!r}")

    @contextmanager
    def valid(self) -> Iterator[None]:
        try:
            yield
        except InvalidError as error:
            raise MismatchError(f"{self.path}: refused: {error}") from None

    def decoded(self, decode: Callable[[bytes], Value]) -> Value:
        with self.valid():
            return decode(self.hex)

    def refusal(self, attempt: Callable[[], object]) -> str:
        try:
            attempt()
        except InvalidError as error:
            return str(error)
        raise MismatchError(f"{self.path}: recorded as invalid, but it decodes")

    def refused_by(self, decode: Callable[[bytes], object]) -> None:
        self.refusal(lambda: decode(self.hex))

    def all_refused_by(self, decode: Callable[[bytes], object]) -> None:
        """Checks the usual list of invalid cases, each with `why` and `hex`."""
        for case in self:
            case.prose("why")
            case["hex"].refused_by(decode)

    def finish(self) -> int:
        """Fails on anything that no check looked at, and counts the values."""
        self.check(self._is_seen, "the checker does not know this")
        return sum(child.finish() for child in self._children.values()) if self._children else 1


def _is_same(recorded: Value, decoded: Value, tolerance: float) -> bool:
    if isinstance(recorded, bool) or isinstance(decoded, bool):
        return recorded is decoded
    if isinstance(recorded, str) and isinstance(decoded, int):
        return recorded == str(decoded)
    if isinstance(recorded, int | float) and isinstance(decoded, int | float):
        return recorded == decoded or (abs(recorded - decoded) <= tolerance and tolerance > 0)
    return bool(recorded == decoded)
