-- Fills the new tables from those of version 1, which have been given the prefix `old_`. What came from our log is left
-- out, and no cursor is kept, so that the log and every transcript that is still there are read again.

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
