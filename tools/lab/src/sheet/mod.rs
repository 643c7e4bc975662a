//! Reads tables as spreadsheets save them.
//!
//! Cells may be parted by commas, semicolons, tabs or bars. The header is the first line that names every required
//! column, in any order and letter case; lines above it, empty rows and `#` comments are passed over. A table that could
//! be read in two ways is refused, and every error names the file, the line and the cause.

mod names;
mod number;
#[cfg(test)]
pub(crate) mod tests;
mod text;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use csv::StringRecord;

pub(crate) use self::names::{Spellings, has_word, is_among, words};
pub use self::names::{fold, identity, key, path_text};
use self::number::Marks;
pub use self::number::decimal;
pub use self::text::{TextError, TextFile};

pub(crate) const DELIMITERS: [u8; 4] = *b",;\t|";
/// How far down the header may be.
pub(crate) const HEADER_LINES: usize = 50;
/// As many as a spreadsheet has.
const MOST_COLUMNS: usize = 16_384;

/// A table with a header.
#[derive(Debug)]
pub struct Sheet {
    /// Its text begins with the header.
    file: TextFile,
    header_line: usize,
    delimiter: u8,
    header: Vec<String>,
    marks: OnceLock<Marks>,
}

/// One of a sheet's columns.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Column(usize);

impl Sheet {
    /// Reads a table that has the `required` columns, and gives them in that order.
    pub fn open<const N: usize>(path: &Path, required: [&str; N]) -> Result<(Self, [Column; N]), TextError> {
        Self::parse(TextFile::read(path)?, required)
    }

    /// As [`Sheet::open`], for text that has been read.
    pub fn parse<const N: usize>(mut file: TextFile, required: [&str; N]) -> Result<(Self, [Column; N]), TextError> {
        refuse_wide_lines(&file)?;
        let header = Header::find(&file, &required)?;
        file.text = tighten(&file.text[header.offset..], header.delimiter.into())
            .map_err(|line| file.error_at(header.line + line, "a quotation mark opens here, and is never closed"))?;
        let Header { line: header_line, delimiter, names, .. } = header;
        let mut sheet = Self { file, header_line, delimiter, header: names, marks: OnceLock::new() };
        if sheet.has_unnamed_row_numbers() {
            sheet.header.insert(0, String::new());
        }
        let mut columns = [Column(0); N];
        for (column, name) in columns.iter_mut().zip(required) {
            *column = sheet.column(name)?.expect("the header was chosen for having it");
        }
        Ok((sheet, columns))
    }

    /// R's `write.table` gives them no cell in the header. Between commas, the extra cell may be a number's decimals.
    fn has_unnamed_row_numbers(&self) -> bool {
        let is_numbered = |row: Row| {
            row.cells.len() == self.header.len() + 1 && row.cells().next().is_some_and(|it| it.parse::<u64>().is_ok())
        };
        self.delimiter != b',' && self.ragged_rows().all(is_numbered) && self.rows().any(|row| row.is_err())
    }

    /// The file.
    pub fn path(&self) -> &Path {
        &self.file.path
    }

    /// Every column, with its name as typed.
    pub fn columns(&self) -> impl Iterator<Item = (Column, &str)> {
        self.header.iter().enumerate().map(|(index, name)| (Column(index), name.as_str()))
    }

    /// The column of this name, if there is one. Two are an error.
    pub fn column(&self, name: &str) -> Result<Option<Column>, TextError> {
        let mut found = self.columns().filter(|(_, typed)| key(typed) == key(name)).map(|(column, _)| column);
        match (found.next(), found.next()) {
            (column, None) => Ok(column),
            _ => Err(self.file.error_at(self.header_line, format!("two columns are named {name:?}"))),
        }
    }

    /// The rows below the header.
    pub fn rows(&self) -> impl Iterator<Item = Result<Row<'_>, TextError>> {
        self.ragged_rows().map(|row| {
            let overflows = row.cells().skip(self.header.len()).any(|cell| !cell.is_empty());
            match overflows {
                false => Ok(row),
                true => Err(row.error(format!(
                    "the row has more cells than the header's {}; a cell that holds {:?} must be in quotation marks",
                    self.header.len(),
                    char::from(self.delimiter)
                ))),
            }
        })
    }

    /// As [`Sheet::rows`], for a table whose last column may run on over further cells.
    pub fn ragged_rows(&self) -> impl Iterator<Item = Row<'_>> {
        records(&self.file.text, self.delimiter).skip(1).map(|cells| self.row(cells)).filter(Row::holds_data)
    }

    fn row(&self, cells: StringRecord) -> Row<'_> {
        let (line, byte) = cells.position().map_or((1, 0), |at| (at.line() as usize, at.byte() as usize));
        // The position is that of the empty lines before the row.
        let empty_lines = self.file.text.as_bytes().iter().skip(byte).take_while(|byte| **byte == b'\n').count();
        Row { sheet: self, cells, line: self.header_line + line - 1 + empty_lines }
    }
}

/// One row of a sheet. Its cells come without the spaces around them.
#[derive(Debug)]
pub struct Row<'a> {
    sheet: &'a Sheet,
    cells: StringRecord,
    line: usize,
}

impl Row<'_> {
    /// The line of the file on which it starts, from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// An error about this row.
    pub fn error(&self, cause: impl Into<String>) -> TextError {
        self.sheet.file.error_at(self.line, cause)
    }

    /// All its cells.
    pub fn cells(&self) -> impl Iterator<Item = &str> {
        self.cells_from(Column(0))
    }

    /// Its cells from `column` on.
    pub fn cells_from(&self, column: Column) -> impl Iterator<Item = &str> {
        // An apostrophe is what keeps a spreadsheet from running such text as a formula.
        (column.0..self.cells.len()).map(|index| {
            let cell = self.cells[index].trim();
            cell.strip_prefix('\'').filter(|rest| rest.starts_with(['=', '+', '-', '@'])).unwrap_or(cell)
        })
    }

    /// A cell, unless it is empty or the column is absent.
    pub fn optional(&self, column: impl Into<Option<Column>>) -> Option<&str> {
        self.cells_from(column.into()?).next().filter(|cell| !cell.is_empty())
    }

    /// A cell that must be filled.
    pub fn text(&self, column: Column) -> Result<&str, TextError> {
        self.optional(column).ok_or_else(|| self.error(format!("its {} is empty", self.name(column))))
    }

    /// A file's path, with either kind of slash.
    pub fn path(&self, column: Column) -> Result<PathBuf, TextError> {
        Ok(self.text(column)?.replace('\\', "/").into())
    }

    /// The value whose name a cell holds.
    pub fn one_of<T: Copy>(&self, column: Column, choices: &[(&str, T)]) -> Result<T, TextError> {
        choose(self.text(column)?, choices).map_err(|cause| self.error(format!("its {} {cause}", self.name(column))))
    }

    /// As [`Row::one_of`], but the default if the cell is empty or the column is absent.
    pub fn one_of_or_default<T: Copy + Default>(
        &self,
        column: Option<Column>,
        choices: &[(&str, T)],
    ) -> Result<T, TextError> {
        let filled = column.filter(|column| self.optional(*column).is_some());
        filled.map_or_else(|| Ok(T::default()), |column| self.one_of(column, choices))
    }

    /// A finite number, with a decimal point or comma. `1,234` is read only if the table shows which is meant.
    pub fn number(&self, column: Column) -> Result<f64, TextError> {
        let (cell, sheet) = (self.text(column)?, self.sheet);
        let fail = |cause: &str| self.error(format!("its {} {cell:?} {cause}", self.name(column)));
        let value = decimal(cell).ok_or_else(|| fail("is not a number; leave out units and thousands separators"))?;
        let marks = || sheet.marks.get_or_init(|| Marks::of(records(&sheet.file.text, sheet.delimiter)));
        match number::ambiguous_mark(cell) {
            Some(mark) if !marks().is_decimal(mark, sheet.delimiter) => {
                Err(fail("could be a fraction or thousands; add a fourth decimal, or take out the separator"))
            }
            _ => Ok(value),
        }
    }

    fn name(&self, column: Column) -> &str {
        self.sheet.header.get(column.0).map_or("cell", String::as_str)
    }

    /// Not if it is empty, a comment, or the header again, as where two tables were joined.
    fn holds_data(&self) -> bool {
        let is_comment = self.cells().next().is_some_and(|first| first.starts_with('#'));
        let repeats = |(index, name): (usize, &String)| column_name(self.cells.get(index).unwrap_or_default()) == name;
        self.cells().skip(is_comment.into()).any(|cell| !cell.is_empty())
            && !self.sheet.header.iter().enumerate().all(repeats)
    }
}

/// The value that `name` names, or else words that list the choices.
pub fn choose<T: Copy>(name: &str, choices: &[(&str, T)]) -> Result<T, String> {
    let wanted = key(name);
    choices.iter().find(|(choice, _)| *choice == wanted).map(|(_, value)| *value).ok_or_else(|| {
        let names: Vec<&str> = choices.iter().map(|(choice, _)| *choice).collect();
        format!("{name:?} is not one of {}", names.join(", "))
    })
}

/// Before any cell is made of them.
pub(crate) fn refuse_wide_lines(file: &TextFile) -> Result<(), TextError> {
    let is_wide = |line: &str| DELIMITERS.iter().any(|d| line.bytes().filter(|byte| byte == d).count() >= MOST_COLUMNS);
    match file.text.lines().position(|line| line.len() >= MOST_COLUMNS && is_wide(line)) {
        Some(index) => {
            Err(file.error_at(index + 1, format!("the line has more than {MOST_COLUMNS} cells, which is the limit")))
        }
        None => Ok(()),
    }
}

struct Header {
    line: usize,
    offset: usize,
    delimiter: u8,
    names: Vec<String>,
}

impl Header {
    fn find(file: &TextFile, required: &[&str]) -> Result<Self, TextError> {
        let (mut nearest, mut offset) = (None::<(Vec<&str>, Self)>, 0);
        for (text, line) in file.text.split_inclusive('\n').zip(1..=HEADER_LINES) {
            for delimiter in DELIMITERS.into_iter().filter(|_| !text.trim().is_empty()) {
                let cells = records(&file.text[offset..], delimiter).next().unwrap_or_default();
                let names: Vec<String> = cells.iter().map(|cell| column_name(cell).to_owned()).collect();
                let absent = |wanted: &&str| !names.iter().any(|name| key(name) == key(wanted));
                let missing: Vec<&str> = required.iter().copied().filter(absent).collect();
                let header = Self { line, offset, delimiter, names };
                if missing.is_empty() {
                    return Ok(header);
                }
                if missing.len() < nearest.as_ref().map_or(required.len(), |(fewest, _)| fewest.len()) {
                    nearest = Some((missing, header));
                }
            }
            offset += text.len();
        }
        Err(match nearest {
            Some((missing, Self { line, names, .. })) => {
                file.error_at(line, format!("the header lacks {}; it has {}", missing.join(", "), names.join(", ")))
            }
            None if file.text.trim().is_empty() => file.error("the file is empty"),
            None => file.error(format!("no line names the columns {}", required.join(", "))),
        })
    }
}

/// Some programs write their header as a comment.
pub(crate) fn column_name(cell: &str) -> &str {
    cell.trim().trim_matches('"').trim_start_matches('#').trim()
}

/// The rows of `text`, however many cells each has.
pub(crate) fn records(text: &str, delimiter: u8) -> impl Iterator<Item = StringRecord> {
    let reader =
        csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes());
    reader.into_records().map(|record| record.expect("text in memory, cut at ASCII characters, is still text"))
}

/// Takes out the spaces before each cell, behind which `csv` would not see a quotation mark. Fails with the number of
/// lines before a mark that is never closed, where `csv` would take the rest of the file for one cell.
fn tighten(text: &str, delimiter: char) -> Result<String, usize> {
    let (mut tight, mut characters) = (String::with_capacity(text.len()), text.chars().peekable());
    let (mut line, mut cell_starts, mut quoted_since) = (0, true, None);
    while let Some(character) = characters.next() {
        match (character, quoted_since) {
            (' ', None) if cell_starts => continue,
            ('"', None) if cell_starts => quoted_since = Some(line),
            ('"', Some(since)) => match characters.peek() {
                Some('"') => tight.extend(characters.next()),
                // This opens a cell of a later row, which an earlier stray mark has swallowed.
                Some(&next) if since < line && next != delimiter && !next.is_whitespace() => return Err(since),
                _ => quoted_since = None,
            },
            ('\n', _) => line += 1,
            _ => {}
        }
        cell_starts = quoted_since.is_none() && (character == delimiter || character == '\n');
        tight.push(character);
    }
    quoted_since.map_or(Ok(tight), Err)
}
