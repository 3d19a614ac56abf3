from __future__ import annotations


def Context(**_: object) -> None:
    return None


def parse(*_: object, **__: object) -> list[list[object]]:
    return [[]]
