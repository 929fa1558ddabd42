"""Runs lodger, and SIGKILLs it at the first journal commit that the file `fuse` does not spare.

A commit is known by what it writes, and by how many like it came since the fuse was laid. Unlike a plain
count, that survives tasks that commit in another order. The fuse burns once, and `struck` says where.
"""

import contextlib
import json
import os
import signal
import sqlite3
import zlib
from collections import Counter
from pathlib import Path

WRITES = ("INSERT", "UPDATE", "DELETE", "REPLACE", "CREATE", "ALTER", "DROP")
FUSE, STRUCK = Path("fuse").absolute(), Path("struck").absolute()

made = Counter()


def fatal_moment(writes):
    with contextlib.suppress(FileNotFoundError):
        fuse = json.loads(FUSE.read_text())
        kind = f"{' '.join(writes[-1].split())[:60]} ({zlib.crc32(repr(writes).encode()):x})"
        made[fuse["id"], kind] += 1
        for moment in ("before", "after"):
            if (point := f"{moment} no. {made[fuse['id'], kind]} of {kind}") not in fuse["spared"]:
                FUSE.unlink()
                STRUCK.write_text(point)
                return moment
    return None


class DoomedConnection(sqlite3.Connection):
    writes = ()

    def execute(self, sql, *values):
        if not self.in_transaction:
            self.writes = ()
        if sql.lstrip().upper().startswith(WRITES):
            self.writes += (sql,) * (sql not in self.writes)
        if not (self.writes and (sql == "COMMIT" or not self.in_transaction)):
            return super().execute(sql, *values)
        moment, self.writes = fatal_moment(self.writes), ()
        if moment != "before":
            cursor = super().execute(sql, *values)
        if moment:
            os.kill(os.getpid(), signal.SIGKILL)
        return cursor


def connect(path, real=sqlite3.connect, **options):
    return real(path, **options, **({} if "memory" in str(path) else {"factory": DoomedConnection}))


if __name__ == "__main__":
    from lodger.cli import main

    sqlite3.connect = connect
    main()
