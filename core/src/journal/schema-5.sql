-- The addresses that an alert was for. If it escalates in a later run, that goes to no other.
CREATE TABLE addressees (
    alert INTEGER NOT NULL REFERENCES alerts ON DELETE CASCADE,
    route TEXT NOT NULL,
    PRIMARY KEY (alert, route)
) STRICT, WITHOUT ROWID;
