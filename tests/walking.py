"""An owner who presses every button that the chat offers, and reads all that comes back."""

import gettext
import json
import re
from functools import partial

from agent.language import LOCALES
from tests.standins import OWNER
from tests.tasks import toast

# Has the process write down what its features registered.
LIST_ROUTES = """
import json, pathlib, bot.desk
def add(desk, routes, add=bot.desk.Desk.add):
    add(desk, routes)
    names = {"commands": [*desk._routes.commands], "verbs": [*desk._routes.buttons]}
    pathlib.Path("routes.json").write_text(json.dumps(names))
bot.desk.Desk.add = add
"""

_ID = re.compile(r"(?<=:)(?:\d+|[0-9a-f]{8}|[\w-]{12,})(?![\w-])")
_ENDS_SOMETHING = re.compile(r"delete|remove|forget|erase|archive:|stop|drop|cancel|commit|:out|:new|Block")
_PLACEHOLDER = re.compile(r"(?<!\$){\w*(?:[:!][^{}\s]*)?}")
# Small words that no catalogue, command or name holds, and that few English sentences do without.
_ENGLISH = re.compile(
    r"(?<![\w/.-])(the|is|are|was|not|no|of|to|and|for|from|with|this|that|it|has|you|your|cannot|failed"
    r"|exit status|ok|fail)(?![\w/…-])",
    re.I,
)
# What a skill's file says of itself, what git prints, and the words of the stand-ins.
_NOT_OURS = re.compile(
    r"(?<=\): )[A-Z][ -~]*\.$"
    r"|\b(To http|error: failed to push|Merge branch|hint: ).*|^Done$|Not Found|^Noted\.$"
)


def kind_of(message, button):
    """Buttons of one kind differ only in which chat, file or card they are about."""
    data = button["callback_data"]
    if data.startswith("approve:"):  # Each card's approval does something else.
        return "approve:" + re.sub(r"\d+", "#", message.text.partition("\n")[0])
    if data.startswith("local:"):  # Its data is a digest.
        return f"local:{button['text']}"
    if ":show:" in data and button["text"].startswith("●"):  # The one in use has other buttons.
        return _ID.sub("#", data) + " in use"
    return data if data.startswith(("set:", "model:browse:")) else _ID.sub("#", data)


class Walk:
    def __init__(self, lodger, language):
        self._lodger, self._telegram, self._language = lodger, lodger.telegram, language
        self.in_language = gettext.translation("lodger", LOCALES, [language], fallback=True).gettext
        self._telegram.language_code = language
        lodger.plant(LIST_ROUTES).start()
        routes = json.loads((lodger.folder / "routes.json").read_text())
        self.commands, self.verbs = routes["commands"], set(routes["verbs"])
        self.offered, self.pressed = set(), set()
        self.faults, self.lines = [], set()
        self._claimed, self._last_seen = set(), {}

    def say(self, *texts, **fields):
        """Returns the messages that came or changed."""
        for text in texts:
            self._telegram.say(text, **fields)
            self._lodger.settle()
        return self.look()

    def look(self):
        self._lodger.settle()
        now = {each: (each.text, each.buttons) for each in self._telegram.messages}
        changed = [each for each in now if now[each] != self._last_seen.get(each)]
        self._last_seen = now
        for message in changed:
            self.lines |= {*message.text.splitlines(), *message.labels}
        return changed

    def tap(self, *parts):
        """Press in turn the newest buttons whose kinds hold these texts."""
        for part in parts:
            shown = [(each, button) for each in self._telegram.messages for button in each.buttons]
            changed = self.press(*[each for each in shown if part in kind_of(*each)][-1])
        return changed

    def through(self, *texts, then=()):
        """Press all that these messages lead to."""
        self.explore(partial(self.say, *texts))
        self.tidy(*then)

    def tidy(self, *texts):
        waiting = self._lodger.query("SELECT 1 FROM runs WHERE state != 'ended'")
        self.say(*["/stop"] * bool(waiting), *texts)

    def explore(self, bring_up, messages=None):
        """`bring_up` is called again whenever a press has taken the other buttons away."""
        messages = bring_up() if messages is None else messages
        self.offered |= (found := _buttons(messages)).keys()
        mine = [kind for kind in found if kind not in self._claimed]
        self._claimed.update(mine)
        for kind in sorted(mine, key=_turn):
            if kind not in _buttons(messages):
                messages = bring_up()
            if found := _buttons(messages).get(kind):
                self.explore(partial(self._press_again, *found), self.press(*found))
            else:
                self._claimed.remove(kind)

    def press(self, message, button):
        self.look()
        self.pressed.add(kind := kind_of(message, button))
        said, changed = self._push(message, button["callback_data"])
        chosen_already = button["text"].startswith(("●", "✓"))
        if said == self.in_language("This button no longer works."):
            self.faults.append(f"{kind} is dead")
        elif not (said or changed or chosen_already):
            self.faults.append(f"{kind} did nothing that shows")
        return changed

    def _press_again(self, message, button):
        return [message, *self._push(message, button["callback_data"])[1]]

    def _push(self, message, data):
        telegram, sender = self._telegram, {"id": OWNER, "language_code": self._language}
        query = {"id": str(telegram.next_update_id), "from": sender, "message": message.wire(), "data": data}
        telegram.push(callback_query=query)
        said = toast(telegram, query["id"])
        if data.startswith("set:agent.language=") and not data.endswith("auto"):
            self._lodger.settle()
            shown = message.text, message.buttons
            self._push(message, "set:agent.language=auto")
            return "", [message] * (shown != (message.text, message.buttons))
        self.lines.add(said)
        return said, self.look()

    def unfilled(self):
        return sorted(filter(_PLACEHOLDER.search, self.lines))

    def english(self):
        """Lines that read as English, or that are shown as they stand although a catalogue has them."""
        ours = (_NOT_OURS.sub("", line) for line in self.lines)
        return sorted(line for line in ours if _ENGLISH.search(line) or self._is_passed_over(line))

    def _is_passed_over(self, line):
        return line[:1].isupper() and self.in_language(line) != line


def _turn(kind):
    """Pages are turned while the list is long, and what ends something comes last."""
    return not re.search(r":(page|list):", kind), bool(_ENDS_SOMETHING.search(kind))


def _buttons(messages):
    return {kind_of(each, button): (each, button) for each in messages for button in each.buttons}
