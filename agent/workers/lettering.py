"""Text on a picture, in whichever of the device's fonts have its letters. Pillow has no fallback itself."""

import contextlib
import functools
import itertools
import sys
import unicodedata
from pathlib import Path
from typing import cast

from PIL import ImageDraw, ImageFont

Font = ImageFont.FreeTypeFont

SIZE = 72
FOLDERS = ("/system/fonts", f"{sys.base_prefix}/share/fonts", "/usr/share/fonts", "/System/Library/Fonts")
FAVOURITES = ("Roboto-Regular", "NotoSans-Regular", "DejaVuSans.", "Helvetica", "NotoSansCJK-R", "NotoSans")
_IN_NO_FONT = "\U0010ffff"


@functools.cache
def _files() -> list[Path]:
    def rank(file: Path) -> tuple[object, ...]:
        plain = [file.name.startswith(each) for each in FAVOURITES[:-1]]
        return *plain, "Regular" in file.name, file.name.startswith(FAVOURITES[-1]), file.name

    files = {file for folder in FOLDERS for file in Path(folder).rglob("*.[ot]t[fc]")}
    return sorted(files, key=rank, reverse=True)


def _has(font: Font, character: str) -> bool:
    def shape(text: str) -> bytes:
        return bytes(font.getmask(text))

    return shape(character) != shape(_IN_NO_FONT)


@functools.cache
def _in_use() -> list[Font]:
    """The first is the main one. Pillow's own serves a device that has none."""
    return [_search("a") or cast(Font, ImageFont.load_default(SIZE))]


@functools.cache
def _font_for(character: str) -> Font | None:
    font = next((each for each in _in_use() if _has(each, character)), None) or _search(character)
    if font and font not in _in_use():
        _in_use().append(font)
    return font


def _search(character: str) -> Font | None:
    for file in _files():
        with contextlib.suppress(OSError):  # such as a font of bitmaps, which has no such size
            if _has(font := ImageFont.truetype(file, SIZE), character):
                return font
    return None


def _runs(text: str) -> list[tuple[str, Font]]:
    """From left to right. Spaces and marks stay with the letter before them. Colour emoji are left out."""
    text = "".join(each for each in text if unicodedata.category(each) not in ("So", "Sk") or _font_for(each))
    fonts: list[Font] = []
    for character in text:
        clings = fonts and unicodedata.category(character) in ("Zs", "Mn", "Mc", "Cf")
        fonts.append(fonts[-1] if clings else _font_for(character) or _in_use()[0])
    groups = itertools.groupby(zip(text, fonts, strict=True), key=lambda pair: pair[1])
    runs = [("".join(character for character, _ in group), font) for font, group in groups]
    directions = (each for each in map(unicodedata.bidirectional, text) if each in ("L", "R", "AL"))
    if next(directions, "L") == "L":
        return runs
    return [(run if _is_right_to_left(run) else _space_first(run), font) for run, font in reversed(runs)]


def _is_right_to_left(text: str) -> bool:
    return any(unicodedata.bidirectional(character) in ("R", "AL") for character in text)


def _space_first(text: str) -> str:
    return f" {text[:-1]}" if text.endswith(" ") else text


def width(text: str) -> float:
    return sum(font.getlength(run) for run, font in _runs(text))


def _fitting(text: str, room: float) -> int:
    """How many characters fit; at least one."""
    return next((end for end in range(1, len(text)) if width(text[: end + 1]) > room), len(text))


def fit(text: str, room: float) -> str:
    return text if width(text) <= room else text[: _fitting(text, room - SIZE)].rstrip() + "…"


def wrap(text: str, room: float, most: int) -> list[str]:
    if most == 1 or width(text) <= room:
        return [fit(text, room)] if text else []
    end = _fitting(text, room)
    end = max(text.rfind(" ", 0, end + 1), 0) or end
    return [text[:end], *wrap(text[end:].strip(), room, most - 1)]


def write(
    pen: ImageDraw.ImageDraw, x: float, y: float, text: str, colour: str, align: float = 0, bold: bool = False
) -> None:
    """`y` is the middle of the line. `align` is 0 for text that starts at `x`, and 1 if it ends there."""
    x -= width(text) * align
    for run, font in _runs(text):
        pen.text((x, y + SIZE * 0.36), run, colour, font, "ls", stroke_width=1.5 * bold)
        x += font.getlength(run)
