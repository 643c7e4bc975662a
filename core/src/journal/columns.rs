//! How the journal's types lie in SQLite's columns, and the two ways in which statements are run.

use std::time::Duration;

use jiff::Timestamp;
use jiff::civil::Date;
use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{Connection, Params, Result, Row, ToSql};
use serde_json::Value;

use super::said::Kind;
use super::{Ending, Hearing, Moment, Verdict};
use crate::Uid;
use crate::alerts::Alert;
use crate::sound::ProtestKind;

/// Stores an enum as its serde name, so that the file and the exports use the same words.
macro_rules! stored_by_name {
    ($($kind:ty),*) => {$(
        impl ToSql for $kind {
            fn to_sql(&self, to: Assign<'_>) -> Result<()> {
                to_json(self)?.as_str().to_sql(to)
            }
        }

        impl FromSql for $kind {
            fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
                serde_json::from_value(value.as_str()?.into()).map_err(FromSqlError::other)
            }
        }
    )*};
}
stored_by_name!(Ending, Hearing, Kind, Stored<ProtestKind>, Verdict);

fn to_json(value: &impl serde::Serialize) -> Result<Value> {
    serde_json::to_value(value).map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
}

impl ToSql for Uid {
    fn to_sql(&self, to: Assign<'_>) -> Result<()> {
        self.0.cast_signed().to_sql(to)
    }
}

impl FromSql for Uid {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        Ok(Self(value.as_i64()?.cast_unsigned()))
    }
}

/// A value in the form that the journal gives it.
#[derive(serde::Serialize, serde::Deserialize)]
pub(super) struct Stored<T>(pub T);

impl ToSql for Stored<&Alert> {
    fn to_sql(&self, to: Assign<'_>) -> Result<()> {
        to_json(self.0)?.to_string().to_sql(to)
    }
}

impl FromSql for Stored<Alert> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_str(value.as_str()?).map(Self).map_err(FromSqlError::other)
    }
}

impl ToSql for Stored<&[f32]> {
    fn to_sql(&self, to: Assign<'_>) -> Result<()> {
        self.0.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<u8>>().to_sql(to)
    }
}

impl FromSql for Stored<Vec<f32>> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        Ok(Self(value.as_blob()?.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()))
    }
}

impl FromSql for Stored<Timestamp> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        Timestamp::from_millisecond(value.as_i64()?).map(Self).map_err(FromSqlError::other)
    }
}

impl FromSql for Stored<Date> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        value.as_str()?.parse().map(Self).map_err(FromSqlError::other)
    }
}

impl<const N: usize> FromSql for Stored<[u16; N]> {
    /// Counts that the row lacks are zero.
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        let stored = value.as_blob()?.as_chunks().0;
        Ok(Self(std::array::from_fn(|place| stored.get(place).copied().map_or(0, u16::from_le_bytes))))
    }
}

pub(super) fn run(db: &Connection, sql: &str, values: impl Params) -> Result<()> {
    db.prepare_cached(sql)?.execute(values).map(drop)
}

pub(super) fn rows<T>(
    db: &Connection,
    sql: &str,
    values: impl Params,
    read: impl FnMut(&Row<'_>) -> Result<T>,
) -> Result<Vec<T>> {
    db.prepare_cached(sql)?.query_map(values, read)?.collect()
}

/// Reads the columns `start_ms, offset_s, end_ms - start_ms`, from the index `first` on.
pub(super) fn start_and_duration(row: &Row<'_>, first: usize) -> Result<(Moment, Duration)> {
    let start = Moment { time: row.get::<_, Stored<Timestamp>>(first)?.0, utc_offset_seconds: row.get(first + 1)? };
    Ok((start, Duration::from_millis(row.get::<_, i64>(first + 2)?.max(0).cast_unsigned())))
}
