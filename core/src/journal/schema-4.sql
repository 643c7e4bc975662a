-- The decision's probability, and whether that was too low to be believed. Earlier episodes have none, and are believed.
ALTER TABLE episodes ADD COLUMN probability REAL;
ALTER TABLE episodes ADD COLUMN unsure INTEGER NOT NULL DEFAULT 0;
CREATE INDEX episodes_to_group ON episodes (start_ms) WHERE incident IS NULL AND (NOT unsure OR verdict IS 'right');
CREATE TRIGGER episode_doubted AFTER UPDATE OF unsure, verdict ON episodes
WHEN new.unsure AND new.verdict IS NOT 'right' AND new.incident NOT NULL BEGIN
    UPDATE episodes SET incident = NULL WHERE id = new.id;
END;
