"""The agent's tables. A released migration never changes: add the next one."""

from sqlite_utils import Database, Migrations

schema = Migrations("agent")


def run_all(db: Database, statements: str) -> None:
    """Unlike `executescript`, this stays inside the migration's transaction."""
    for statement in statements.split(";"):
        db.execute(statement)


@schema()
def m001_first_tables(db: Database) -> None:
    run_all(
        db,
        """
        CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);

        CREATE TABLE inbox (
            id INTEGER PRIMARY KEY,
            source_id TEXT NOT NULL UNIQUE,
            payload TEXT,
            state TEXT NOT NULL DEFAULT 'new',
            tries INTEGER NOT NULL DEFAULT 0,
            at REAL NOT NULL
        );
        CREATE INDEX inbox_by_state ON inbox (state, at);

        CREATE TABLE projects (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            name TEXT NOT NULL,
            host TEXT NOT NULL,
            root TEXT NOT NULL,
            trusted INTEGER NOT NULL,
            read_only INTEGER NOT NULL DEFAULT 0,
            root_allowed INTEGER NOT NULL DEFAULT 0
        );
        CREATE TABLE turns (project_id INTEGER PRIMARY KEY, run_id INTEGER NOT NULL REFERENCES runs);
        CREATE TABLE leftovers (host TEXT NOT NULL, process TEXT NOT NULL, UNIQUE (host, process));

        CREATE TABLE chats (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            channel TEXT NOT NULL,
            topic INTEGER NOT NULL,
            current INTEGER NOT NULL DEFAULT 0,
            scheduled INTEGER NOT NULL DEFAULT 0,
            schedule_id INTEGER,
            dollar_limit REAL,
            errand INTEGER NOT NULL DEFAULT 0,
            stranger INTEGER NOT NULL DEFAULT 0,
            parent_id INTEGER REFERENCES chats,
            title TEXT NOT NULL DEFAULT '',
            model TEXT,
            mode TEXT,
            project_id INTEGER NOT NULL DEFAULT 1,
            also_sees TEXT NOT NULL DEFAULT '{}',
            planning INTEGER NOT NULL DEFAULT 0,
            serves_call INTEGER,
            read_only INTEGER NOT NULL DEFAULT 0,
            talk_only INTEGER NOT NULL DEFAULT 0,
            handed_to TEXT NOT NULL DEFAULT '',
            instructions TEXT NOT NULL DEFAULT '',
            tool_groups TEXT NOT NULL DEFAULT '[]',
            context_start INTEGER NOT NULL DEFAULT 0
        );
        CREATE UNIQUE INDEX current_chats ON chats (channel, topic) WHERE current;

        CREATE TABLE queue (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            chat_id INTEGER NOT NULL REFERENCES chats,
            text TEXT NOT NULL,
            source TEXT NOT NULL,
            untrusted INTEGER NOT NULL,
            held INTEGER NOT NULL,
            images TEXT NOT NULL DEFAULT '[]',
            parcel TEXT NOT NULL DEFAULT '',
            at REAL NOT NULL
        );

        CREATE TABLE runs (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            chat_id INTEGER NOT NULL REFERENCES chats,
            state TEXT NOT NULL DEFAULT 'running',
            outcome TEXT,
            started_at REAL NOT NULL,
            ended_at REAL,
            steps INTEGER NOT NULL DEFAULT 0,
            said INTEGER NOT NULL DEFAULT 0,
            retries INTEGER NOT NULL DEFAULT 0,
            crashes INTEGER NOT NULL DEFAULT 0,
            parked_key TEXT,
            compaction TEXT,
            settings TEXT,
            input_tokens INTEGER NOT NULL DEFAULT 0,
            output_tokens INTEGER NOT NULL DEFAULT 0,
            cost REAL
        );
        CREATE INDEX runs_by_chat ON runs (chat_id);
        CREATE UNIQUE INDEX unfinished_runs ON runs (chat_id) WHERE state != 'ended';

        CREATE TABLE usage (
            id INTEGER PRIMARY KEY,
            day TEXT NOT NULL,
            chat_id INTEGER NOT NULL,
            run_id INTEGER NOT NULL,
            model TEXT NOT NULL,
            schedule TEXT,
            input_tokens INTEGER NOT NULL,
            cached_tokens INTEGER NOT NULL,
            output_tokens INTEGER NOT NULL,
            dollars REAL NOT NULL,
            assumed INTEGER NOT NULL,
            summary INTEGER NOT NULL,
            seconds REAL NOT NULL
        );
        CREATE INDEX usage_by_day ON usage (day);
        CREATE INDEX usage_by_chat ON usage (chat_id);
        CREATE INDEX usage_by_run ON usage (run_id);
        CREATE INDEX usage_by_model ON usage (model);

        CREATE TABLE models (
            id INTEGER PRIMARY KEY,
            name TEXT NOT NULL UNIQUE,
            context INTEGER,
            input_price REAL,
            output_price REAL,
            cached_price REAL,
            thinks INTEGER,
            listed INTEGER NOT NULL DEFAULT 0,
            favourite INTEGER NOT NULL DEFAULT 0,
            chosen_at REAL
        );

        CREATE TABLE log (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            chat_id INTEGER NOT NULL REFERENCES chats,
            message TEXT NOT NULL,
            source TEXT NOT NULL,
            untrusted INTEGER NOT NULL,
            local INTEGER NOT NULL,
            superseded INTEGER NOT NULL DEFAULT 0,
            at REAL NOT NULL
        );
        CREATE INDEX log_by_chat ON log (chat_id);
        CREATE INDEX untrusted_log ON log (chat_id) WHERE untrusted;
        CREATE INDEX local_log ON log (chat_id) WHERE local;

        CREATE TABLE calls (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            run_id INTEGER NOT NULL REFERENCES runs,
            request TEXT NOT NULL,
            project TEXT NOT NULL,
            state TEXT NOT NULL DEFAULT 'new',
            label TEXT NOT NULL DEFAULT '',
            card_key TEXT UNIQUE,
            card TEXT,
            editing_since REAL,
            edited INTEGER NOT NULL DEFAULT 0,
            only_reads INTEGER NOT NULL DEFAULT 0,
            process TEXT,
            process_host TEXT NOT NULL DEFAULT 'local',
            digest TEXT
        );
        CREATE INDEX calls_by_run ON calls (run_id, state);

        CREATE TABLE grants (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            tool TEXT NOT NULL,
            reach TEXT NOT NULL,
            pattern TEXT NOT NULL,
            project TEXT NOT NULL,
            schedule_id INTEGER NOT NULL DEFAULT 0,
            UNIQUE (tool, project, reach, pattern, schedule_id)
        );

        CREATE TABLE outbox (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            channel TEXT NOT NULL,
            topic INTEGER NOT NULL,
            key TEXT NOT NULL,
            letter TEXT NOT NULL,
            revision INTEGER NOT NULL,
            set_aside INTEGER NOT NULL DEFAULT 0
        )
        """,
    )


@schema()
def m002_many_chats(db: Database) -> None:
    run_all(
        db,
        """
        ALTER TABLE chats ADD COLUMN name TEXT NOT NULL DEFAULT '';
        ALTER TABLE chats ADD COLUMN shelf TEXT NOT NULL DEFAULT 'open';
        ALTER TABLE chats ADD COLUMN aside INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE chats ADD COLUMN about INTEGER REFERENCES chats;
        ALTER TABLE queue ADD COLUMN local INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE queue ADD COLUMN place INTEGER;
        CREATE INDEX chats_by_shelf ON chats (shelf) WHERE parent_id IS NULL AND NOT scheduled;
        CREATE INDEX chats_by_parent ON chats (parent_id) WHERE parent_id IS NOT NULL;
        CREATE INDEX chats_by_subject ON chats (about) WHERE about IS NOT NULL;

        UPDATE chats SET name = coalesce((
            SELECT trim(replace(substr(json_extract(message, '$.text'), 1, 40), char(10), ' ')) FROM log
            WHERE chat_id = chats.id AND source IN ('owner', 'voice') AND NOT untrusted
                AND CASE WHEN json_valid(message) THEN json_extract(message, '$.text') NOT LIKE '[%' END
            ORDER BY id LIMIT 1
        ), '') WHERE parent_id IS NULL AND NOT scheduled
        """,
    )
