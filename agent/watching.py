"""Waiting for the journal to reach a state, with no timer."""

import asyncio
from collections.abc import Callable

from agent.core import Agent
from agent.events import Event, Streamed


async def until(agent: Agent, done: Callable[[], bool]) -> None:
    """`done` is asked now, and after each event but a piece of streamed text."""
    news = asyncio.Event()

    def hear(event: Event) -> None:
        if not isinstance(event, Streamed):
            news.set()

    agent.listeners.append(hear)
    try:
        while not done():
            await news.wait()
            news.clear()
    finally:
        agent.listeners.remove(hear)
