"""Planted in lodger's process, this keeps the event loop's longest stall in the file `stall`.

A stall is the time between two waits for events, less any in which the machine ran other processes instead.
"""

import mmap
import os
import selectors
import socket
import time

with open("stall", "r+b") as file:  # noqa: PTH123
    longest = memoryview(mmap.mmap(file.fileno(), 8)).cast("d")
statistics = os.open("/proc/thread-self/schedstat", os.O_RDONLY)


def own_time():
    return time.monotonic() - int(os.pread(statistics, 100, 0).split()[1]) / 1e9


class WatchedSelector(selectors.DefaultSelector):
    woke = None

    def select(self, timeout=None):
        if self.woke:
            longest[0] = max(longest[0], own_time() - self.woke)
        events = super().select(timeout)
        self.woke = own_time()
        return events


def loopback_only(host, *rest, resolve=socket.getaddrinfo, **options):
    """The benchmark taps every button that it finds, and none may reach a real service."""
    if host not in ("127.0.0.1", b"127.0.0.1"):
        raise socket.gaierror(socket.EAI_NONAME, "not a stand-in")
    return resolve(host, *rest, **options)


socket.getaddrinfo = loopback_only
selectors.DefaultSelector = WatchedSelector
