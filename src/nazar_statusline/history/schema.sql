-- The index: numbers and short names. No conversation text, and no path. Times are epoch seconds.

-- How far each file was read. `key` is a day file's name, or the digest of a transcript's path.
-- `sessions` are those that a transcript holds, one a line. The last four columns are a cursor.
CREATE TABLE files (
  kind TEXT, key TEXT, account TEXT, sessions TEXT, stamp TEXT, size INTEGER, offset INTEGER, mark TEXT,
  PRIMARY KEY (kind, key)
) WITHOUT ROWID;

-- `origin` is a digest of the project's folder, and tells two projects of one name apart.
CREATE TABLE sessions (
  id TEXT PRIMARY KEY, account TEXT, name TEXT, project TEXT, origin TEXT, branch TEXT, last REAL, is_headless INTEGER
) WITHOUT ROWID;
CREATE INDEX sessions_by_last ON sessions (last);

CREATE TABLE model_names (id TEXT PRIMARY KEY, name TEXT) WITHOUT ROWID;
CREATE TABLE agent_types (session TEXT, agent TEXT, type TEXT, PRIMARY KEY (session, agent)) WITHOUT ROWID;

-- Each response once, over all files. `key` and `message` are digests of its ids, and `agent` is null in a main
-- conversation. The four `on_` columns say where its weight went, and the last three describe a rebuild of the cache.
CREATE TABLE responses (
  key INTEGER UNIQUE, session TEXT, is_copy INTEGER, time REAL, model TEXT, agent TEXT, message INTEGER,
  file INTEGER, input INTEGER, output INTEGER, written INTEGER, read INTEGER, weight REAL,
  on_rebuild INTEGER, on_start INTEGER, on_results INTEGER, on_prompts INTEGER, lost INTEGER, cause TEXT, pause REAL
);
CREATE INDEX responses_by_session ON responses (session, time);

-- The same tokens, added up for each quarter of an hour.
CREATE TABLE quarters (
  session TEXT, time REAL, model TEXT, input INTEGER, output INTEGER, written INTEGER, read INTEGER, weight REAL,
  PRIMARY KEY (session, time, model)
) WITHOUT ROWID;

-- The client's running total as a process ended. `after` is the time of the last response before it.
CREATE TABLE cost_states (
  session TEXT, started REAL, total REAL, after REAL, by_model TEXT,
  PRIMARY KEY (session, started, total)
) WITHOUT ROWID;

-- A turn as it ended. One that a transcript has is known by its first `response`, and one that our log has by its
-- `series` and `logged_number`. A series ends when a session's state is forgotten.
CREATE TABLE turns (
  id INTEGER PRIMARY KEY, session TEXT, number INTEGER, start REAL, time REAL, model TEXT,
  tokens INTEGER, peak INTEGER, delta INTEGER, growth INTEGER, compaction TEXT,
  response INTEGER UNIQUE, cause TEXT, sources TEXT,
  series TEXT, logged_number INTEGER, project TEXT, window INTEGER, cost REAL, total REAL, five_hour REAL, seven_day REAL
);
CREATE INDEX turns_by_time ON turns (time);
CREATE INDEX turns_by_session ON turns (session);

-- `before` and `after` are the sizes of the context. Only a transcript's record has the first.
CREATE TABLE compactions (
  session TEXT, identity TEXT, is_recorded INTEGER, time REAL, trigger TEXT, before INTEGER, after INTEGER,
  PRIMARY KEY (session, identity)
) WITHOUT ROWID;

-- From our own log.
CREATE TABLE spending (session TEXT, time REAL, model TEXT, dollars REAL);
CREATE INDEX spending_by_time ON spending (time);
CREATE INDEX spending_by_session ON spending (session);
CREATE TABLE running_totals (series TEXT PRIMARY KEY, total REAL) WITHOUT ROWID;
CREATE TABLE quota_readings (account TEXT, name TEXT, time REAL, percent REAL, resets_at REAL);
CREATE INDEX quota_readings_by_time ON quota_readings (time);
