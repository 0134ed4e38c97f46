-- What the index has beside the ledger's own tables, which are made from the types in ledger/rows.py.
CREATE INDEX sessions_by_time ON sessions (time);
CREATE INDEX sessions_by_project ON sessions (project, origin, machine);
CREATE INDEX sessions_by_account ON sessions (machine, account, login, local_account);
CREATE INDEX endings ON statements (session, time) WHERE kind = 'ending';
CREATE INDEX refusals ON statements (session, time) WHERE kind = 'refusal';
CREATE INDEX five_hour_used_up ON statements (session, time) WHERE five_hour >= 100;
CREATE INDEX seven_day_used_up ON statements (session, time) WHERE seven_day >= 100;
CREATE TABLE kept_answers (question, until, answer, UNIQUE (until, question));
-- `written_at` is that of a machine's newest file in the sync folder, and `others` what that says of its other files.
CREATE TABLE machines (machine PRIMARY KEY, name, written_at, others) WITHOUT ROWID;
CREATE TABLE model_names (id PRIMARY KEY, name) WITHOUT ROWID;

-- The ledger, added up for each quarter of an hour.
CREATE TABLE quarters (
  session, time, machine, model, input, output, written, read, cost, lacks_a_cost,
  PRIMARY KEY (session, time, machine, model)
) WITHOUT ROWID;

-- What has changed since a time, and is still to be settled, or to be written to the archive.
CREATE TABLE unsettled (session PRIMARY KEY, since) WITHOUT ROWID;
CREATE TABLE unarchived (machine, day, since, PRIMARY KEY (machine, day)) WITHOUT ROWID;
-- What the figures were worked out from, such as the price table.
CREATE TABLE basis (name PRIMARY KEY, value) WITHOUT ROWID;

-- How far each file was read: a cursor, the sessions that it holds, one a line, and the state of its reader.
CREATE TABLE files (kind, key, offset, size, stamp, mark, sessions, state, UNIQUE (kind, key))
