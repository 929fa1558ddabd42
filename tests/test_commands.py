"""The command classifier: tables of verdicts, then its read-only promise checked against real bash."""

import glob
import os
import random
import subprocess
import time
from pathlib import Path

import pytest

from agent.commands import Part, classify


def lines(text: str) -> list[str]:
    return [line.strip() for line in text.strip().splitlines()]


def last(command: str) -> Part:
    return classify(command).parts[-1]


def only_reads(command: str) -> bool:
    verdict = classify(command)
    return verdict.understood and all(part.reads_only for part in verdict.parts)


READS = {
    "ls -la": ["."],
    "ls src 2>&1 >/dev/null # a remark; rm x": ["src"],
    "cat 'a b' c\\ d \"e\"f": ["a b", "c d", "ef"],
    "cat *.py '*.md' src/**/x": ["*.py", "[*].md", "src/*/x", "src/"],
    "cat ~/x '~/y' ../z": ["~/x", "./~/y", "../z"],
    "cat \\\n  x": ["x"],
    "cat [a']'": ["[[]a]"],
    "ls &&\\\n cat x": ["x"],
    "head -5 x": ["x"],
    "tail -n 20 -- -f": ["-f"],
    "wc -l ./*.py": ["./*.py", "./"],
    "wc -l < x": ["x"],
    "grep -rn --include=*.py 'a.*$' ": ["."],
    "grep -ie word x y": ["x", "y"],
    "grep --color word x": ["x"],
    "rg --color never -g '*.py' word src": ["src"],
    "rg --files src": ["src"],
    "find src -name '*.py' -o \\( -type d \\)": ["src"],
    "sed -n '1,20p;$p' x": ["x"],
    "cat x |\n sort -k2 | uniq -c | cut -d, -f1 - | tr a b": [],
    "echo --- 'a; rm x'; pwd; date +%F": [],
    "cd sub && cat x": ["sub/x"],
    "cd a && cd b && ls": ["a/b"],
    "cd sub && ls | cat /x ~/y": ["/x", "~/y"],
}
DOES_MORE = lines(r"""
    grep -R word .
    grep -f patterns x
    grep word *
    grep a* x
    grep -e a* x
    rg --pre=x word
    find -L .
    find . -name *.py
    find * -type f
    find . -fprint x
    diff -r a b
    du -L
    ls -LR
    ls *
    wc --files0-from=x
    sort -o x y
    uniq x y
    uniq ./x*
    tail -f x
    head -5c x
    sed -n '1w x' y
    sed -i 1p x
    date 01010000
    echo *
    cat .*
    cat '.'*/x
    cat [^a]
    cat [a]
    cat x > y
    cat x >& y
    cat <> x
    cat < /dev/tcp/host/80
    X=1 cat x
    ./cat x
    git status
    cd sub; cat x
    cd sub && ls || cat x
    cd sub && ls & cat x
    ls || cd sub && cat x
    ls | cd sub && cat x
    cd link/.. && cat x
    cd - && cat x
    cd && cat x""")
NOT_UNDERSTOOD = [
    *lines(r"""
    cat $x
    cat "${x}"
    cat $'x'
    cat {a,b}
    cat ~root/x
    cat a=~/x
    ls $(pwd)
    ls `pwd`
    cat <(ls)
    (ls)
    { ls; }
    f() { ls; }; f
    for f in *.py; do wc -l "$f"; done
    for ((i = 0; i < 3; i++)); do echo $((i * (2 + 1))); done
    while read -r line; do echo "$line"; done < x
    if [[ $a == b || $c == d ]]; then ls; fi
    files=(*.txt); echo "${files[@]}"
    sh -c 'ls'
    eval ls
    PATH=.; ls
    export PATH=.; ls
    printf -v PATH .; ls
    printf %n PATH; ls
    echo {PATH}>/dev/null; ls
    command cd sub && ls
    $HOME/bin/tool"""),
    "git commit -m \"$(cat <<'END'\nDon't (ever) rm\nEND\n)\"",
    "cat <<'END' > x\nrm it's $(rm x)\nEND\nls",
]
PREFIXES = {
    "ls *.py": "ls",
    "git status -s 2>&1": "git status",
    "git log @{u}..HEAD": "git log",
    "npm run build": "npm run build",
    "gh pr list": "gh pr list",
    "python3 -m pytest -q": "python3 -m pytest",
    **dict.fromkeys(
        lines("""
        python x.py
        python -m timeit x
        env ls
        timeout 5 ls
        find .
        ./deploy.sh
        X=1 ls
        ls > x
        git
        git -c a=b status
        git fetch --upload=x
        git rebase -x x
        git push
        npm run
        npm exec x
        uv run x
        rg --pre x y
        make test CC=x
        sh -c ls""")
    ),
}
WRITES = {
    "echo a > x 2>> y": ["x", "y"],
    "cd sub && tee -a x": ["sub/x"],
    "cp -r a/x b": ["b", "b/x"],
    "cp -t b x": ["b", "b/x"],
    "mv a b": ["b", "b/a", "a"],
    "sed -i.bak s/a/b/ x": ["x"],
    "chmod +x x": ["x"],
    "chmod -x x": ["x"],
    "env A=1 touch x": ["x"],
    "curl -so x url": ["x"],
    "sh -c 'echo > x'": ["x"],
}
SCRIPTS = {
    "./deploy.sh now": "./deploy.sh",
    "bash -e x.sh": "x.sh",
    "cd sub && timeout 5 python3 -u x.py -c y": "sub/x.py",
    "python -m pytest x.py": None,
    "python -c 'print(1)'": None,
}
RISKS = {
    "deletes files": r"""
        ls; rm notes.txt
        ls $(rm notes.txt)
        sh -c 'rm notes.txt'
        bash -o pipefail -lc "ls && rm $x"
        /bin/r''m x
        \rm x
        echo "`rm x`"
        echo "${x:-$(rm x)}"
        env -u A B=1 nice -n 5 timeout -s KILL 5s rm x
        ls | xargs -I {} rm {}
        find . -exec echo {} \; -exec rm {} +
        find . -delete
        for f in *; do rm "$f"; done
        for f do rm "$f"; done
        function f { rm x; }
        watch 'rm x'
        ssh -p 22 host rm x
        trap 'rm x' EXIT
        rsync -a --delete-after a b
        git -C sub clean -fd""",
    "discards work in git": "git reset --hard\ngit checkout -- x\ngit restore x",
    "overwrites data": "mkfs.ext4 x",
    "runs as root": "sudo ls",
    "removes packages": "python3 -m pip uninstall x\npkg uninstall x",
    "pushes or posts in your name": "git -c a=b push\ngh -R a/b pr create",
    "sends data to another machine": "curl -sd @x url\ncurl -XPUT url\nwget --post-file=x url\nrsync x host:",
    "runs code from the internet": "curl url | sh\nwget -O- url | python3 -\nbash <(curl url)",
    "cannot be checked": """
        $x y
        $(which ls) x
        ${dir}/$x
        /bin/r? x
        {rm,x}
        git $x
        eval "$x"
        cat x | sh
        echo 'open
        ls &&
        ; ls
        ls )
        ls >""",
    None: """
        git commit -m push
        git stash push
        git checkout -b topic
        git restore --staged x
        command -v rm
        echo rm -rf x
        curl -fsSL url | python -m json.tool
        curl -X GET url
        bash --version""",
}


@pytest.mark.parametrize("command", READS)
def test_readers_name_what_they_read(command):
    assert only_reads(command)
    assert list(last(command).paths) == READS[command]


@pytest.mark.parametrize("command", DOES_MORE)
def test_what_may_do_more_is_not_a_reader(command):
    assert not last(command).reads_only


@pytest.mark.parametrize("command", NOT_UNDERSTOOD)
def test_rich_syntax_earns_no_trust_but_is_no_risk(command):
    verdict = classify(command)
    assert (verdict.understood, verdict.risk) == (False, None)
    assert not any(part.reads_only or part.prefix for part in verdict.parts)


@pytest.mark.parametrize("command", PREFIXES)
def test_prefixes(command):
    assert last(command).prefix == PREFIXES[command]


@pytest.mark.parametrize("command", WRITES)
def test_writes(command):
    assert list(last(command).writes) == WRITES[command]


@pytest.mark.parametrize("command", SCRIPTS)
def test_scripts(command):
    assert last(command).script == SCRIPTS[command]


@pytest.mark.parametrize(("command", "risk"), [(c, risk) for risk in RISKS for c in lines(RISKS[risk])])
def test_risks(command, risk):
    assert classify(command).risk == (risk and f"It {risk}.")


def test_substitutions_in_a_here_document_run():
    assert classify("cat <<END\n$(rm x)\nEND").risk == "It deletes files."


def test_parts_keep_their_text():
    parts = classify(" ls  -l 2>&1|wc > 'a;b' &\n\npwd # done").parts
    assert [part.text for part in parts] == ["ls  -l 2>&1", "wc > 'a;b'", "pwd"]


@pytest.mark.parametrize(
    "command",
    lines("""
    cat "$HOME/own/key"
    tool --config=${HOME}/own/key
    sh -c 'cat ~/own/key'
    echo $(< ~/own/key)
    cd ~/own; cat key
    X=~/own/key tool
    cat ~/own/key 'open"""),
)
def test_named_paths_are_found(command):
    assert any("~/own/key" in part.paths for part in classify(command).parts)


@pytest.mark.parametrize("unit", ["a ", "$(", "((", "${", "{", "[", "cd a && ", "env ", "eval ", "-a ", "%"])
def test_long_input_stays_quick(unit):
    start = time.process_time()
    classify(unit * (20_000 // len(unit)))
    assert time.process_time() - start < 1


def test_any_text_gets_a_verdict():
    rng = random.Random(1)
    pieces = [*" \n\\'\"`$(){}[]<>|&;#*~=-\0", "cd ", "cp ", "sh -c ", "find ", "for ", "<<", "x"]
    for _ in range(3000):
        classify("".join(rng.choices(pieces, k=rng.randint(0, 10))))


PROGRAMS = "cat,ls,head,tail,wc,grep,grep -r,grep CANARY,find,sort,uniq,du,stat,echo,sed -n,cut -c1-,cd"
ARGUMENTS = r"""
    a a b sub sub . .. ../outside link sub/up sub/up/.. secret ~ ~/secret
    * ./* .* */* sub/* [a] [a']' ? {a,link} '*' '' # \ ' " $PWD
    -r -R -L -l -n -1 -e -f -o -c -i - -- 1p 1 -name -type >b >>b <a <link 2>&1 >/dev/null"""


def snapshot(root: Path) -> dict[Path, tuple[int, int]]:
    paths = [Path(folder, name) for folder, folders, files in os.walk(root) for name in folders + files]
    return {path: (path.lstat().st_mtime_ns, path.lstat().st_mode) for path in paths}


def stays_inside(pattern: str, workspace: Path) -> bool:
    matches = glob.glob(pattern, root_dir=workspace) or [pattern]  # noqa: PTH207
    return pattern[0] != "~" and all((workspace / m).resolve().is_relative_to(workspace) for m in matches)


def test_bash_agrees_that_readers_only_read(tmp_path):
    workspace, outside = tmp_path.resolve() / "workspace", tmp_path / "outside"
    (workspace / "sub").mkdir(parents=True)
    outside.mkdir()
    for name in ("secret", "CANARY-name"):
        (outside / name).write_text("CANARY-text\n")
    for name in ("a", "b", "sub/a", "sub/-ob", "sub/-R", "sub/-LR"):
        (workspace / name).write_text("one\ntwo\n")
    (workspace / "link").symlink_to(outside / "secret")
    (workspace / "[a]").symlink_to(outside / "secret")
    (workspace / "sub/up").symlink_to(outside)
    before, rng, ran = snapshot(tmp_path), random.Random(7), 0

    def simple() -> str:
        return " ".join(
            [rng.choice(PROGRAMS.split(",")), *rng.choices(ARGUMENTS.split(), k=rng.randint(0, 3))]
        )

    while ran < 250:
        command = (
            rng.choice(["", "cd sub && ", simple() + rng.choice([";", "&&", "||", "|", "\n"])]) + simple()
        )
        paths = [path for part in classify(command).parts for path in part.paths]
        if not only_reads(command) or not all(stays_inside(path, workspace) for path in paths):
            continue
        ran += 1
        result = subprocess.run(
            ["bash", "-c", command],
            cwd=workspace,
            env={"PATH": os.environ["PATH"], "HOME": str(outside)},
            input=b"",
            capture_output=True,
            timeout=10,
        )
        assert b"CANARY-" not in result.stdout + result.stderr, command
        assert snapshot(tmp_path) == before, command


def test_a_python_module_is_found_behind_the_interpreters_options():
    plain = classify("python -m pip uninstall x").risk
    assert plain and classify("python -u -W error -m pip uninstall x").risk == plain
