//! `heedful journal export`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use heedful::journal::{Selection, Table};
use heedful_lab::output::{Content, Output};

use super::{Location, Scope};

#[derive(clap::Args)]
pub struct Args {
    /// [default: json if the output's name ends in .json, otherwise csv]
    #[arg(long)]
    format: Option<Format>,
    /// Which records a CSV file holds; JSON holds all [default: episodes]
    #[arg(long)]
    table: Option<TableName>,
    #[command(flatten)]
    scope: Scope,
    /// Add the episodes that Heedful was unsure of
    #[arg(long)]
    unsure: bool,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "FILE", default_value = "-", hide_default_value = true)]
    output: PathBuf,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Csv,
    Json,
}

#[derive(Clone, Copy, ValueEnum)]
enum TableName {
    Incidents,
    Episodes,
    Alerts,
    Spans,
    #[value(alias = "day_notes")]
    DayNotes,
    Phases,
    Decisions,
    Entries,
}

pub fn run(location: &Location, args: &Args) -> Result<()> {
    let named_json = args.output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
    let is_json = args.format.map_or(named_json, |format| format == Format::Json);
    ensure!(!is_json || args.table.is_none(), "--table is only for CSV; JSON holds all tables");
    let output = Output::new(&args.output, if is_json { Content::Json } else { Content::Csv }, args.force)?;
    let table = match args.table {
        None | Some(TableName::Episodes) => Table::Episodes,
        Some(TableName::Incidents) => Table::Incidents,
        Some(TableName::Alerts) => Table::Alerts,
        Some(TableName::Spans) => Table::Spans,
        Some(TableName::DayNotes) => Table::DayNotes,
        Some(TableName::Phases) => Table::Phases,
        Some(TableName::Decisions) => Table::Decisions,
        Some(TableName::Entries) => Table::Entries,
    };
    let journal = location.open()?;
    let days = Selection { unsure: args.unsure, ..args.scope.selection(&journal)? };
    Ok(output.write_with(
        |out| {
            if is_json { journal.write_json(days, out) } else { journal.write_csv(table, days, out) }
        },
    )?)
}
