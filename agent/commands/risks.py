"""What should ask even when commands run unasked. This recognises accidents; it is not a sandbox."""

import re

from agent.commands.calls import INTERPRETERS, SHELLS, Call
from agent.language import phrase

UNCHECKABLE = phrase("It cannot be checked.")

# Each line is a rule for `Call.matches`. The first reason that fits is the one shown.
_RISKS = {
    phrase("It runs as root."): "sudo|su|tsu|doas|pkexec",
    phrase(
        "It uses system privileges."
    ): "rish|adb|fastboot|mount|umount|chroot|setenforce|reboot|shutdown|poweroff",
    phrase("It deletes files."): """
        rm|shred|unlink|srm|rimraf
        find -delete
        rsync --delete|--remove-source-files
        tar --remove-files
        git clean|rm
        git worktree remove
        rclone delete|purge|sync|move
        termux-reset|termux-restore
        proot-distro remove|reset""",
    phrase("It overwrites data."): "dd|mkfs|mke2fs|truncate|wipefs|fdisk|parted",
    phrase("It discards work in git."): """
        git reset --hard
        git checkout --|-f|--force
        git checkout .
        git switch -f|--force|--discard-changes
        git restore -W|--worktree
        git filter-branch|filter-repo|prune
        git stash drop|clear
        git branch -D|-f|--force
        git reflog expire|delete""",
    phrase("It stops running programs."): """
        kill|pkill|killall
        sv|systemctl down|stop|kill|restart|disable
        tmux kill-server|kill-session""",
    phrase("It removes packages."): """
        apt|apt-get|pkg|dnf|apk|brew remove|purge|autoremove|uninstall|del|rm|un
        pip|pipx|npm|pnpm|yarn|gem|cargo uninstall|remove|rm
        uv pip|tool uninstall
        dpkg -r|-P|--remove|--purge
        pacman -R""",
    phrase("It replaces scheduled jobs."): "crontab -r",
    phrase("It sends a message or calls in your name."): """
        termux-sms-send|termux-telephony-call|mail|mailx|sendmail|msmtp|mutt""",
    phrase("It pushes or posts in your name."): """
        git push|send-email
        gh|glab pr|mr|issue create|merge|close|reopen|comment|edit|review|ready|delete|transfer
        gh|glab repo|release|gist create|delete|edit|fork|rename|archive|upload|sync
        gh|glab secret|variable|workflow|run|ssh-key set|add|delete|run|rerun|cancel|enable|disable
        gh|glab api -X|-f|-F|--method|--field|--raw-field|--input
        npm|pnpm|yarn|cargo|uv|poetry|hatch|flit publish|unpublish|deprecate|yank
        twine|gem|docker|podman upload|push""",
    phrase("It sends data to another machine."): """
        curl -d|-F|-T|--data|--form|--json|--upload-file
        wget --post|--body|--method
        scp|sftp|ftp|nc|ncat|netcat|socat
        rclone copy|copyto""",
}
_RULES = [
    (program, rule, reason)
    for reason, rules in _RISKS.items()
    for rule in rules.strip().splitlines()
    for program in rule.split()[0].split("|")
]
_HAS_RISKY_SUBCOMMAND = {program for program, rule, _ in _RULES if rule.split()[1:] and " -" not in rule}
_FETCHERS = (
    "curl|wget|aria2c|http|https|xh|lynx|w3m|links|elinks|yt-dlp",
    "gh|glab api|issue|pr|mr|gist|release|repo|search",
)
_ON_THIS_MACHINE = re.compile(r"(https?://)?(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(/.*)?")
_ADDRESS = re.compile(r".*://|[\w-]+(\.[\w-]+)+(:\d+)?(/|$)")


def fetches_text(call: Call) -> bool:
    """Trying out a server on this machine does not count."""
    if not any(map(call.matches, _FETCHERS)):
        return False
    elsewhere = [word for word in call.arguments if not _ON_THIS_MACHINE.fullmatch(word.text)]
    names_another = any(_ADDRESS.match(word.text) or word.computed for word in elsewhere)
    return names_another or len(elsewhere) == len(call.arguments)


def risk_of(call: Call, *, after_download: bool) -> str | None:
    if call.shell_code is not None:
        return None  # the code is classified in its turn
    if call.program.wild or (call.program.computed and ("$" in call.name or "{" in call.program.shape)):
        return UNCHECKABLE
    for program, rule, reason in _RULES:
        if program == call.name and call.matches(rule):
            return reason
    if call.matches("git restore") and not call.has("-S", "--staged"):
        return phrase("It discards work in git.")
    if _sends_data(call):
        return phrase("It sends data to another machine.")
    if call.name in INTERPRETERS and _runs_its_input(call):
        if after_download:
            return phrase("It runs code from the internet.")
        if call.name in SHELLS:
            return UNCHECKABLE
    if call.name in _HAS_RISKY_SUBCOMMAND and any(word.computed or word.wild for word in call.operands[:1]):
        return UNCHECKABLE
    return None


def _sends_data(call: Call) -> bool:
    if call.matches("curl -X|--request"):
        return not any(word.text.endswith(("GET", "HEAD")) for word in call.arguments)
    return call.name == "rsync" and any(":" in word.text for word in call.operands[-1:])


def _runs_its_input(call: Call) -> bool:
    if call.script:
        return call.script.text in ("$_", "/dev/stdin")  # the first is how <(...) is parsed
    return call.has("-", "-s") or not call.has("-c", "-m", "-e", "-p", "--eval", "--version", "--help")
