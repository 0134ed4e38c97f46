-- The tables of version 1 are set aside, and those of version 2 made.
DROP INDEX IF EXISTS transcript_turns_by_time;
DROP INDEX IF EXISTS transcript_compactions_by_session;
DROP INDEX IF EXISTS logged_turns_by_time;
DROP INDEX IF EXISTS logged_turns_by_session;
DROP INDEX IF EXISTS spending_by_time;
DROP INDEX IF EXISTS spending_by_session;
DROP INDEX IF EXISTS quota_readings_by_time;
ALTER TABLE cost_states RENAME TO old_cost_states;
ALTER TABLE files RENAME TO old_files;
ALTER TABLE logged_compactions RENAME TO old_logged_compactions;
ALTER TABLE logged_turns RENAME TO old_logged_turns;
ALTER TABLE model_names RENAME TO old_model_names;
ALTER TABLE quarters RENAME TO old_quarters;
ALTER TABLE quota_readings RENAME TO old_quota_readings;
ALTER TABLE responses RENAME TO old_responses;
ALTER TABLE running_totals RENAME TO old_running_totals;
ALTER TABLE sessions RENAME TO old_sessions;
ALTER TABLE spending RENAME TO old_spending;
ALTER TABLE transcript_compactions RENAME TO old_transcript_compactions;
ALTER TABLE transcript_turns RENAME TO old_transcript_turns;

CREATE TABLE files (
  kind TEXT, key TEXT, account TEXT, sessions TEXT, stamp TEXT, size INTEGER, offset INTEGER, mark TEXT,
  PRIMARY KEY (kind, key)
) WITHOUT ROWID;
CREATE TABLE sessions (
  id TEXT PRIMARY KEY, account TEXT, name TEXT, project TEXT, origin TEXT, branch TEXT, last REAL, is_headless INTEGER
) WITHOUT ROWID;
CREATE INDEX sessions_by_last ON sessions (last);
CREATE TABLE model_names (id TEXT PRIMARY KEY, name TEXT) WITHOUT ROWID;
CREATE TABLE agent_types (session TEXT, agent TEXT, type TEXT, PRIMARY KEY (session, agent)) WITHOUT ROWID;
CREATE TABLE responses (
  key INTEGER UNIQUE, session TEXT, is_copy INTEGER, time REAL, model TEXT, agent TEXT, message INTEGER,
  file INTEGER, input INTEGER, output INTEGER, written INTEGER, read INTEGER, weight REAL,
  on_rebuild INTEGER, on_start INTEGER, on_results INTEGER, on_prompts INTEGER, lost INTEGER, cause TEXT, pause REAL
);
CREATE INDEX responses_by_session ON responses (session, time);
CREATE TABLE quarters (
  session TEXT, time REAL, model TEXT, input INTEGER, output INTEGER, written INTEGER, read INTEGER, weight REAL,
  PRIMARY KEY (session, time, model)
) WITHOUT ROWID;
CREATE TABLE cost_states (
  session TEXT, started REAL, total REAL, after REAL, by_model TEXT,
  PRIMARY KEY (session, started, total)
) WITHOUT ROWID;
CREATE TABLE turns (
  id INTEGER PRIMARY KEY, session TEXT, number INTEGER, start REAL, time REAL, model TEXT,
  tokens INTEGER, peak INTEGER, delta INTEGER, growth INTEGER, compaction TEXT,
  response INTEGER UNIQUE, cause TEXT, sources TEXT,
  series TEXT, logged_number INTEGER, project TEXT, window INTEGER, cost REAL, total REAL, five_hour REAL, seven_day REAL
);
CREATE INDEX turns_by_time ON turns (time);
CREATE INDEX turns_by_session ON turns (session);
CREATE TABLE compactions (
  session TEXT, identity TEXT, is_recorded INTEGER, time REAL, trigger TEXT, before INTEGER, after INTEGER,
  PRIMARY KEY (session, identity)
) WITHOUT ROWID;
CREATE TABLE spending (session TEXT, time REAL, model TEXT, dollars REAL);
CREATE INDEX spending_by_time ON spending (time);
CREATE INDEX spending_by_session ON spending (session);
CREATE TABLE running_totals (series TEXT PRIMARY KEY, total REAL) WITHOUT ROWID;
CREATE TABLE quota_readings (account TEXT, name TEXT, time REAL, percent REAL, resets_at REAL);
CREATE INDEX quota_readings_by_time ON quota_readings (time);

-- What came from our log is left out, and no cursor is kept, so that all that is still there is read again.

INSERT INTO files SELECT 'transcript', key, account, session, '', 0, 0, '' FROM old_files WHERE kind = 'usage';
INSERT INTO sessions SELECT *, NULL FROM old_sessions;
INSERT INTO model_names SELECT * FROM old_model_names;
INSERT INTO cost_states SELECT * FROM old_cost_states;

INSERT INTO responses (key, session, is_copy, time, model, input, output, written, read, weight)
SELECT *, input + 5 * output + 1.25 * written + 0.1 * read FROM old_responses ORDER BY session, time;

INSERT INTO quarters SELECT *, input + 5 * output + 1.25 * written + 0.1 * read FROM old_quarters;

-- Of two sessions in one file, only the later one was listed.
INSERT OR IGNORE INTO sessions (id, last) SELECT session, max(time) FROM old_responses GROUP BY session;

-- A fork's inherited turns belong to its parent.
INSERT OR IGNORE INTO turns (
  session, number, start, time, model, tokens, peak, delta, growth, compaction, response, cause, sources
)
SELECT session, turn, start, time, model, tokens, peak, delta, growth, compaction, response, cause, sources
FROM old_transcript_turns AS turn
WHERE EXISTS (SELECT 1 FROM old_responses WHERE key = turn.response AND session = turn.session);

INSERT OR IGNORE INTO compactions
SELECT session, printf('%.3f %d', time, before), 1, time, trigger, before, NULL FROM old_transcript_compactions AS old
WHERE EXISTS (SELECT 1 FROM turns WHERE session = old.session AND number = old.turn);

DROP TABLE old_cost_states;
DROP TABLE old_files;
DROP TABLE old_logged_compactions;
DROP TABLE old_logged_turns;
DROP TABLE old_model_names;
DROP TABLE old_quarters;
DROP TABLE old_quota_readings;
DROP TABLE old_responses;
DROP TABLE old_running_totals;
DROP TABLE old_sessions;
DROP TABLE old_spending;
DROP TABLE old_transcript_compactions;
DROP TABLE old_transcript_turns;
