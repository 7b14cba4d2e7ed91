"""The members that the bits of a mask stand for."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import Any, Protocol


class Universe(Protocol):
    """The members of one type that a search's sets have held. Each keeps the bit that it gets.

    Threads add members as they meet them, so a bit's number must never decide an order.
    """

    def __len__(self) -> int: ...

    def add(self, members: Iterable[Any]) -> None:
        """Give a bit to each that has none, if it is of the type and there is room."""

    def mask_of(self, members: Iterable[Any]) -> int:
        """The members' bits, or else ``DoesNotFit``."""

    def members_of(self, mask: int) -> list[Hashable]:
        """The members with these bits, sorted by their leaves."""
