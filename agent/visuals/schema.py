"""The tables of pages and follow-ups."""

from sqlite_utils import Database, Migrations

from agent.store.schema import run_all

schema = Migrations("visuals")


@schema()
def m001_first_tables(db: Database) -> None:
    run_all(
        db,
        """
        CREATE TABLE pages (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            name TEXT NOT NULL,
            version INTEGER NOT NULL,
            at REAL NOT NULL,
            untrusted INTEGER NOT NULL,
            call TEXT NOT NULL,
            html TEXT NOT NULL,
            UNIQUE (name, version)
        );
        CREATE TABLE follow_ups (key TEXT NOT NULL UNIQUE, chat_id INTEGER NOT NULL, label TEXT NOT NULL)
        """,
    )
