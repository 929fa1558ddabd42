import subprocess
import sys

import pytest

from agent.language import LANGUAGES, LOCALES
from tests.harness import ROOT

SOURCE = """
from agent.language import phrase, tr, trn
LATER = phrase("See /help.")
def say(n):
    return tr("It costs {price:.2f}.", price=n), trn("{n} file", "{n} files", n), tr(LATER)
"""
RUSSIAN = """
msgid "See /help."
msgstr "Смотрите /help."

msgid "It costs {price:.2f}."
msgstr "Стоит {price:.2f}."

msgid "{n} file"
msgid_plural "{n} files"
msgstr[0] "{n} файл"
msgstr[1] "{n} файла"
msgstr[2] "{n} файлов"
"""


def translations(*arguments):
    command = [sys.executable, ROOT / "scripts/translations.py", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.fixture
def po(tmp_path):
    (po := tmp_path / "agent/locales/ru/LC_MESSAGES/lodger.po").parent.mkdir(parents=True)
    (tmp_path / "agent/words.py").write_text(SOURCE)
    po.write_text(RUSSIAN)
    translations("--root", tmp_path, "ru")
    return po


def test_every_catalogue_is_complete_and_compiled():
    assert {path.name for path in LOCALES.iterdir()} == LANGUAGES.keys() - {"en"}
    checked = translations("--check")
    assert checked.returncode == 0, checked.stdout[-3000:] + checked.stderr


def test_an_update_keeps_translations_and_changes_nothing_the_second_time(po, tmp_path):
    first = po.read_text()
    assert "{n} файлов" in first and "#: agent/words.py\n" in first and "language model" in first
    translations("--root", tmp_path, "ru")
    assert po.read_text() == first
    assert translations("--check", "--root", tmp_path, "ru").returncode == 0


def test_the_check_names_each_fault_of_a_catalogue_and_of_the_source(po, tmp_path):
    broken = RUSSIAN.replace("Стоит {price:.2f}", "Стоит {price}").replace("Смотрите /help", "Смотрите")
    broken = broken.replace('"{n} файл"', '"файл"') + '\nmsgid "Gone"\nmsgstr "Нет"\n'
    po.write_text(broken + '\nmsgid "Empty"\nmsgstr ""\n')
    (tmp_path / "agent/words.py").write_text(
        SOURCE + 'NOW = tr("Empty")\ndef more(x):\n    return tr(f"{x}"), tr("New {thing}")\n'
    )
    checked = translations("--check", "--root", tmp_path, "ru")
    assert checked.returncode == 1
    for fault in (
        *("placeholders: {price:.2f}, {price}", "placeholders: {n}", "commands: /help"),
        *("'Gone' is no longer used", "'Empty' is not translated", "'New {thing}' is missing", "is stale"),
        *("at import time", "not an f-string", "nothing fills thing"),
    ):
        assert fault in checked.stdout
    po.write_text(RUSSIAN.replace('msgstr[2] "{n} файлов"', ""))
    assert "3 plural forms" in translations("--check", "--root", tmp_path, "ru").stdout
    po.write_text(RUSSIAN + 'msgstr[3] "{n}"')
    assert "more translations" in translations("--check", "--root", tmp_path, "ru").stdout


def test_a_plural_form_that_stands_for_one_number_may_spell_it_out(tmp_path):
    (po := tmp_path / "agent/locales/ar/LC_MESSAGES/lodger.po").parent.mkdir(parents=True)
    (tmp_path / "agent/words.py").write_text(SOURCE)
    forms = ["لا ملفات", "ملف", "ملفان", "{n} ملفات", "{n} ملفًا", "{n} ملف"]
    entry = 'msgid "{n} file"\nmsgid_plural "{n} files"\n'
    po.write_text(entry + "".join(f'msgstr[{index}] "{form}"\n' for index, form in enumerate(forms)))
    assert "{n} file" not in translations("--root", tmp_path, "ar").stdout
    assert "ملفان" in po.read_text()
