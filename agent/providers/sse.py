"""Server-sent events."""

from codecs import BOM_UTF8


class EventReader:
    """Splits bytes, at CR and LF: text-based splitting also cuts at U+2028, which JSON may hold raw."""

    def __init__(self) -> None:
        self._unfinished = bytearray()
        self._data: list[bytearray] = []
        self._after_cr = False

    def feed(self, chunk: bytes) -> list[str]:
        """The data of each event that `chunk` completes."""
        if chunk:
            self._unfinished += chunk.removeprefix(b"\n") if self._after_cr else chunk
            self._after_cr = chunk.endswith(b"\r")
        if b"\n" not in chunk and b"\r" not in chunk:
            return []
        lines = self._unfinished.splitlines()
        self._unfinished = bytearray() if chunk.endswith((b"\n", b"\r")) else lines.pop()
        events = []
        for line in lines:
            line = line.removeprefix(BOM_UTF8)
            if line.startswith(b"data:"):
                self._data.append(line[5:].removeprefix(b" "))
            elif not line and self._data:
                events.append(b"\n".join(self._data).decode(errors="replace"))
                self._data = []
        return events
