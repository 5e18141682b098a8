"""Tells which item of a changed list was which item before, so that each keeps its own lines in the file."""

from collections import defaultdict, deque
from collections.abc import Hashable, Sequence

# An item's parts. The first is most often its name.
Parts = tuple[Hashable, ...]
# Beyond these, as when a large grid gets a column, the changed items are taken to have kept their order.
_MOST_COMPARISONS = 10_000


def pair_up(old: Sequence[Parts], new: Sequence[Parts]) -> dict[int, int]:
    """For each position in `new` that has one, the position in `old`.

    First come equal items, then those with the same first part, then those with most parts in common.
    """
    pairs = {at: at for at, (before, after) in enumerate(zip(old, new, strict=False)) if before == after}

    def unpaired() -> tuple[list[int], list[int]]:
        taken = set(pairs.values())
        return [at for at in range(len(old)) if at not in taken], [at for at in range(len(new)) if at not in pairs]

    for compared in (slice(None), slice(1)):
        olds, news = unpaired()
        waiting: dict[Parts, deque[int]] = defaultdict(deque)
        for at in olds:
            waiting[old[at][compared]].append(at)
        for at in news:
            alike = waiting[new[at][compared]]
            if len(alike) == 1 or (alike and old[alike[0]] == new[at]):
                pairs[at] = alike.popleft()

    olds, news = unpaired()
    if len(olds) * len(news) > _MOST_COMPARISONS:
        return pairs | dict(zip(news, olds, strict=False))
    free = {at: set(old[at]) for at in olds}
    likeness = sorted((-len(parts.intersection(new[at])), at, was) for at in news for was, parts in free.items())
    for _, at, was in likeness:
        if at not in pairs and was in free:
            pairs[at] = was
            del free[was]
    return pairs
