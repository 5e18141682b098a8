from typing import Generic, TypeVar

Item = TypeVar("Item")


class Shortlist(Generic[Item]):
    """Keeps the cheapest items on offer.

    Which of equal ones Hop keeps, and in what order, follows from Java's binary heap. `heapq` breaks ties otherwise.
    """

    def __init__(self, size: int) -> None:
        self._size = size
        # The dearest is first.
        self._heap: list[tuple[float, Item]] = []

    def admits(self, cost: float) -> bool:
        return len(self._heap) < self._size or cost < self._heap[0][0]

    def offer(self, cost: float, item: Item) -> None:
        if not self.admits(cost):
            return
        heap = self._heap
        if len(heap) == self._size:
            self._drop_dearest()
        place = len(heap)
        heap.append((cost, item))
        while place and heap[parent := (place - 1) // 2][0] < cost:
            heap[place], heap[parent], place = heap[parent], heap[place], parent

    def ranked(self) -> list[Item]:
        return [item for _, item in sorted(self._heap, key=lambda entry: entry[0])]

    def _drop_dearest(self) -> None:
        heap, place = self._heap, 0
        heap[0] = heap[-1]
        heap.pop()
        while children := [child for child in (2 * place + 1, 2 * place + 2) if child < len(heap)]:
            dearer = max(children, key=lambda child: heap[child][0])
            if heap[dearer][0] <= heap[place][0]:
                return
            heap[place], heap[dearer], place = heap[dearer], heap[place], dearer
