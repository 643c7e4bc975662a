-- What the decision went by at the embedding's moment, as little-endian f32. Earlier episodes have none.
ALTER TABLE embeddings ADD COLUMN inputs BLOB NOT NULL DEFAULT x'';

-- The episodes that began during a seen incident, or within a minute if it is shorter.
CREATE VIEW heard_while_seen AS SELECT episodes.id AS episode, said.id AS seen, said.incident
FROM said JOIN episodes USING (home, run)
WHERE said.kind = 'seen' AND said.start_ms BETWEEN episodes.start_ms - 86400000 AND episodes.start_ms
    AND episodes.start_ms BETWEEN said.start_ms AND max(said.end_ms, said.start_ms + 60000);

-- The episodes whose verdict has changed since the profiles were last told.
CREATE TABLE untaught (episode INTEGER PRIMARY KEY REFERENCES episodes ON DELETE CASCADE) STRICT;
INSERT INTO untaught SELECT id FROM episodes WHERE verdict NOT NULL;
CREATE TRIGGER verdict_changed AFTER UPDATE OF verdict, dismissed_until_ms ON episodes
WHEN (old.verdict, old.dismissed_until_ms) IS NOT (new.verdict, new.dismissed_until_ms) BEGIN
    INSERT INTO untaught VALUES (new.id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER seen_added AFTER INSERT ON said WHEN new.kind = 'seen' BEGIN
    INSERT INTO untaught SELECT episode FROM heard_while_seen WHERE seen = new.id ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER seen_leaving BEFORE UPDATE OF run, start_ms, end_ms ON said WHEN old.kind = 'seen' BEGIN
    INSERT INTO untaught SELECT episode FROM heard_while_seen WHERE seen = old.id ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER seen_moved AFTER UPDATE OF run, start_ms, end_ms ON said WHEN new.kind = 'seen' BEGIN
    INSERT INTO untaught SELECT episode FROM heard_while_seen WHERE seen = new.id ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER seen_deleted BEFORE DELETE ON said WHEN old.kind = 'seen' BEGIN
    INSERT INTO untaught SELECT episode FROM heard_while_seen WHERE seen = old.id ON CONFLICT DO NOTHING;
END;
