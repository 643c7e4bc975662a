-- What was heard is kept apart from what people said, and incidents are computed from both. upgrade.rs then moves the
-- caregivers' words out of the older tables, and drops those.
DROP TRIGGER episode_changed;
DROP TRIGGER episode_deleted;
DROP TABLE stale_incidents;
DROP INDEX incidents_by_local_time;
DROP INDEX incidents_by_time;
DROP INDEX incidents_as_heard;
DROP INDEX episodes_by_local_time;
DROP INDEX episodes_by_time;
DROP INDEX control_by_hour;
ALTER TABLE incidents RENAME TO old_incidents;

-- A row's home is 0 if it is of this device. Its row here has the id that other journals know it by.
CREATE TABLE homes (home INTEGER PRIMARY KEY, id INTEGER NOT NULL, name TEXT) STRICT;
INSERT INTO homes VALUES (0, random(), NULL);
ALTER TABLE recordings ADD COLUMN home INTEGER NOT NULL DEFAULT 0;
ALTER TABLE alerts ADD COLUMN home INTEGER NOT NULL DEFAULT 0;
ALTER TABLE spans ADD COLUMN home INTEGER NOT NULL DEFAULT 0;
-- Names the model, sensitivity and lessons together.
ALTER TABLE spans ADD COLUMN detector INTEGER;

-- Only rows of one home and run can share an incident. See said::Track.
ALTER TABLE episodes ADD COLUMN home INTEGER NOT NULL DEFAULT 0;
ALTER TABLE episodes ADD COLUMN run INTEGER NOT NULL DEFAULT 0;
-- The decision's probability, and whether that was too low to be believed. Earlier episodes have none, and are believed.
ALTER TABLE episodes ADD COLUMN probability REAL;
ALTER TABLE episodes ADD COLUMN unsure INTEGER NOT NULL DEFAULT 0;
-- A signed byte for each second's level in dBFS.
ALTER TABLE episodes ADD COLUMN levels BLOB;
-- Computed, as verdict and incident now are: the episode went on after it was dismissed, and counts from here.
ALTER TABLE episodes ADD COLUMN dismissed_until_ms INTEGER;
CREATE INDEX episodes_by_time ON episodes (start_ms, end_ms, verdict, unsure, dismissed_until_ms, home);

-- One row for each thing that a caregiver said. said.rs describes the kinds.
CREATE TABLE said (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    value TEXT NOT NULL,
    home INTEGER NOT NULL,
    run INTEGER NOT NULL,
    start_ms INTEGER NOT NULL,
    offset_s INTEGER NOT NULL,
    end_ms INTEGER NOT NULL,
    time_ms INTEGER,
    -- The episode or seen incident that it is about. NULL if it is about all that lies in its span.
    episode INTEGER,
    written_ms INTEGER NOT NULL,
    -- How often an edit has moved it, so that merging journals can tell the later place.
    moves INTEGER NOT NULL DEFAULT 0,
    -- Computed: its incident, the episode that shows it, and whether it is only about sound that was not the child's.
    incident INTEGER,
    shown_on INTEGER,
    aside INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX said_by_time ON said (start_ms);
CREATE INDEX said_by_kind ON said (kind, start_ms);
CREATE INDEX said_by_writing ON said (written_ms);
CREATE INDEX said_by_episode ON said (episode);
CREATE INDEX said_by_incident ON said (incident);
CREATE INDEX said_by_showing ON said (shown_on) WHERE shown_on NOT NULL;

-- Seen incidents are listed among the episodes.
CREATE VIEW seen AS SELECT id, home, start_ms, offset_s, end_ms, 'closed' AS state, NULL AS confidence, NULL AS peak_dbfs,
    NULL AS before_dbfs, NULL AS rise_db, 'missed' AS verdict, NULL AS kind, incident, NULL AS probability, 0 AS unsure
FROM said WHERE said.kind = 'seen';

-- The results of incidents/compute.rs. Nothing but the ids would be lost with this table.
CREATE TABLE incidents (
    id INTEGER PRIMARY KEY,
    home INTEGER NOT NULL,
    run INTEGER NOT NULL,
    -- The rows in this time lie close together, and are computed together. A split makes several incidents of them.
    stretch_start_ms INTEGER NOT NULL,
    stretch_end_ms INTEGER NOT NULL,
    -- Its extent before any correction.
    first_ms INTEGER NOT NULL,
    last_ms INTEGER NOT NULL,
    start_ms INTEGER NOT NULL,
    offset_s INTEGER NOT NULL,
    end_ms INTEGER NOT NULL,
    corrected INTEGER NOT NULL,
    state TEXT NOT NULL,
    verdict TEXT,
    silent INTEGER NOT NULL,
    episodes INTEGER NOT NULL,
    detections INTEGER NOT NULL,
    protest_ms INTEGER NOT NULL,
    kinds INTEGER NOT NULL,
    peak_dbfs REAL,
    before_dbfs REAL,
    rise_db REAL,
    sounds_before INTEGER,
    is_case INTEGER NOT NULL,
    has_record INTEGER NOT NULL
) STRICT;
CREATE INDEX incidents_by_local_time
    ON incidents (start_ms + offset_s * 1000, home, sounds_before, is_case, verdict, has_record);
CREATE INDEX incidents_by_time ON incidents (start_ms);
CREATE INDEX incidents_by_stretch ON incidents (home, run, stretch_start_ms);
CREATE INDEX incidents_as_heard ON incidents (iif(run > 0, run, start_ms), start_ms);

-- A minute near an episode has a row of its own, with its time. Whether it is near the child's protest, and so no part
-- of the control, is computed.
ALTER TABLE control ADD COLUMN home INTEGER NOT NULL DEFAULT 0;
ALTER TABLE control ADD COLUMN run INTEGER NOT NULL DEFAULT 0;
ALTER TABLE control ADD COLUMN at_ms INTEGER;
ALTER TABLE control ADD COLUMN near_protest INTEGER NOT NULL DEFAULT 0;
CREATE INDEX control_by_hour ON control (hour, home, minutes, with_sound) WHERE NOT near_protest;
CREATE INDEX control_by_time ON control (at_ms) WHERE at_ms NOT NULL;

-- How much of an episode had been heard when it was erased, if it was still going on.
ALTER TABLE erased ADD COLUMN until_ms INTEGER;

-- The bare ids of rows that another journal must not bring back. One that an edit withdrew goes from that journal too.
CREATE TABLE gone (id INTEGER PRIMARY KEY, withdrawn INTEGER NOT NULL) STRICT;

-- Erased time, which neither a recording that is added again nor another journal may fill. It is whole days if it is
-- unheard, and otherwise an episode of a recording.
CREATE TABLE holes (
    home INTEGER NOT NULL,
    recording INTEGER REFERENCES recordings ON DELETE SET NULL,
    start_ms INTEGER NOT NULL,
    end_ms INTEGER NOT NULL,
    unheard INTEGER NOT NULL
) STRICT;

-- The times whose incidents are out of date. It is empty between transactions. Run -2 is that of whole days.
CREATE TABLE stale (home INTEGER, run INTEGER, start_ms INTEGER, end_ms INTEGER) STRICT;
CREATE TRIGGER episode_added AFTER INSERT ON episodes BEGIN
    INSERT INTO stale VALUES (new.home, new.run, new.start_ms, new.end_ms);
END;
CREATE TRIGGER episode_changed AFTER UPDATE OF home, run, start_ms, end_ms, state, unsure ON episodes BEGIN
    INSERT INTO stale VALUES (old.home, old.run, old.start_ms, old.end_ms), (new.home, new.run, new.start_ms, new.end_ms);
END;
CREATE TRIGGER episode_deleted AFTER DELETE ON episodes BEGIN
    INSERT INTO stale VALUES (old.home, old.run, old.start_ms, old.end_ms);
END;
CREATE TRIGGER said_added AFTER INSERT ON said WHEN new.run != -2 BEGIN
    INSERT INTO stale VALUES (new.home, new.run, new.start_ms, new.end_ms);
    INSERT INTO stale SELECT home, run, start_ms, end_ms FROM episodes WHERE id = new.episode;
END;
CREATE TRIGGER said_changed AFTER UPDATE OF home, run, start_ms, end_ms ON said WHEN new.run != -2 BEGIN
    INSERT INTO stale VALUES (old.home, old.run, old.start_ms, old.end_ms), (new.home, new.run, new.start_ms, new.end_ms);
END;
CREATE TRIGGER said_deleted AFTER DELETE ON said WHEN old.run != -2 BEGIN
    INSERT INTO stale VALUES (old.home, old.run, old.start_ms, old.end_ms);
    INSERT INTO stale SELECT home, run, start_ms, end_ms FROM episodes WHERE id = old.episode;
END;
CREATE TRIGGER minute_added AFTER INSERT ON control WHEN new.at_ms NOT NULL BEGIN
    INSERT INTO stale VALUES (new.home, new.run, new.at_ms, new.at_ms);
END;
