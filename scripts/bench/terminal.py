"""The command line, with the service running and without it."""

PASSPHRASE = "correct horse battery\n"


def terminal(bench):
    yield bench.run("--help")
    bench.start()
    for state in ("running", "stopped"):
        yield bench.run("chat", typed="hello\n", name=f"`lodger chat`, one turn, service {state}")
        for command in (("notify", "Hello"), ("schedule", "list"), ("doctor",)):
            yield bench.run(*command, name=f"`lodger {' '.join(command)}`, service {state}")
        if bench.running:
            yield bench.run("ask", "--wait", "hello")
            yield bench.run("backup", "saved", typed=PASSPHRASE)
        bench.stop()
    yield bench.run("restore", "--yes", "saved", typed=PASSPHRASE)
