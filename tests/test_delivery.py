"""What lodger has to say reaches the owner whole and once, or the owner hears why not."""

import threading

import pytest

from tests.standins import OWNER, BadGateway, LoseResponse, Refuse, Reply, call, wait_for

BAD_ENTITIES = Refuse(400, "Bad Request: can't parse entities")


def holding(text):
    return lambda params: text in params.get("text", "")


def test_an_answer_waits_on_disk_through_an_outage_and_a_restart(lodger, telegram, model):
    ready = threading.Event()
    model.first(Reply("The answer.", hold=ready))
    lodger.start()
    telegram.say("hello")
    wait_for(lambda: model.requests)
    telegram.offline()
    ready.set()
    wait_for(lambda: lodger.query("SELECT 1 FROM outbox") and "Sending failed" in lodger.output)
    lodger.kill()
    telegram.online()
    lodger.start().settle()
    assert len(telegram.showing("The answer.")) == 1
    assert len(model.requests) == 1


@pytest.mark.slow
@pytest.mark.parametrize("fault", [LoseResponse, BadGateway])
def test_a_send_of_unknown_outcome_is_repeated_once_and_marked(lodger, telegram, model, fault):
    answer = f"{'Long enough to be cut short in a notice. ' * 2}The end."
    model.first(Reply(chunks=[f"{answer}\n[[next: Tell me more]]"]))
    lodger.start()
    telegram.fail("sendMessage", fault, times=None, when=holding("The end."))
    telegram.say("hello")
    notice = telegram.wait("may not have reached you", button="Send again", timeout=30)
    sends = [each.params for each in telegram.called("sendMessage") if "Tell me more" in str(each.params)]
    assert len(sends) == 2 and "possible repeat" in sends[1]["text"]
    assert not notice.silent


@pytest.mark.slow
def test_a_restart_does_not_spend_the_one_repeat_while_telegram_is_down(lodger, telegram, model):
    lodger.start()
    telegram.fail("getMe", BadGateway, times=None)
    telegram.fail("sendMessage", BadGateway, times=None)
    telegram.say("hello")
    wait_for(lambda: lodger.query("SELECT 1 FROM shown WHERE losses"))
    lodger.kill()
    probes = len(telegram.called("getMe"))
    lodger.start()
    wait_for(lambda: len(telegram.called("getMe")) > probes)
    assert len(telegram.called("sendMessage")) == 1
    telegram.heal()
    telegram.wait("Noted.", timeout=30)


def test_a_refused_message_holds_up_nothing_and_can_be_sent_again(lodger, telegram):
    lodger.start()
    telegram.fail("sendMessage", Refuse(400, "Bad Request: no"), times=None, when=holding("/status"))
    telegram.say("/help")
    notice = telegram.wait("may not have reached you", button="Send again")
    telegram.say("hello")
    telegram.wait("Noted.")

    telegram.heal()
    telegram.tap(notice, "Send again")
    telegram.wait("/status")
    again = telegram.tap(notice, "Send again")
    assert wait_for(lambda: telegram.toasts.get(again)) == "Already sent again"
    assert len(telegram.showing("/status")) == 1


def test_a_card_that_cannot_be_shown_is_refused(lodger, telegram, model):
    model.on("go", Reply(calls=[call("shell", command="touch made")]), "I could not.")
    telegram.fail("sendMessage", Refuse(400, "Bad Request: no"), times=None, when=holding("touch made"))
    lodger.start()
    telegram.say("go")
    telegram.wait("I could not.")
    assert "could not be shown to the owner" in model.requests[-1].results[0]
    assert telegram.wait("may not have reached you").labels == []
    assert not (lodger.workspace / "made").exists()


def test_output_is_held_while_the_bot_is_blocked(lodger, telegram):
    telegram.blocked = True
    lodger.start()
    telegram.say("hello")
    wait_for(lambda: "blocked by the user" in lodger.output)
    telegram.blocked = False
    telegram.push(my_chat_member={"from": {"id": OWNER}, "chat": {"id": OWNER, "type": "private"}})
    telegram.wait("Noted.")
    lodger.settle()
    assert [message.text for message in telegram.messages] == ["Noted."]


def test_a_long_answer_arrives_whole_and_confirmed_parts_are_not_repeated(lodger, telegram, model):
    code = "\n".join(f"line_{number} = {number}" for number in range(300))
    model.first(f"{'word ' * 500}\n\n```python\n{code}\n```\n\n{'z' * 5000}")
    telegram.fail("sendMessage", BadGateway, when=holding("zzz"))
    lodger.start()
    telegram.say("hello")
    lodger.settle()
    shown = "".join(message.text for message in telegram.messages).replace("(possible repeat)", "")
    assert "".join(shown.split()) == "word" * 500 + "".join(code.split()) + "z" * 5000
    assert "\n".join(block for message in telegram.messages for block in message.styled("pre")) == code


def test_awkward_markup_loses_nothing_even_when_telegram_rejects_it(lodger, telegram, model):
    answer = (
        "a < b & c, my_file_name, https://example.com/a_b_c, **bold *both* bold**, [docs](https://example.com/d)"
        "\n\n| fruit | price |\n|---|---|\n| fig | 3 |"
    )
    model.on("hello", answer)
    lodger.configure(telegram={"rich_messages": False}).start()
    for rejected in (False, True):
        if rejected:
            telegram.fail("*", BAD_ENTITIES, times=None, when=lambda params: "entities" in params)
        telegram.say("hello")
        lodger.settle()
    formatted, plain = telegram.messages
    for message in (formatted, plain):
        assert "a < b & c, my_file_name, https://example.com/a_b_c, bold both bold, docs" in message.text
        assert all(cell in message.text for cell in ("fruit", "price", "fig"))
    assert formatted.styled("italic") == ["both"]
    assert plain.entities == []
    assert "https://example.com/d" in plain.text


def test_a_huge_answer_is_a_file_with_its_opening_inline(lodger, telegram, model):
    words = [f"word{number}" for number in range(4000)]
    text = " ".join(words)
    model.first(Reply(text, chunks=[text], calls=[call("shell", command="touch a")]))
    lodger.configure(telegram={"messages_per_second": 5}).start()
    telegram.say("hello")
    card = telegram.wait("touch a", button="Approve")
    opening = telegram.wait("This is the opening")
    lodger.settle()
    (file,) = set(telegram.messages) - {card, opening}
    assert (file.filename, file.document.decode()) == ("answer.md", text)
    assert text.startswith(opening.text.partition("\n")[0] + " ") and "word100 " in opening.text


@pytest.mark.slow
def test_the_words_of_a_broken_attempt_do_not_become_the_answers_place(lodger, telegram, model):
    broken = Reply("Half a", stall=True)
    model.first(
        Reply("Never.", hold=threading.Event()), broken, Reply(calls=[call("shell", command="touch a")])
    )
    lodger.configure(provider={"first_output_seconds": 1, "between_outputs_seconds": 0.5}).start()
    telegram.say("hello")
    card = telegram.wait("touch a", button="Approve")
    assert model.requests[0].abandoned and not telegram.showing("Half a")
    telegram.tap(card, "Approve")
    assert telegram.wait("Noted.").id > card.id
