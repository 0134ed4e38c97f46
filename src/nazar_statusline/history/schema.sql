-- The index: numbers and short names. No conversation text, and no path. Times are epoch seconds.

-- How far each file was read. `key` is a day file's name, or the digest of a transcript's path.
-- `mark` is a digest of the bytes before `offset`, which shows that a file was replaced.
CREATE TABLE files (
  kind TEXT, key TEXT, account TEXT, session TEXT, stamp TEXT, offset INTEGER, mark TEXT,
  PRIMARY KEY (kind, key)
) WITHOUT ROWID;

-- `origin` is a digest of the project's folder, and tells two projects of one name apart.
CREATE TABLE sessions (
  id TEXT PRIMARY KEY, account TEXT, name TEXT, project TEXT, origin TEXT, branch TEXT, last REAL
) WITHOUT ROWID;

CREATE TABLE model_names (id TEXT PRIMARY KEY, name TEXT) WITHOUT ROWID;

-- From the transcripts. `key` is a digest of the response's ids, so that it is here once over all files.
CREATE TABLE responses (
  key INTEGER PRIMARY KEY, session TEXT, is_copy INTEGER, time REAL, model TEXT,
  input INTEGER, output INTEGER, written INTEGER, read INTEGER
);

-- The same tokens, added up for each quarter of an hour.
CREATE TABLE quarters (
  session TEXT, time REAL, model TEXT, input INTEGER, output INTEGER, written INTEGER, read INTEGER,
  PRIMARY KEY (session, time, model)
) WITHOUT ROWID;

-- The client's running total as a process ended. `after` is the time of the last response before it.
CREATE TABLE cost_states (
  session TEXT, started REAL, total REAL, after REAL, by_model TEXT,
  PRIMARY KEY (session, started, total)
) WITHOUT ROWID;

-- `response` is the turn's first, and shows whether a fork has only inherited the turn.
CREATE TABLE transcript_turns (
  session TEXT, turn INTEGER, response INTEGER, start REAL, time REAL, model TEXT,
  tokens INTEGER, peak INTEGER, delta INTEGER, growth INTEGER, cause TEXT, sources TEXT, compaction TEXT,
  PRIMARY KEY (session, turn)
) WITHOUT ROWID;
CREATE INDEX transcript_turns_by_time ON transcript_turns (time);

CREATE TABLE transcript_compactions (session TEXT, time REAL, trigger TEXT, before INTEGER, turn INTEGER);
CREATE INDEX transcript_compactions_by_session ON transcript_compactions (session);

-- From our own log. A `series` ends when a session's state is forgotten, after which its turns count from 1 again.
CREATE TABLE logged_turns (
  id INTEGER PRIMARY KEY, session TEXT, series TEXT, turn INTEGER, time REAL, model TEXT, project TEXT,
  tokens INTEGER, delta INTEGER, growth INTEGER, peak INTEGER, window INTEGER, cost REAL, total REAL,
  five_hour REAL, seven_day REAL, compaction TEXT
);
CREATE INDEX logged_turns_by_time ON logged_turns (time);
CREATE INDEX logged_turns_by_session ON logged_turns (session, id);

CREATE TABLE logged_compactions (session TEXT, identity TEXT, time REAL, trigger TEXT, PRIMARY KEY (session, identity));

CREATE TABLE spending (session TEXT, time REAL, model TEXT, dollars REAL);
CREATE INDEX spending_by_time ON spending (time);
CREATE INDEX spending_by_session ON spending (session);

CREATE TABLE running_totals (series TEXT PRIMARY KEY, total REAL) WITHOUT ROWID;

CREATE TABLE quota_readings (account TEXT, name TEXT, time REAL, percent REAL, resets_at REAL);
CREATE INDEX quota_readings_by_time ON quota_readings (time);
