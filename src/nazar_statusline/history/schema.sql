-- The index: numbers and short names. No conversation text, and no path. Times are epoch seconds.
-- A change here needs a step in migrations/.

-- How far each file was read. `key` is a day file's name, or the digest of a transcript's path.
-- `sessions` are those that a transcript holds, one a line. The last four columns are a cursor.
CREATE TABLE files (
  kind TEXT, key TEXT, account TEXT, sessions TEXT, stamp TEXT, size INTEGER, offset INTEGER, mark TEXT,
  PRIMARY KEY (kind, key)
) WITHOUT ROWID;

-- `name` is the user's and `title` the client's. `origin` is a digest of the project's folder, and tells two projects
-- of one name apart. `parent` is the session that a fork copied. `optional_start` is the tokens of MCP servers and
-- memory files, where the plugin has measured them.
CREATE TABLE sessions (
  id TEXT PRIMARY KEY, account TEXT, name TEXT, project TEXT, origin TEXT, branch TEXT, last REAL, is_headless INTEGER,
  title TEXT, parent TEXT, optional_start INTEGER
) WITHOUT ROWID;
CREATE INDEX sessions_by_last ON sessions (last);
CREATE INDEX sessions_by_project ON sessions (project, origin);
CREATE INDEX sessions_by_parent ON sessions (parent) WHERE parent IS NOT NULL;
-- For a session that has changed its folder, each project from the time at which it went there.
CREATE TABLE moves (session TEXT, time REAL, project TEXT, origin TEXT, PRIMARY KEY (session, time)) WITHOUT ROWID;
CREATE TABLE model_names (id TEXT PRIMARY KEY, name TEXT) WITHOUT ROWID;
CREATE TABLE agent_types (session TEXT, agent TEXT, type TEXT, PRIMARY KEY (session, agent)) WITHOUT ROWID;

-- The ledger: each response once, over all files. `ResponseRow` in ledger/rows.py describes the columns.
CREATE TABLE responses (
  key INTEGER UNIQUE, session TEXT, is_copy INTEGER, time REAL,
  model TEXT, agent TEXT, message INTEGER, file INTEGER, credential TEXT,
  input INTEGER, output INTEGER, written INTEGER, written_for_an_hour INTEGER, read INTEGER,
  web_searches INTEGER, is_fast INTEGER, is_us_only INTEGER,
  requested_at REAL, context INTEGER, read_start INTEGER, read_results INTEGER, read_prompts INTEGER,
  fresh_start INTEGER, fresh_results INTEGER, fresh_prompts INTEGER, lost INTEGER, cause TEXT, pause REAL,
  price REAL, weight REAL, cost REAL
);
CREATE INDEX responses_by_session ON responses (session, time);

-- The ledger, added up for each quarter of an hour.
CREATE TABLE quarters (
  session TEXT, time REAL, model TEXT, input INTEGER, output INTEGER, written INTEGER, read INTEGER,
  cost REAL, lacks_a_cost INTEGER,
  PRIMARY KEY (session, time, model)
) WITHOUT ROWID;
CREATE INDEX quarters_by_time ON quarters (time);

-- Sessions whose costs and quarters have yet to be worked out again, and what all of them were worked out from.
CREATE TABLE unsettled (session TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE basis (name TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;

-- The client's running total as a process ended. `after` is the time of the last response before it.
CREATE TABLE cost_states (
  session TEXT, started REAL, total REAL, after REAL, by_model TEXT, tokens INTEGER, has_unknown_model INTEGER,
  PRIMARY KEY (session, started, total)
) WITHOUT ROWID;
CREATE INDEX cost_states_by_start ON cost_states (started);

-- Requests that were refused, as the window `name` was used up.
CREATE TABLE limit_hits (
  time REAL, session TEXT, name TEXT, resets_at REAL, PRIMARY KEY (time, session, name)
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
CREATE INDEX compactions_by_time ON compactions (time);

-- From our own log. `total` is the client's running total, and `is_first` marks the first that we saw of a process.
CREATE TABLE spending (
  session TEXT, time REAL, model TEXT, added REAL, total REAL, context INTEGER, is_first INTEGER, began REAL
);
CREATE INDEX spending_by_time ON spending (time);
CREATE INDEX spending_by_session ON spending (session);
CREATE TABLE running_totals (series TEXT PRIMARY KEY, total REAL) WITHOUT ROWID;
CREATE TABLE quota_readings (account TEXT, name TEXT, time REAL, percent REAL, resets_at REAL, session TEXT);
CREATE INDEX quota_readings_by_time ON quota_readings (time);
