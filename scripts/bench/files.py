"""File, search, git and undo tools in a repository, and attachments in both directions."""

import os
import subprocess

from scripts.bench import fixtures
from tests.standins import call
from tests.tasks import edit, read, shell

FILE, ROUNDS = "p0/m1.py", 3
MAX_MEGABYTES = 20


def repository(bench):
    def beside(row, program, limit):
        run = bench.time("", lambda: subprocess.run(program, cwd=folder, capture_output=True), ROUNDS)
        if bench.scale.files > 1000:  # With fewer, the rest of the turn outweighs the tool.
            row.judge(row.wall / run.wall, limit, f"{{:.1f}} times `{program[0]} {program[1]}`")
        return row

    folder = fixtures.repository(bench.scale.files)
    bench.lodger.configure(agent={"workspace": str(folder)})
    bench.start()
    bench.say("/new")
    yield bench.use("`read_file`", read(FILE), expect="f1")
    yield bench.use("`list_files`", call("list_files"), expect="p0")
    yield bench.use("`glob`", call("glob", pattern="**/m1*.py"), expect="m1")
    grep = bench.use("`grep`", call("grep", pattern="needle"), expect="needle", rounds=ROUNDS)
    yield beside(grep, ["rg", "needle", "."], 1.5)
    yield bench.use("`grep` that hits every file", call("grep", pattern="value"), expect="value")
    yield bench.use("`repo_map`", call("repo_map"), expect="source files")
    yield bench.use("`find_symbol`", call("find_symbol", name="f7"), expect="m7.py")
    first = bench.use("`edit_file`, with the first checkpoint ever", edit(FILE, "def f1(", "def g1("))
    later = bench.use("A command, with a later checkpoint", shell(f"echo >> {FILE}"), rounds=ROUNDS)
    if gaps := bench.telegram.showing("No checkpoint"):
        for row in (first, later):
            bench.refused(row, gaps[0].text.rpartition("back. ")[2])
    yield from (first, later if gaps else beside(later, ["git", "status"], 2))
    for name in ("git_status", "git_diff", "git_log"):
        yield bench.use(f"`{name}`", call(name))
    for command in ("/diff", f"/versions {FILE}", "/push", "/undo"):
        yield bench.say(command)


def attachments(bench):
    telegram, size = bench.telegram, bench.scale.attachment
    content, name = os.urandom(size), f"{size / 1e6:g} MB"
    (bench.lodger.workspace / "data.bin").write_bytes(content)
    bench.start()
    bench.say("/new")
    upload = telegram.upload(content, file_name="data.bin")
    row = bench.say(None, f"A file of {name} comes in", document=upload, caption="Keep this.")
    if not telegram.downloads:
        bench.refused(row, "".join(each.text for each in telegram.showing("MB")))
    yield row
    yield bench.use(f"A file of {name} goes out", call("send_file", path="data.bin"))
    yield bench.run("notify", "--file", "workspace/data.bin", name=f"`lodger notify --file`, {name}")

    bench.start()
    bench.use("", shell("true"))
    before, flood = bench.status("VmRSS"), shell(f"yes 'a line of output' | head -c {size * 5}")
    row = bench.use(f"A command that prints {size * 5 / 1e6:g} MB", flood)
    yield row.judge((bench.status("VmHWM") - before) / 1024, MAX_MEGABYTES, "{:.0f} MB more at the peak")
