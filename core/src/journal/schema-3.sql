-- Every episode belongs to an incident. incidents/group.rs fills that in, and the incidents' figures, before each commit.
ALTER TABLE episodes ADD COLUMN incident INTEGER;
-- A bit for each precursor::Ambient in the two minutes before. NULL if too little of them was heard.
ALTER TABLE episodes ADD COLUMN sounds_before INTEGER;
-- Only for a missed episode: the child made no sound.
ALTER TABLE episodes ADD COLUMN silent INTEGER NOT NULL DEFAULT 0;
-- How far piped.rs has moved it back. What a profile learned during it still has the time that it had before.
ALTER TABLE episodes ADD COLUMN moved_ms INTEGER NOT NULL DEFAULT 0;
CREATE INDEX episodes_by_incident ON episodes (incident, start_ms);
CREATE INDEX episodes_by_time ON episodes (start_ms, end_ms, verdict);

-- An incident's notes and tags are those of its episodes. tags.kind may now also be 'behaviour', 'followed', 'setting',
-- 'seen_by' or 'intensity'.
CREATE TABLE incidents (
    id INTEGER PRIMARY KEY,
    -- From the start of its first episode to the end of its last, whatever their verdicts.
    first_ms INTEGER NOT NULL,
    last_ms INTEGER NOT NULL,
    -- When the run began, if it was heard in a recording that was piped to a listener.
    piped_ms INTEGER,
    -- What a caregiver has changed.
    is_split INTEGER NOT NULL DEFAULT 0,
    corrected_start_ms INTEGER,
    corrected_end_ms INTEGER,
    -- Figures that follow from the above and from its episodes.
    start_ms INTEGER NOT NULL DEFAULT 0,
    offset_s INTEGER NOT NULL DEFAULT 0,
    end_ms INTEGER NOT NULL DEFAULT 0,
    state TEXT NOT NULL DEFAULT 'closed',
    verdict TEXT,
    silent INTEGER NOT NULL DEFAULT 0,
    episodes INTEGER NOT NULL DEFAULT 0,
    protest_ms INTEGER NOT NULL DEFAULT 0,
    kinds INTEGER NOT NULL DEFAULT 0,
    peak_dbfs REAL,
    before_dbfs REAL,
    rise_db REAL,
    sounds_before INTEGER,
    has_record INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX incidents_by_local_time ON incidents (start_ms + offset_s * 1000, sounds_before, verdict, has_record);
CREATE INDEX incidents_by_time ON incidents (start_ms);
CREATE INDEX incidents_by_extent ON incidents (last_ms, first_ms);
CREATE INDEX incidents_as_heard ON incidents (coalesce(piped_ms, start_ms), start_ms);

-- The incidents whose figures are out of date. It is empty between transactions.
CREATE TABLE stale_incidents (id INTEGER) STRICT;
CREATE TRIGGER episode_changed AFTER UPDATE ON episodes WHEN old.incident IS NOT NULL BEGIN
    INSERT INTO stale_incidents VALUES (old.incident), (new.incident);
END;
CREATE TRIGGER episode_deleted AFTER DELETE ON episodes BEGIN
    INSERT INTO stale_incidents VALUES (old.incident);
END;

-- The control for precursors. hour is the local hour since 1970. with_sound has a little-endian u16 for each
-- precursor::Ambient.
CREATE TABLE control (
    id INTEGER PRIMARY KEY,
    hour INTEGER NOT NULL,
    minutes INTEGER NOT NULL,
    with_sound BLOB NOT NULL,
    listener INTEGER,
    recording INTEGER REFERENCES recordings ON DELETE CASCADE
) STRICT;
CREATE INDEX control_by_hour ON control (hour);

-- day is the local day, as in 2026-03-14. A phase lasts until the next row, and one without a name is no phase.
CREATE TABLE day_notes (day TEXT PRIMARY KEY, note TEXT NOT NULL) STRICT;
CREATE TABLE phases (day TEXT PRIMARY KEY, name TEXT) STRICT;

-- See alerts::Draw.
CREATE TABLE decisions (
    alert INTEGER PRIMARY KEY REFERENCES alerts ON DELETE CASCADE,
    participant TEXT NOT NULL,
    number INTEGER,
    message TEXT NOT NULL,
    message_probability REAL NOT NULL,
    treated INTEGER NOT NULL,
    probability REAL NOT NULL,
    outcome_minutes INTEGER NOT NULL
) STRICT;

-- The listeners whose stream has run ahead of the clock, and by how much. See piped.rs.
CREATE TABLE piped (listener INTEGER PRIMARY KEY, began_ms INTEGER NOT NULL, lead_ms INTEGER NOT NULL) STRICT;

-- 'raised' or 'held_back' for an alert about protest, or 'deaf', so that a report need not read each body.
-- A body's texts have their quotation marks escaped, so they cannot match.
ALTER TABLE alerts ADD COLUMN counted_as TEXT;
UPDATE alerts SET counted_as = CASE
    WHEN instr(body, '"kind":"deaf"') THEN 'deaf'
    WHEN NOT (instr(body, '"kind":"sustained"') OR instr(body, '"kind":"repeated"') OR instr(body, '"kind":"scream"')
        OR instr(body, '"kind":"escalation"')) THEN NULL
    WHEN instr(body, '"held_back":null') THEN 'raised'
    ELSE 'held_back'
END;
CREATE INDEX alerts_by_local_time ON alerts (start_ms + offset_s * 1000, counted_as, acknowledged_ms);
CREATE INDEX alerts_by_episode ON alerts (episode) WHERE episode IS NOT NULL;
