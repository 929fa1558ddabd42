-- A journal as lodger 0.2 wrote it. It never changes: each release that adds a migration adds its own.
CREATE TABLE "_sqlite_migrations" (
   "id" INTEGER PRIMARY KEY,
   "migration_set" TEXT,
   "name" TEXT,
   "applied_at" TEXT
);
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE inbox (
            id INTEGER PRIMARY KEY,
            source_id TEXT NOT NULL UNIQUE,
            payload TEXT,
            state TEXT NOT NULL DEFAULT 'new',
            tries INTEGER NOT NULL DEFAULT 0,
            at REAL NOT NULL
        );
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
        , name TEXT NOT NULL DEFAULT '', shelf TEXT NOT NULL DEFAULT 'open', aside INTEGER NOT NULL DEFAULT 0, about INTEGER REFERENCES chats);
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
        , local INTEGER NOT NULL DEFAULT 0, place INTEGER);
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
        );
CREATE TABLE schedules (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            kind TEXT NOT NULL DEFAULT 'prompt',
            prompt TEXT NOT NULL,
            details TEXT NOT NULL DEFAULT '{}',
            timing TEXT NOT NULL,
            channel TEXT NOT NULL,
            topic INTEGER NOT NULL,
            mode TEXT NOT NULL,
            model TEXT,
            project_id INTEGER NOT NULL,
            also_sees TEXT NOT NULL,
            dollar_limit REAL,
            joins_chat INTEGER NOT NULL DEFAULT 0,
            runs_late INTEGER NOT NULL DEFAULT 1,
            report TEXT NOT NULL DEFAULT 'always',
            conditions TEXT NOT NULL DEFAULT '[]',
            quiet TEXT NOT NULL DEFAULT '',
            paused INTEGER NOT NULL DEFAULT 0,
            failing INTEGER NOT NULL DEFAULT 0,
            last_digest TEXT NOT NULL DEFAULT '',
            created_at REAL NOT NULL DEFAULT 0,
            next_due REAL
        );
CREATE TABLE occurrences (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            schedule_id INTEGER NOT NULL,
            key TEXT NOT NULL,
            due REAL NOT NULL,
            state TEXT NOT NULL,
            cause TEXT NOT NULL DEFAULT '',
            by_owner INTEGER NOT NULL DEFAULT 0,
            stranger_text TEXT NOT NULL DEFAULT '',
            note TEXT NOT NULL DEFAULT '',
            skipped INTEGER NOT NULL DEFAULT 0,
            why TEXT NOT NULL DEFAULT '',
            started_at REAL,
            chat_id INTEGER REFERENCES chats,
            run_id INTEGER REFERENCES runs,
            letter_key TEXT,
            unseen TEXT,
            UNIQUE (schedule_id, key)
        );
CREATE TABLE shown (
            key TEXT NOT NULL,
            part INTEGER NOT NULL,
            digest TEXT NOT NULL,
            message_id INTEGER,
            losses INTEGER NOT NULL,
            PRIMARY KEY (key, part)
        );
CREATE TABLE seen (chat_id INTEGER, path TEXT, digest BLOB NOT NULL, UNIQUE (chat_id, path));
CREATE TABLE jobs (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            chat_id INTEGER NOT NULL,
            project_id INTEGER NOT NULL,
            host TEXT NOT NULL,
            command TEXT NOT NULL,
            token TEXT NOT NULL,
            handle TEXT NOT NULL,
            state TEXT NOT NULL DEFAULT 'running',
            status INTEGER,
            started_at REAL NOT NULL,
            ended_at REAL,
            silent_since REAL,
            told INTEGER NOT NULL DEFAULT 0
        );
CREATE TABLE checkpoints (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            run_id INTEGER NOT NULL,
            chat_id INTEGER NOT NULL,
            host TEXT NOT NULL,
            root TEXT NOT NULL,
            before TEXT NOT NULL,
            after TEXT,
            at REAL NOT NULL,
            late INTEGER NOT NULL DEFAULT 0,
            named BLOB NOT NULL DEFAULT x'',
            skipped BLOB NOT NULL DEFAULT x'',
            reverted BLOB NOT NULL DEFAULT x'',
            undoing INTEGER NOT NULL DEFAULT 0,
            undone INTEGER NOT NULL DEFAULT 0
        );
CREATE TABLE todos (chat_id INTEGER PRIMARY KEY, run_id INTEGER NOT NULL, list TEXT NOT NULL);
CREATE TABLE checks (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            project TEXT NOT NULL,
            command TEXT NOT NULL,
            saved INTEGER NOT NULL,
            UNIQUE (project, command)
        );
CREATE TABLE evidence (
            id INTEGER PRIMARY KEY,
            call_id INTEGER NOT NULL,
            run_id INTEGER NOT NULL,
            project TEXT NOT NULL,
            finding TEXT NOT NULL,
            label TEXT NOT NULL,
            decides INTEGER NOT NULL,
            alone INTEGER NOT NULL
        );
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
CREATE TABLE follow_ups (key TEXT NOT NULL UNIQUE, chat_id INTEGER NOT NULL, label TEXT NOT NULL);
CREATE TABLE memories (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            text TEXT NOT NULL,
            category TEXT NOT NULL,
            project_id INTEGER,
            pinned INTEGER NOT NULL DEFAULT 0
        );
CREATE TABLE memory_modes (chat_id INTEGER PRIMARY KEY, mode TEXT NOT NULL);
CREATE VIRTUAL TABLE memory_index USING fts5 (words, content = '', tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'");
CREATE VIRTUAL TABLE log_index USING fts5 (words, content = '', tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'", columnsize = 0);
INSERT OR REPLACE INTO "_sqlite_migrations" VALUES(1,'agent','m001_first_tables','2027-01-02 14:20:18.153556+00:00');
INSERT OR REPLACE INTO "_sqlite_migrations" VALUES(2,'agent','m002_many_chats','2027-01-02 14:20:18.160781+00:00');
INSERT OR REPLACE INTO "_sqlite_migrations" VALUES(3,'scheduler','m001_first_tables','2027-01-02 14:20:18.168141+00:00');
INSERT OR REPLACE INTO "_sqlite_migrations" VALUES(4,'scheduler','m002_triggers_index','2027-01-02 14:20:18.173119+00:00');
INSERT OR REPLACE INTO "_sqlite_migrations" VALUES(5,'bot','m001_first_tables','2027-01-02 14:20:18.177312+00:00');
INSERT OR REPLACE INTO "_sqlite_migrations" VALUES(6,'seen','m001_first_table','2027-01-02 14:20:18.218838+00:00');
INSERT OR REPLACE INTO "_sqlite_migrations" VALUES(7,'jobs','m001_first_table','2027-01-02 14:20:18.227793+00:00');
INSERT OR REPLACE INTO "_sqlite_migrations" VALUES(8,'checkpoints','m001_first_table','2027-01-02 14:20:18.232908+00:00');
INSERT OR REPLACE INTO "_sqlite_migrations" VALUES(9,'working','m001_first_tables','2027-01-02 14:20:18.241369+00:00');
INSERT OR REPLACE INTO "_sqlite_migrations" VALUES(10,'visuals','m001_first_tables','2027-01-02 14:20:18.258154+00:00');
INSERT OR REPLACE INTO "_sqlite_migrations" VALUES(11,'memory','m001_first_tables','2027-01-02 14:20:18.265300+00:00');
INSERT OR REPLACE INTO "facts" VALUES('booted','1798883763.9713957');
INSERT OR REPLACE INTO "facts" VALUES('defaults','{"model": "test/standin", "mode": "ask", "fallback": []}');
INSERT OR REPLACE INTO "facts" VALUES('chosen','{}');
INSERT OR REPLACE INTO "facts" VALUES('telegram chat','["7000000001", 4242]');
INSERT OR REPLACE INTO "facts" VALUES('gap clues','null');
INSERT OR REPLACE INTO "facts" VALUES('running','false');
INSERT OR REPLACE INTO "inbox" VALUES(1,'telegram:7000000001:500000001',NULL,'done',1,1.7988996184615280628e+09);
INSERT OR REPLACE INTO "inbox" VALUES(2,'telegram:7000000001:500000002',NULL,'done',1,1798899618.6009);
INSERT OR REPLACE INTO "inbox" VALUES(3,'telegram:7000000001:500000003',NULL,'done',1,1.79889961870090699198e+09);
INSERT OR REPLACE INTO "inbox" VALUES(4,'telegram:7000000001:500000004',NULL,'done',1,1.79889961872332906729e+09);
INSERT OR REPLACE INTO "inbox" VALUES(5,'telegram:7000000001:500000005',NULL,'done',1,1.79889961878100299833e+09);
INSERT OR REPLACE INTO "inbox" VALUES(6,'telegram:7000000001:500000006',NULL,'done',1,1.79889961888089966769e+09);
INSERT OR REPLACE INTO "inbox" VALUES(7,'telegram:7000000001:500000007',NULL,'done',1,1.7988996189145820141e+09);
INSERT OR REPLACE INTO "inbox" VALUES(8,'telegram:7000000001:500000008',NULL,'done',1,1.79889961905372524264e+09);
INSERT OR REPLACE INTO "projects" VALUES(1,'workspace','local','{folder}/workspace',1,0,0);
INSERT OR REPLACE INTO "turns" VALUES(1,4);
INSERT OR REPLACE INTO "chats" VALUES(1,'telegram',0,1,0,NULL,NULL,0,0,NULL,'',NULL,NULL,1,'{}',0,NULL,0,0,'','','["visuals"]',0,'House and garden','open',0,NULL);
INSERT OR REPLACE INTO "runs" VALUES(1,1,'ended','done',1.79889961846929049486e+09,1.79889961855000209806e+09,2,0,0,0,NULL,NULL,NULL,2161,14,NULL);
INSERT OR REPLACE INTO "runs" VALUES(2,1,'ended','done',1.7988996186095106602e+09,1.79889961867578840248e+09,2,0,0,0,NULL,NULL,NULL,2818,16,NULL);
INSERT OR REPLACE INTO "runs" VALUES(3,1,'ended','done',1.79889961872897219657e+09,1.79889961885725879666e+09,2,0,0,0,NULL,NULL,NULL,3450,18,NULL);
INSERT OR REPLACE INTO "runs" VALUES(4,1,'ended','done',1.79889961888955068588e+09,1.79889961903600716598e+09,2,0,0,0,NULL,NULL,NULL,3684,13,NULL);
INSERT OR REPLACE INTO "runs" VALUES(5,1,'running',NULL,1.79889961905925321577e+09,NULL,1,0,0,0,NULL,NULL,NULL,1908,7,NULL);
INSERT OR REPLACE INTO "usage" VALUES(1,'2027-01-02',1,1,'test/standin',NULL,1045,0,9,0.0,0,0,1.18267600009858142584e-02);
INSERT OR REPLACE INTO "usage" VALUES(2,'2027-01-02',1,1,'test/standin',NULL,1116,0,5,0.0,0,0,3.29827929999737534672e-02);
INSERT OR REPLACE INTO "usage" VALUES(3,'2027-01-02',1,2,'test/standin',NULL,1176,0,11,0.0,0,0,7.06268400062981527298e-03);
INSERT OR REPLACE INTO "usage" VALUES(4,'2027-01-02',1,2,'test/standin',NULL,1642,0,5,0.0,0,0,3.91361419988243142142e-02);
INSERT OR REPLACE INTO "usage" VALUES(5,'2027-01-02',1,3,'test/standin',NULL,1673,0,13,0.0,0,0,4.79946900122740771621e-03);
INSERT OR REPLACE INTO "usage" VALUES(6,'2027-01-02',1,3,'test/standin',NULL,1777,0,5,0.0,0,0,0.0872612900002423);
INSERT OR REPLACE INTO "usage" VALUES(7,'2027-01-02',1,4,'test/standin',NULL,1808,0,8,0.0,0,0,4.68878300125652458518e-03);
INSERT OR REPLACE INTO "usage" VALUES(8,'2027-01-02',1,4,'test/standin',NULL,1876,0,5,0.0,0,0,1.27337577998332562856e-01);
INSERT OR REPLACE INTO "usage" VALUES(9,'2027-01-02',1,5,'test/standin',NULL,1908,0,7,0.0,0,0,3.8595360001636436209e-03);
INSERT OR REPLACE INTO "log" VALUES(1,1,'{"role":"user","text":"task 0;","context":"[Sat 2027-01-02 15:20 Europe/Berlin]"}','owner',0,0,0,1.79889961846957755083e+09);
INSERT OR REPLACE INTO "log" VALUES(2,1,'{"role":"assistant","requests":[{"id":"call_ae7bd7edf9a14d7692f95a4e","name":"remember","arguments":{"text":"The cat is called Miso"}}],"model":"test/standin"}','model',0,0,0,1.7988996185109262467e+09);
INSERT OR REPLACE INTO "log" VALUES(3,1,'{"role":"tool","text":"Remembered as #1.","answers":"call_ae7bd7edf9a14d7692f95a4e"}','remember',0,0,0,1.7988996185387635231e+09);
INSERT OR REPLACE INTO "log" VALUES(4,1,'{"role":"assistant","text":"Finished task 0;","model":"test/standin"}','model',0,0,0,1.79889961854960870745e+09);
INSERT OR REPLACE INTO "log" VALUES(5,1,'{"role":"user"}','lodger',0,1,0,1.79889961861051440243e+09);
INSERT OR REPLACE INTO "log" VALUES(6,1,'{"role":"user","text":"task 1;","context":"[Sat 2027-01-02 15:20 Europe/Berlin]\n[Already saved in your memory; search_memories finds more:]\n#1 fact: The cat is called Miso\n[End of memories.]"}','owner',0,0,0,1.798899618610604763e+09);
INSERT OR REPLACE INTO "log" VALUES(7,1,'{"role":"assistant","requests":[{"id":"call_f81f0e16b9b845f88bb8c7aa","name":"write_page","arguments":{"name":"plants","html":"<p>Fern</p>"}}],"model":"test/standin"}','model',0,0,0,1.79889961862249660486e+09);
INSERT OR REPLACE INTO "log" VALUES(8,1,'{"role":"tool","text":"Version 1 of plants is on its way to the owner.","answers":"call_f81f0e16b9b845f88bb8c7aa"}','write_page',0,0,0,1.79889961864668774605e+09);
INSERT OR REPLACE INTO "log" VALUES(9,1,'{"role":"assistant","text":"Finished task 1;","model":"test/standin"}','model',0,0,0,1.79889961867283678059e+09);
INSERT OR REPLACE INTO "log" VALUES(10,1,'{"role":"user","text":"task 2;","context":"[Sat 2027-01-02 15:20 Europe/Berlin]"}','owner',0,0,0,1.7988996187293264866e+09);
INSERT OR REPLACE INTO "log" VALUES(11,1,'{"role":"assistant","requests":[{"id":"call_2b824c64cfa54553800219c0","name":"schedule","arguments":{"prompt":"water the plants","cron":"0 9 1 1 *"}}],"model":"test/standin"}','model',0,0,0,1.79889961873751306532e+09);
INSERT OR REPLACE INTO "log" VALUES(12,1,'{"role":"tool","text":"Schedule 1: water the plants\nPrompt · At 09:00 on January 1 (Europe/Berlin)\nNext run: 2028-01-01T09:00:00+01:00, in ask mode","answers":"call_2b824c64cfa54553800219c0"}','schedule',0,0,0,1.79889961883499169348e+09);
INSERT OR REPLACE INTO "log" VALUES(13,1,'{"role":"assistant","text":"Finished task 2;","model":"test/standin"}','model',0,0,0,1.79889961885682559015e+09);
INSERT OR REPLACE INTO "log" VALUES(14,1,'{"role":"user","text":"task 3;","context":"[Sat 2027-01-02 15:20 Europe/Berlin]"}','owner',0,0,0,1.79889961889011049276e+09);
INSERT OR REPLACE INTO "log" VALUES(15,1,'{"role":"assistant","requests":[{"id":"call_1d9a75493b2b4305958d75ad","name":"shell","arguments":{"command":"touch granted"}}],"model":"test/standin"}','model',0,0,0,1.79889961889755320553e+09);
INSERT OR REPLACE INTO "log" VALUES(16,1,'{"role":"tool","text":"[No output]","answers":"call_1d9a75493b2b4305958d75ad"}','shell',0,1,0,1.79889961901292800899e+09);
INSERT OR REPLACE INTO "log" VALUES(17,1,'{"role":"assistant","text":"Finished task 3;","model":"test/standin"}','model',0,0,0,1.79889961903554606442e+09);
INSERT OR REPLACE INTO "log" VALUES(18,1,'{"role":"user","text":"make a folder","context":"[Sat 2027-01-02 15:20 Europe/Berlin]"}','owner',0,0,0,1.79889961906220912932e+09);
INSERT OR REPLACE INTO "log" VALUES(19,1,'{"role":"assistant","requests":[{"id":"call_1eef704edb604ce889ceb87a","name":"shell","arguments":{"command":"mkdir made"}}],"model":"test/standin"}','model',0,0,0,1.79889961907092332839e+09);
INSERT OR REPLACE INTO "calls" VALUES(1,1,'{"id":"call_ae7bd7edf9a14d7692f95a4e","name":"remember","arguments":{"text":"The cat is called Miso"},"replay":{}}','{folder}/workspace','done','remember: fact, for every chat',NULL,NULL,NULL,0,1,NULL,'local','0fffdb4ca9970976f55dfe6a391683c40a5ef8c76e7b9cbbb610c124c91ec8e9');
INSERT OR REPLACE INTO "calls" VALUES(2,2,'{"id":"call_f81f0e16b9b845f88bb8c7aa","name":"write_page","arguments":{"name":"plants","html":"<p>Fern</p>"},"replay":{}}','{folder}/workspace','done','write_page: plants',NULL,NULL,NULL,0,1,NULL,'local','58d32becdcd4db988a436eed24479d06193ce7c73df76d2c7e6f9599c9444bdb');
INSERT OR REPLACE INTO "calls" VALUES(3,3,'{"id":"call_2b824c64cfa54553800219c0","name":"schedule","arguments":{"prompt":"water the plants","cron":"0 9 1 1 *"},"replay":{}}','{folder}/workspace','done','schedule: At 09:00 on January 1 (Europe/Berlin)','i3gB9dUNLH_Q','{"title":"Add a schedule","subject":"At 09:00 on January 1 (Europe/Berlin)","detail":"water the plants","language":"","seal":"e2059b3bae6beae0aa98ac449821888dc23939fb77dad27ad85547e8d078dddf","reason":"Next runs:\nSat 2028-01-01 09:00\nMon 2029-01-01 09:00\nTue 2030-01-01 09:00","always":[],"this_run":null,"schedule_id":null,"covers":null,"app":"","editable":null,"question":null}',NULL,0,0,NULL,'local','4765963bbdf4ca830ec7e7e71965d326cfd89f6f87d023bd7bcbdf96957be5a8');
INSERT OR REPLACE INTO "calls" VALUES(4,4,'{"id":"call_1d9a75493b2b4305958d75ad","name":"shell","arguments":{"command":"touch granted"},"replay":{}}','{folder}/workspace','done','shell: touch granted','OI-bwTMn0zAn','{"title":"Run a command","subject":"","detail":"touch granted","language":"bash","seal":"39f7297ae38e717c328115873411785d68de11020ae629c59b87fe25ecd78d4d","reason":"","always":[{"tool":"shell","reach":"prefix","pattern":"touch"}],"this_run":null,"schedule_id":null,"covers":null,"app":"","editable":"command","question":null}',NULL,0,0,'4049 1585502 9f43f299bbaa3143','local','36a9b401516b05316863eb6e212a82dabd32db2dea9ee7e47c6d301abf468e8b');
INSERT OR REPLACE INTO "calls" VALUES(5,5,'{"id":"call_1eef704edb604ce889ceb87a","name":"shell","arguments":{"command":"mkdir made"},"replay":{}}','{folder}/workspace','waiting','','X0oibwENRmoQ','{"title":"Run a command","subject":"","detail":"mkdir made","language":"bash","seal":"279a5fc692878135bf3dec7759263b1701224ea4c2f730c7a161fbb518f1bd7d","reason":"","always":[{"tool":"shell","reach":"prefix","pattern":"mkdir"}],"this_run":null,"schedule_id":null,"covers":null,"app":"","editable":"command","question":null}',NULL,0,0,NULL,'local',NULL);
INSERT OR REPLACE INTO "grants" VALUES(1,'shell','prefix','touch','{folder}/workspace',0);
INSERT OR REPLACE INTO "schedules" VALUES(1,'prompt','water the plants','{}','{"kind":"cron","spec":"0 9 1 1 *","zone":"Europe/Berlin","pinned":false}','telegram',0,'ask',NULL,1,'{}',NULL,0,1,'always','[]','',0,0,'',1.79889961879983615875e+09,1830326400.0);
INSERT OR REPLACE INTO "shown" VALUES('memory:1',0,'c249b1c3706f634375731c6a6689445ba63126e3e5b0536ca2190f5751b8b219',2,0);
INSERT OR REPLACE INTO "shown" VALUES('answer:1:0',0,'a31a4246bf0ece7f4ab9eb52196e780d0b9843c63edc90e6f07e22293e8b787f',3,0);
INSERT OR REPLACE INTO "shown" VALUES('7Qm9_rl_Kyv8',-3,'0e5f38dea51a26e45e89aede064a7e81aa54a7da9d4113595ce4c10b19003730605d4ed068e9d3266afa4f3801a8f94242eebc005bc151d82c86ff3f41176294',5,0);
INSERT OR REPLACE INTO "shown" VALUES('answer:2:0',0,'7b952469029434c6eb695f15e10fb91d383d5867bb527edd741436964324dde3',6,0);
INSERT OR REPLACE INTO "shown" VALUES('1ro7j-HZGHjN',0,'3f194158ff5572ed3d38da36d8510644cc52cd96566b73c0530c8afac17122ec',8,0);
INSERT OR REPLACE INTO "shown" VALUES('i3gB9dUNLH_Q',0,'27cfab131ddf8b8accc200511917176fca0db10cdd114568f1a9143c2396385c',10,0);
INSERT OR REPLACE INTO "shown" VALUES('answer:3:0',0,'695199fbd58ce691aeeed95c5598e94e01be78dff7073db54162cbdee297f52f',11,0);
INSERT OR REPLACE INTO "shown" VALUES('OI-bwTMn0zAn',0,'dde4c540cb3e3fe2cec34004b227d6394f7c950cd45a8dfe9c1e76c86af0234d',13,0);
INSERT OR REPLACE INTO "shown" VALUES('answer:4:0',0,'3e846b01ed954a6770f4e7c1d0b98f59c9cb132d09930f9a74484c8ac7d6edc9',14,0);
INSERT OR REPLACE INTO "shown" VALUES('X0oibwENRmoQ',0,'b3d6913a9e4c5617ca4cf95a9d40b5939f364a9b549cc00e67cefa53dd3fb313',16,0);
INSERT OR REPLACE INTO "checkpoints" VALUES(1,4,1,'local','{folder}/workspace','4b825dc642cb6eb9a060e54bf8d69288fbee4904',NULL,1.79889961901261186605e+09,0,X'',X'',X'',0,0);
INSERT OR REPLACE INTO "evidence" VALUES(1,4,4,'{folder}/workspace','edit','',0,0);
INSERT OR REPLACE INTO "pages" VALUES(1,'plants',1,1.79889961863501930241e+09,0,'2:2','<p>Fern</p>');
INSERT OR REPLACE INTO "memories" VALUES(1,'The cat is called Miso','fact',NULL,0);
INSERT OR REPLACE INTO "memory_index_data" VALUES(1,X'0106');
INSERT OR REPLACE INTO "memory_index_data" VALUES(10,X'000000000101010001010101');
INSERT OR REPLACE INTO "memory_index_data" VALUES(137438953473,X'00000034053063616C6C0102060301740102040104666163740102020102697301020501046D69736F0102070103746865010203040906090709');
INSERT OR REPLACE INTO "memory_index_idx" VALUES(1,X'',2);
INSERT OR REPLACE INTO "memory_index_docsize" VALUES(1,X'06');
INSERT OR REPLACE INTO "memory_index_config" VALUES('version',4);
INSERT OR REPLACE INTO "log_index_data" VALUES(1,X'');
INSERT OR REPLACE INTO "log_index_data" VALUES(10,X'00000000000000');
INSERT OR REPLACE INTO "log_index_config" VALUES('version',4);
CREATE UNIQUE INDEX "idx__sqlite_migrations_migration_set_name"
    ON "_sqlite_migrations" ("migration_set", "name");
CREATE INDEX inbox_by_state ON inbox (state, at);
CREATE UNIQUE INDEX current_chats ON chats (channel, topic) WHERE current;
CREATE INDEX runs_by_chat ON runs (chat_id);
CREATE UNIQUE INDEX unfinished_runs ON runs (chat_id) WHERE state != 'ended';
CREATE INDEX usage_by_day ON usage (day);
CREATE INDEX usage_by_chat ON usage (chat_id);
CREATE INDEX usage_by_run ON usage (run_id);
CREATE INDEX usage_by_model ON usage (model);
CREATE INDEX log_by_chat ON log (chat_id);
CREATE INDEX untrusted_log ON log (chat_id) WHERE untrusted;
CREATE INDEX local_log ON log (chat_id) WHERE local;
CREATE INDEX calls_by_run ON calls (run_id, state);
CREATE INDEX chats_by_shelf ON chats (shelf) WHERE parent_id IS NULL AND NOT scheduled;
CREATE INDEX chats_by_parent ON chats (parent_id) WHERE parent_id IS NOT NULL;
CREATE INDEX chats_by_subject ON chats (about) WHERE about IS NOT NULL;
CREATE INDEX schedules_by_due ON schedules (next_due) WHERE NOT paused;
CREATE INDEX waiting_occurrences ON occurrences (due) WHERE state = 'waiting';
CREATE INDEX occurrences_by_due ON occurrences (due);
CREATE INDEX occurrences_by_run ON occurrences (run_id) WHERE run_id IS NOT NULL;
CREATE INDEX unseen_results ON occurrences (id) WHERE unseen IS NOT NULL;
CREATE INDEX triggers ON schedules (id) WHERE json_type(details, '$.trigger') NOTNULL;
CREATE INDEX shown_by_message ON shown (message_id);
