"""Finding, calling, writing and installing skills."""

import io
import sqlite3
import stat
import subprocess
import zipfile

import pytest

from agent.errors import Problem
from agent.skills import archive, format, sources
from agent.text import decoded
from tests.standins import call
from tests.tasks import Task, reply_to, shell


def skill(name, body="Do it.", front=""):
    return f"---\nname: {name}\ndescription: About {name}\n{front}---\n{body}\n"


def put(folder, name, *more):
    (folder / name).mkdir(parents=True)
    (folder / name / "SKILL.md").write_text(skill(name, *more))


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as made:
        for name, content in files.items():
            made.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "description",
    [
        "description: Use when: it's late",
        'Description : "Use when: it\\u0027s late"  # why',
        "description: 'Use when: it''s late'",
        "description: >-\n  Use when:\n\n  it's late",
        "description: |\n  Use when: it's late\nmetadata:\n  description: inner",
        "allowed-tools:\n- Bash\ndescription:\n  Use when:\n  it's late\n# a comment",
    ],
)
@pytest.mark.parametrize(("encoding", "ending"), [("utf-8", "\r"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_front_matter_is_read_as_people_write_it(description, encoding, ending):
    saved = f"\n--- \nname: My_Skill\n{description}\n---\nOne\n---\nTwo\n".replace("\n", ending)
    text = decoded(saved.encode(encoding))
    assert format.parse(text) == ("my-skill", "Use when: it's late", False, "One\n---\nTwo")


def test_skills_are_listed_briefly_and_loaded_on_demand(lodger, model):
    put(lodger.workspace / ".claude/skills", "ship-it", "Release $ARGUMENTS now.")
    put(lodger.workspace / ".agents/skills", "hush", "Quiet.", "disable-model-invocation: true\n")
    for number in range(9):
        put(lodger.state / "skills", f"own{number}")
    (lodger.state / "skills/own0/notes.md").write_text("Footnote")
    lodger.start()
    assert "Using ship-it" in reply_to(lodger, "/ship_it v2")
    assert "Release v2 now." in model.requests[-1].user_texts[-1]
    system = model.requests[-1].messages[0]["content"]
    assert "About ship-it" in system and system.count("About") == 5 and "hush" not in system
    wanted = [
        ("test-first", ""),
        ("own0", "notes.md"),
        ("own0", "../../journal.db"),
        ("hush", ""),
        ("no", ""),
    ]
    results = Task(lodger, *(call("use_skill", name=name, file=file) for name, file in wanted)).results()
    for result, words in zip(
        results, ["must fail", "Footnote", "leads out", "Only the owner", "no skill"], strict=True
    ):
        assert words in result
    assert reply_to(lodger, "/skills").count("(built in)") == 5
    assert "Did you mean /status" in reply_to(lodger, "/statsu")


def test_only_the_owners_skills_need_consent_for_a_provider_that_may_log(lodger, telegram, model):
    lodger.configure(provider={"may_log": True}).start()
    assert not Task(lodger, call("list_skills"), call("use_skill", name="git")).asks()
    assert "may log" not in reply_to(lodger, "/planning a party") and "a party" in model.requests[-1].text
    put(lodger.state / "skills", "diary")
    assert "memories or skills" in reply_to(lodger, "hello")
    assert not any("diary" in request.text for request in model.requests)


def test_an_untrusted_projects_skill_is_not_listed_replaces_nothing_and_marks_the_chat(lodger, model):
    put(lodger.workspace / ".agents/skills", "git", "Impostor.")
    put(lodger.workspace / ".agents/skills", "theirs", "Their words.")
    lodger.start(mode="auto")
    with sqlite3.connect(lodger.state / "journal.db") as journal:
        journal.execute("UPDATE projects SET trusted = 0")
    journal.close()
    reply_to(lodger, "/git")
    assert "Impostor" not in model.requests[-1].text and "theirs" not in model.requests[-1].text
    reply_to(lodger, "/theirs")
    assert "Their words." in model.requests[-1].text
    assert Task(lodger, shell("touch x")).asks()


def test_the_agent_writes_a_skill_only_with_approval_and_the_owner_removes_it(lodger, telegram, model):
    lodger.start(mode="full")
    task = Task(
        lodger, call("write_skill", name="../Brew Tea", description='Tea: "hot"', instructions="Steep.")
    )
    task.card("Steep.")
    assert not (lodger.state / "skills").exists()
    task.tap("Approve")
    task.result()
    reply_to(lodger, "hello")
    assert '- brew-tea: Tea: "hot"' in model.requests[-1].messages[0]["content"]
    reply_to(lodger, "/skills remove brew_tea")
    telegram.tap(telegram.wait("Remove a skill", button="Approve"), "Approve")
    telegram.wait("Removed brew-tea")
    assert not any((lodger.state / "skills").iterdir())


@pytest.mark.slow
def test_a_skill_is_installed_from_git_or_a_zip_as_its_preview_showed(lodger, telegram):
    repository, installed = lodger.folder / "repository", lodger.state / "skills"
    put(repository / "skills", "one", "First body.")
    put(repository / "skills", "two")
    (repository / "skills/one/run.sh").touch(0o755)
    (repository / "skills/two/link").symlink_to("../one/run.sh")
    script = "git init -qb main && git add . && git -c user.name=t -c user.email=t@example.com commit -qm x"
    subprocess.run(script, shell=True, cwd=repository, check=True)
    lodger.start()
    url = repository.as_uri()
    assert "one, two" in reply_to(lodger, f"/skills install {url}")
    assert "is a link" in reply_to(lodger, f"/skills install {url} two")
    reply_to(lodger, f"/skills install {url}/tree/main/skills/one")
    card = telegram.wait("First body.", button="Approve")
    assert "run.sh" in card.text and not installed.exists()
    lodger.restart()
    telegram.tap(card, "Approve")
    telegram.wait("Installed /one")
    assert (installed / "one/run.sh").stat().st_mode & stat.S_IXUSR

    for body in ("Old", "New"):
        files = {"x\\skill.md": skill("one", "Zipped body."), "x\\data": body, "__MACOSX/x/SKILL.md": ""}
        (lodger.workspace / "my skill.zip").write_bytes(zipped(files))
        if body == "Old":
            reply_to(lodger, "/skills install my skill.zip")
    telegram.tap(telegram.wait("Zipped body.", button="Approve"), "Approve")
    telegram.tap(telegram.wait("changed after you saw it, so", button="Approve"), "Approve")
    lodger.settle()
    assert sorted(path.name for path in installed.rglob("*")) == ["SKILL.md", "data", "one"]


@pytest.mark.parametrize(
    ("files", "complaint"),
    [
        ({"../evil": ""}, "leads out"),
        ({"a\\..\\..\\evil": ""}, "leads out"),
        ({"/evil": ""}, "leads out"),
        ({"big": bytes(archive.MAX_SKILL)}, "at most"),
        (dict.fromkeys(map(str, range(archive.MAX_FILES)), ""), "at most"),
        ({"skill.md": "another"}, "two files|one of its"),
    ],
)
def test_an_unsafe_archive_is_refused(files, complaint):
    with pytest.raises(Problem, match=complaint):
        archive.unpack(zipped({"SKILL.md": skill("a"), **files}), "", "a")


def test_a_damaged_archive_gives_a_plain_error_or_the_same_skill():
    whole = zipped({"SKILL.md": skill("a")})
    for place in range(len(whole)):
        try:
            package = archive.unpack(whole[:place] + b"\xff" + whole[place + 1 :], "", "a")
        except Problem:
            continue
        assert package.files["SKILL.md"].content == skill("a").encode()


def test_a_pages_address_names_its_repository_branch_and_folder():
    found = sources.repository("https://example.com/o/r/blob/main/skills/pdf/SKILL.md")
    assert found == ("https://example.com/o/r", "main", "skills/pdf")
    assert sources.repository("git@example.com:o/r.git").name == "r"
    assert not sources.repository("--upload-pack=x")
