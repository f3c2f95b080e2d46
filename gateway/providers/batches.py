"""Sends texts to an embedder in batches, which shrink until it takes them."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from typing import TypeVar

from gateway.failure import Failure, Kind

Item = TypeVar("Item")
Result = TypeVar("Result")


class TooMany(Failure):
    """A refusal that may name how many items would do."""

    def __init__(self, kind: Kind, message: str, most: int | None) -> None:
        super().__init__(kind, message)
        self.most = most


async def in_batches(
    items: Sequence[Item],
    send: Callable[[Sequence[Item]], Awaitable[Result]],
    most: int | None = None,
) -> AsyncIterator[tuple[Sequence[Item], Result | Failure]]:
    """Each batch with its result, in order. An item that is refused comes alone, with its failure.

    A failure that no item can be to blame for is raised.
    """
    done, size = 0, (full := most or len(items))
    while batch := items[done : done + size]:
        outcome: Result | Failure
        try:
            outcome = await send(batch)
        except Failure as failure:
            if not failure.may_be_the_records:
                raise
            if len(batch) > 1:
                size = (isinstance(failure, TooMany) and failure.most) or len(batch) // 2
                continue
            outcome, size = failure, full  # the item was at fault, and not their number
        done += len(batch)
        yield batch, outcome
