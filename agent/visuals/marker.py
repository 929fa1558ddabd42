"""The line with which a model suggests follow-ups. It is taken out before anything else sees the text."""

import re

MARKER = "[[next:"
_DRESS = "*_`"  # Models like to put such a line in bold or in code.
_LINE = re.compile(
    r"[*_`]{0,2}\[\[next:((?:(?!\]\](?!\])).){0,600})(\]\][*_`.]{0,2})?[ \t\r]*$", re.MULTILINE
)
_FENCE = re.compile(r"^[ \t]*(?:```|~~~)", re.MULTILINE)


def split(text: str) -> tuple[str, list[str]]:
    """The text without its marked lines, and what the last of them suggests. Code is left alone."""
    suggested: list[str] = []

    def taken(line: re.Match[str]) -> str:
        if len(_FENCE.findall(text, 0, line.start())) % 2 and _FENCE.search(text, line.end()):
            return line[0]
        suggested[:] = line[1].split("|")[: None if line[2] else -1]  # The last may be cut short.
        return ""

    rest = _LINE.sub(taken, text) if MARKER in text else text
    return text if rest == text else rest.rstrip(), suggested


class Stream:
    """Holds back what may be the start of the marker, and all that follows one."""

    def __init__(self) -> None:
        self._held = ""

    def feed(self, piece: str) -> str:
        text = self._held + piece
        if (end := text.find(MARKER)) < 0:
            end = len(text) - max(size for size in range(len(MARKER)) if text.endswith(MARKER[:size]))
        bare = text[:end].rstrip(_DRESS)
        safe = (bare if bare[-1:].isspace() else text[:end]).rstrip()
        self._held = text[len(safe) :]
        return safe
