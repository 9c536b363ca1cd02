"""A sequence of things that are too large to hold all at once."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar, overload

_Item = TypeVar("_Item")


class LazySequence(Sequence[_Item]):
    """Makes an item from its key each time that it is asked for, and keeps none."""

    def __init__(self, keys: Sequence[Any], make: Callable[[Any], _Item]) -> None:
        self._keys, self._make = keys, make

    def __len__(self) -> int:
        return len(self._keys)

    @overload
    def __getitem__(self, index: int) -> _Item: ...

    @overload
    def __getitem__(self, index: slice) -> Sequence[_Item]: ...

    def __getitem__(self, index: int | slice) -> _Item | Sequence[_Item]:
        key = self._keys[index]
        return LazySequence(key, self._make) if isinstance(index, slice) else self._make(key)
