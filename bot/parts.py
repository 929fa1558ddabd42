"""A letter as one or more Telegram messages."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from agent.language import tr
from agent.letters import Attachment, Button, Letter
from agent.text import lines, well_formed
from bot import markdown
from bot.direction import CLOSE, isolated, reads_leftwards
from bot.rich import Rich, Span, utf16_length, visible
from bot.split import best_cut, split

LONGEST_INLINE_CODE = 12_000  # Past three messages, a file is easier to read.
LONGEST_INLINE_ANSWER, OPENING = 20_000, 2000
MOST_MESSAGES = 30  # for one answer. A table that repeats its headings can far outgrow its Markdown.
LONGEST_CAPTION = 1000  # Telegram's 1024, less room for the mark of a repeat.

# Where each part stands. The text counts from 0, so its places never depend on what comes before it.
ATTACHMENT, DETAILS, PIN = -3, -2, -1
ANSWER = -20  # This leaves room for the pictures of an album that goes one by one.


class Forms(NamedTuple):
    """Which of Telegram's forms a letter may take."""

    caption: bool = True
    blocks: bool = True
    album: bool = True


@dataclass(frozen=True)
class Part:
    rich: Rich
    buttons: tuple[tuple[Button, ...], ...] = ()
    notify: bool = False
    file: Attachment | bytes | None = None  # `rich` is then its caption
    place: tuple[float, float] | None = None
    name: str = ""  # of a file that is bytes
    album: tuple[Attachment, ...] = ()  # the pictures after `file`
    blocks: dict[str, Any] | None = None  # a rich message, in place of `rich`

    @cached_property
    def cargo(self) -> str:
        """Names what no edit can change."""
        return _hash(self.file or self.place) if self.file or self.place else ""

    @cached_property
    def digest(self) -> str:
        return self.cargo + _hash((self.blocks or self.rich, self.buttons))

    def keyboard(self) -> dict[str, Any] | None:
        rows = [
            [
                {"text": isolated(Rich(b.label)).text, "callback_data": b.data}
                | ({"style": b.style} if b.style else {})
                for b in row
            ]
            for row in self.buttons
        ]
        return {"inline_keyboard": rows} if rows else None

    def unformatted(self) -> "Part":
        """For when Telegram rejects the entities. Links keep their addresses, as far as there is room."""
        text = self.rich.text
        for span in self.rich.spans:
            if (
                span.kind == "text_link"
                and span.value not in text
                and len(split(Rich(text + span.value))) == 1
            ):
                text += f"\n{span.value}"
        return replace(self, rich=Rich(text))


Parts = dict[int, Part]


def _hash(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()


def parts_of(letter: Letter, forms: Forms) -> Parts:
    """The buttons and the sound go with the last part, so that all of a card is there before its buttons."""
    letter, parts = _shortened(letter, LONGEST_INLINE_ANSWER)
    if len(texts := _texts(letter, forms)) > MOST_MESSAGES and ANSWER not in parts:
        letter, answer = _shortened(letter, OPENING)
        parts, texts = parts | answer, _texts(letter, forms)
    if letter.attachment:
        short = (
            len(texts) == 1 and not texts[0].blocks and utf16_length(texts[0].rich.text) <= LONGEST_CAPTION
        )
        captioned = forms.caption and short and not letter.buttons and not parts
        caption = texts.pop().rich if captioned else Rich()
        if forms.album and all(each.photo for each in letter.files):
            parts[ATTACHMENT] = Part(caption, file=letter.attachment, album=tuple(letter.album))
        else:
            parts |= enumerate(
                (Part(Rich(), file=each) for each in letter.files), ATTACHMENT - len(letter.album)
            )
            parts[ATTACHMENT] = replace(parts[ATTACHMENT], rich=caption)
    if letter.place:
        parts[PIN] = Part(Rich(), place=letter.place)
    if parts and letter.buttons and not texts:
        texts = [Part(Rich("⬆️"))]  # Buttons need a text to hang on.
    parts |= enumerate(texts)
    if parts:
        last = max(parts)
        parts[last] = replace(parts[last], buttons=tuple(map(tuple, letter.buttons)), notify=letter.notify)
    return parts


def _shortened(letter: Letter, longest_answer: int) -> tuple[Letter, Parts]:
    """The letter less what is too long to read in a chat, and the files that hold that."""
    files: Parts = {}
    if len(code := visible(letter.code)) > LONGEST_INLINE_CODE:
        files[DETAILS] = Part(Rich(), file=code.encode(), name="details.txt")
        note = lines(tr("It is long, so all of it is in the file above."), letter.note)
        letter = letter.model_copy(update={"code": "", "note": note})
    if len(letter.markdown) > longest_answer:
        files[ANSWER] = Part(Rich(), file=well_formed(letter.markdown).encode(), name="answer.md")
        opening = letter.markdown[: best_cut(letter.markdown, 0, OPENING)]
        note = lines(tr("This is the opening. All of it is in the file."), letter.note)
        letter = letter.model_copy(update={"markdown": opening, "note": note})
    return letter, files


def _texts(letter: Letter, forms: Forms) -> list[Part]:
    tokens = markdown.parse(letter.markdown)
    head = Rich.join(
        "\n",
        [
            _title(letter),
            Rich.styled(letter.text),
            Rich.styled(letter.quote, "blockquote"),
            Rich.styled(visible(letter.code), "pre", letter.language),
        ],
    )
    fold = Rich.join("\n\n", [Rich.styled(letter.folded), Rich.styled(visible(letter.folded_code), "code")])
    note = Rich.styled(letter.note, "italic")
    if forms.blocks and not (letter.code or letter.quote) and markdown.needs_blocks(tokens):
        from bot import blocks

        body = [*blocks.paragraph(head), *blocks.blocks_of(tokens), *blocks.details(tr("Details"), fold)]
        if groups := blocks.messages([*body, *blocks.paragraph(note)]):
            direction = {"is_rtl": True} if reads_leftwards(letter.markdown) else {}
            return [Part(Rich(), blocks={"blocks": group, **direction}) for group in groups]
    fold = Rich(fold.text, (Span("expandable_blockquote", 0, len(fold.text)), *fold.spans))
    whole = Rich.join("\n\n", [Rich.join("\n", [head, markdown.render(tokens), fold]), note])
    texts = split(isolated(whole)) or split(Rich.styled(letter.markdown))
    return [Part(text) for text in texts if text.text != CLOSE]


def _title(letter: Letter) -> Rich:
    """An underline marks a card as ours: no Markdown makes one.

    A model may have named the chat, so the lines above the last get none. Nor does a title over its words,
    unless lodger asks for a decision on them.
    """
    title = Rich.styled(letter.title, "bold")
    if not title.text or (letter.markdown and not any(b.style for row in letter.buttons for b in row)):
        return title
    return Rich(title.text, (*title.spans, Span("underline", title.text.rfind("\n") + 1, len(title.text))))
