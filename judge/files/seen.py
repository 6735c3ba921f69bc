"""Finding a repeated id among millions."""

from array import array


class Seen:
    """A set of texts that keeps only their 64-bit hashes: 17 MB for a million, where a `set` takes 90."""

    def __init__(self) -> None:
        self._slots = array("q", [0]) * 1024
        self._count = 0

    def add(self, text: str) -> bool:
        """False if the text was added before."""
        if self._count * 3 > len(self._slots) * 2:
            old, self._slots = self._slots, array("q", [0]) * (len(self._slots) * 2)
            for code in filter(None, old):
                self._put(code)
        self._count += 1
        return self._put(hash(text) or 1)

    def _put(self, code: int) -> bool:
        slots = self._slots
        at = code % len(slots)
        while slots[at]:
            if slots[at] == code:
                return False
            at = (at + 1) % len(slots)
        slots[at] = code
        return True
