"""A task in which the model makes some tool calls, and then answers."""

from itertools import count

from tests.standins import Reply, call, wait_for

FORWARDED = {"forward_origin": {"type": "hidden_user", "date": 1, "sender_user_name": "Sam"}}

_numbers = count()


def shell(command, **arguments):
    return call("shell", command=command, **arguments)


def write(path, content="text\n"):
    return call("write_file", path=str(path), content=content)


def read(path, **arguments):
    return call("read_file", path=str(path), **arguments)


def edit(path, old, new):
    return call("edit_file", path=str(path), old=old, new=new)


def toast(telegram, query):
    """What the owner was told about the tap with this id."""

    def answers():
        made = telegram.called("answerCallbackQuery")
        return [each.params.get("text", "") for each in made if each.params["callback_query_id"] == query]

    return wait_for(answers, 15, "a toast")[0]


def reply_to(lodger, text):
    """Say something, and return all that lodger says to it."""
    lodger.settle()
    seen = {message.id for message in lodger.telegram.messages}
    lodger.telegram.say(text)
    lodger.settle()
    return "\n".join(message.text for message in lodger.telegram.messages if message.id not in seen)


def status_details(lodger):
    reply_to(lodger, "/status")
    lodger.telegram.tap(card := lodger.telegram.wait("Status", button="Details"), "Details")
    lodger.settle()
    return card.text


class Task:
    def __init__(self, lodger, *calls, **message_fields):
        self._lodger, self._calls, self._name = lodger, calls, f"task {next(_numbers)};"
        self._earlier = {message.id for message in lodger.telegram.messages}
        lodger.model.on(self._name, Reply(calls=list(calls)), f"Finished {self._name}")
        lodger.telegram.say(self._name, **message_fields)

    def card(self, text="", button="Approve"):
        """The first of this task's cards that shows `text` and still waits."""

        def waiting():
            mine = [each for each in self._lodger.telegram.showing(text) if each.id not in self._earlier]
            return [each for each in mine if any(button in label for label in each.labels)]

        return wait_for(waiting, 15, f"a card with {text!r}")[0]

    def tap(self, label, text=""):
        card = self.card(text, label)
        self._lodger.telegram.tap(card, label)
        wait_for(lambda: not card.labels, 15, "the card to be decided")
        return card

    def results(self):
        self._lodger.telegram.wait(f"Finished {self._name}")
        self._lodger.settle()
        return self._lodger.model.requests[-1].results[-len(self._calls) :]

    def result(self):
        return self.results()[0]

    def asks(self):
        """Whether it needs a card, which is then denied."""
        self._lodger.settle()
        if self._lodger.telegram.showing(f"Finished {self._name}"):
            assert not self.result().startswith("Error")
            return False
        self.tap("Deny")
        return self.result().startswith("Denied")
