-- Version 2 stored weights, at the ratios input 1, output 5, write 1.25, write for an hour 2 and read 0.1. Here they
-- become counts again. Prices follow when the sessions are settled.
DROP INDEX responses_by_session;
ALTER TABLE responses RENAME TO old_responses;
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

-- The start of a context comes from the cache if anything does. The rest of what was read, and of what was fresh, is
-- taken to have the same mix.
INSERT INTO responses
SELECT key, session, is_copy, time, model, agent, message, NULL, NULL, input, output, written, for_an_hour, read, 0, 0, 0,
  NULL, CASE WHEN agent IS NULL AND (on_start IS NOT NULL OR message IS NULL) THEN nullif(input + written + read, 0) END,
  read_start, round((read - read_start) * on_results / rest), round((read - read_start) * on_prompts / rest),
  fresh_start, round((fresh - fresh_start) * on_results / rest), round((fresh - fresh_start) * on_prompts / rest),
  lost, cause, pause, NULL, NULL, NULL
FROM (
  SELECT *, min(fresh, round((on_start - 0.1 * read_start) / fresh_weight)) AS fresh_start,
    max(1.0, on_results + on_prompts, weight - 5 * output - on_rebuild - on_start) AS rest
  FROM (
    SELECT *, min(read, 10 * on_start) AS read_start, max(0, input + written - coalesce(lost, 0)) AS fresh,
      max(1.0, (weight - 5 * output - 0.1 * read) / max(1, input + written)) AS fresh_weight,
      max(0, min(written, round((weight - input - 5 * output - 1.25 * written - 0.1 * read) / 0.75))) AS for_an_hour
    FROM old_responses
  )
);
DROP TABLE old_responses;

ALTER TABLE quarters RENAME TO old_quarters;
CREATE TABLE quarters (
  session TEXT, time REAL, model TEXT, input INTEGER, output INTEGER, written INTEGER, read INTEGER,
  cost REAL, lacks_a_cost INTEGER,
  PRIMARY KEY (session, time, model)
) WITHOUT ROWID;
CREATE INDEX quarters_by_time ON quarters (time);
INSERT INTO quarters SELECT session, time, model, input, output, written, read, NULL, 1 FROM old_quarters;
DROP TABLE old_quarters;

ALTER TABLE sessions ADD COLUMN title TEXT;
ALTER TABLE sessions ADD COLUMN parent TEXT;
ALTER TABLE sessions ADD COLUMN optional_start INTEGER;
ALTER TABLE cost_states ADD COLUMN tokens INTEGER;
ALTER TABLE cost_states ADD COLUMN has_unknown_model INTEGER;
CREATE INDEX sessions_by_project ON sessions (project, origin);
CREATE INDEX sessions_by_parent ON sessions (parent) WHERE parent IS NOT NULL;
CREATE INDEX cost_states_by_start ON cost_states (started);
CREATE INDEX compactions_by_time ON compactions (time);
CREATE TABLE moves (session TEXT, time REAL, project TEXT, origin TEXT, PRIMARY KEY (session, time)) WITHOUT ROWID;
CREATE TABLE limit_hits (
  time REAL, session TEXT, name TEXT, resets_at REAL, PRIMARY KEY (time, session, name)
) WITHOUT ROWID;
CREATE TABLE unsettled (session TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE basis (name TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;

-- Version 2 held of our log only what its files still hold. With no cursor, they and the transcripts are read again.
DELETE FROM files;
DELETE FROM running_totals;
DELETE FROM turns WHERE response IS NULL;
UPDATE turns SET series = NULL, logged_number = NULL;
DELETE FROM quota_readings;
ALTER TABLE quota_readings ADD COLUMN session TEXT;
DROP TABLE spending;
CREATE TABLE spending (
  session TEXT, time REAL, model TEXT, added REAL, total REAL, context INTEGER, is_first INTEGER, began REAL
);
CREATE INDEX spending_by_time ON spending (time);
CREATE INDEX spending_by_session ON spending (session);
