//! How rows are written as CSV and as JSON.

use std::io::{self, Write};

use serde::Serialize;

/// Writes one table's rows. After an error it writes no more, and [`Format::finish`] returns that error.
pub(super) trait Format {
    type Tags: Serialize;

    fn text(text: String) -> String;
    fn tags(tags: Vec<String>) -> Self::Tags;
    fn row(&mut self, row: impl Serialize);
    fn finish(self) -> io::Result<()>;
}

/// Text for a CSV cell, with an apostrophe in front if a spreadsheet would otherwise run it as a formula.
pub fn inert(text: String) -> String {
    let risky = text.starts_with(['\t', '\r', '\n']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    if risky { format!("'{text}") } else { text }
}

pub(super) struct Csv<'a> {
    writer: csv::Writer<&'a mut dyn Write>,
    written: csv::Result<()>,
}

impl<'a> Csv<'a> {
    pub fn new(out: &'a mut dyn Write) -> Self {
        let mut builder = csv::WriterBuilder::new();
        builder.has_headers(false).terminator(csv::Terminator::CRLF).quote_style(csv::QuoteStyle::NonNumeric);
        Self { writer: builder.from_writer(out), written: Ok(()) }
    }
}

impl Format for Csv<'_> {
    type Tags = String;

    fn text(text: String) -> String {
        inert(text)
    }

    fn tags(tags: Vec<String>) -> String {
        inert(tags.join("; "))
    }

    fn row(&mut self, row: impl Serialize) {
        if self.written.is_ok() {
            self.written = self.writer.serialize(row);
        }
    }

    fn finish(mut self) -> io::Result<()> {
        match self.written.map_err(csv::Error::into_kind) {
            Ok(()) => self.writer.flush(),
            Err(csv::ErrorKind::Io(error)) => Err(error),
            Err(other) => Err(io::Error::other(format!("{other:?}"))),
        }
    }
}

/// The items of an array, one to a line.
pub(super) struct Json<'a> {
    out: &'a mut dyn Write,
    line: Vec<u8>,
    written: io::Result<()>,
}

impl<'a> Json<'a> {
    pub fn new(out: &'a mut dyn Write) -> Self {
        Self { out, line: Vec::new(), written: Ok(()) }
    }
}

impl Format for Json<'_> {
    type Tags = Vec<String>;

    fn text(text: String) -> String {
        text
    }

    fn tags(tags: Vec<String>) -> Vec<String> {
        tags
    }

    fn row(&mut self, row: impl Serialize) {
        if self.written.is_ok() {
            let before = if self.line.is_empty() { "\n    " } else { ",\n    " };
            before.as_bytes().clone_into(&mut self.line);
            let made = serde_json::to_writer(&mut self.line, &row).map_err(io::Error::from);
            self.written = made.and_then(|()| self.out.write_all(&self.line));
        }
    }

    fn finish(self) -> io::Result<()> {
        self.written
    }
}
