"""What a bot prints, capped: the start, and the end, where the traceback is."""

KEPT_AT_EACH_END = 8 << 10


class Transcript:
    def __init__(self) -> None:
        self._head = b""
        self._tail = b""
        self._size = 0

    def add(self, data: bytes) -> None:
        self._size += len(data)
        room = KEPT_AT_EACH_END - len(self._head)
        self._head += data[:room]
        self._tail = (self._tail + data[room:])[-KEPT_AT_EACH_END:]

    def text(self) -> str:
        cut = self._size - len(self._head) - len(self._tail)
        gap = f"\n[... {cut:,} bytes left out ...]\n".encode() if cut else b""
        return (self._head + gap + self._tail).decode(errors="replace").replace("\0", "\\x00")
