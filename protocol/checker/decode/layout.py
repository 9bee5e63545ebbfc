"""The layout hashes of wire.md."""

import struct
from typing import TypeAlias

Item: TypeAlias = int | float | str


def layout_hash(*items: Item) -> int:
    state = 0xCBF29CE484222325
    for byte in b"".join(map(_item_bytes, items)):
        state = (state ^ byte) * 0x100000001B3 % 2**64
    return state


def _item_bytes(item: Item) -> bytes:
    if isinstance(item, str):
        return _item_bytes(len(item.encode())) + item.encode()
    return struct.pack("<d" if isinstance(item, float) else "<Q", item)
