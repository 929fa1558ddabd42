"""Reading Android's own descriptions of the screen."""

import json
from xml.etree import ElementTree

import pytest

from device.screen import floor, outline, state
from tests.harness import SHARED

CAPTURES = SHARED / "android"
real = pytest.mark.skipif(not CAPTURES.is_dir(), reason="needs the captured dumps")


def node(text="", children="", top=0, **flags):
    attributes = "".join(f' {name}="{value}"' for name, value in flags.items())
    return f'<node text="{text}" package="app" bounds="[0,{top}][99,{top + 9}]"{attributes}>{children}</node>'


def page(*nodes):
    return outline.parse(f"<hierarchy>{node(children=''.join(nodes))}</hierarchy>")


@real
def test_real_dumps_keep_every_text_and_control_in_a_tenth_of_the_bytes():
    before = after = 0
    for file in CAPTURES.glob("*.xml"):
        seen = outline.parse(file.read_text())
        text = "\n".join(seen.lines)
        before, after = before + file.stat().st_size, after + len(text.encode())
        controls = [tuple(item.box) for item in seen.items if item.role not in ("text", "list")]
        for each in ElementTree.parse(file).iter("node"):
            box = outline.Box(*json.loads(each.get("bounds").replace("][", ",")))
            if box.area and each.get("clickable") == "true":
                controls.remove(box)
            for said in (each.get("text"), each.get("content-desc")):
                if box.area and each.get("password") != "true":
                    assert json.dumps(said.strip(), ensure_ascii=False)[1:-1] in text, file.name
        assert len({item.id for item in seen.items}) == len(seen.lines) == len(text.split("\n"))
    assert 0 < after <= before / 10


@real
def test_real_window_lists_tell_whose_windows_show():
    for release in (28, 30, 36):
        now = state.parse((CAPTURES / f"dumpsys_window_windows_api{release}.txt").read_text())
        assert "com.android.settings" in now.visible and state.SHADE not in now.visible and not now.locked
    assert (
        state.parse((CAPTURES / "dumpsys_window_focus_lines.txt").read_text()).front
        == "com.android.launcher3"
    )


def test_a_password_is_never_shown_and_text_cannot_pass_for_an_item():
    secret = node("hunter2", node("hunter2"), password="true", hint="PIN", **{"content-desc": "hunter2"})
    seen = page(node("", secret, clickable="true"), node("a&#10;abcd button &#55357;&#56832;"))
    assert [line[5:] for line in seen.lines][1:] == ['password "PIN"', '"a\\nabcd button 😀"']


def test_an_id_follows_its_row_and_dies_with_its_dialog():
    def ids(*titles, label):
        rows = [
            node("", node(title) + node(label, clickable="true"), top=9 * at)
            for at, title in enumerate(titles)
        ]
        return [item.id for item in page(*rows).items if item.label == label]

    assert ids("Ann", "Bob", label="Call") == ids("Bob", "Ann", label="Call")[::-1]
    assert ids("Save it?", label="OK") != ids("Erase it?", label="OK")


@pytest.mark.parametrize(
    ("beside", "label", "asks"),
    [
        *(("", label, True) for label in ("Pay", "Buy now", "Place your order", "Send money", "$4.99")),
        *(("", label, True) for label in ("Delete my account", "Jetzt kaufen", "立即支付", "ادفع الآن")),
        *(("", label, False) for label in ("PayPal", "Display", "Payment history", "Send", "OK")),
        ("20,00 € to Sam", "Send", True),
        ("Delete your account?", "Yes", True),
        ("20,00 € to Sam", "Cancel", False),
    ],
)
def test_which_controls_count_as_payments(beside, label, asks):
    seen = page(node(beside), node(label, top=50, clickable="true"))
    assert bool(floor.costly(seen, seen.pressed_at(5, 55))) is asks


def test_which_controls_speak_for_the_owner():
    def speaks(label, resource=""):
        return floor.speaking(page(node(label, clickable="true", **{"resource-id": resource})).buttons)

    assert all(
        map(speaks, ["Send", "Send SMS", "POST", "Reply all", "Video call", "Senden", "إرسال", "发送"])
    )
    assert speaks("", "app:id/btnSend") and not speaks("", "app:id/sender_name")
    assert not any(map(speaks, ["Search", "Sent", "Posts", "Calls", "Send me the file when you are home"]))


@pytest.mark.parametrize(
    ("pays", "ends_account", "price", "confirms", "sends", "harmless"),
    [
        ("去结算", "注销账号", "共20元", "确定", "转发", "是否继续浏览"),
        ("Оформить заказ", "Удалить мой аккаунт", "1 200 руб.", "Да", "Поделиться", "Дата"),
        ("إتمام الشراء", "حذف حسابي", "٢٠ ر.س", "\u200fحسنًا", "أرسِل", "إلغاء"),
        ("Bayar sekarang", "Hapus akun saya", "Rp50.000", "Lanjutkan", "Kirim pesan", "Riwayat pembelian"),
    ],
    ids=["zh", "ru", "ar", "id"],
)
def test_the_floor_reads_every_language_of_lodger(pays, ends_account, price, confirms, sends, harmless):
    def screen(label, beside=""):
        return page(node(beside), node(label, top=50, clickable="true"))

    def costly(*texts):
        return bool(floor.costly(seen := screen(*texts), seen.buttons))

    assert costly(pays) and costly(ends_account) and costly(confirms, price) and costly("OK", ends_account)
    assert not costly(confirms) and not costly(harmless, price)
    assert floor.speaking(screen(sends).buttons) and not floor.speaking(screen(harmless).buttons)
    assert screen(confirms, "one").buttons[0].id != screen(confirms, "another").buttons[0].id
