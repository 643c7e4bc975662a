//! Praat's TextGrids. The long and the short form hold the same numbers, quoted texts and `<flags>` in the same order.
//! All else, such as `xmin =`, `[3]` and what follows `!`, is comment.

use super::{Interval, Tier};
use crate::sheet::{TextError, TextFile, decimal};

pub(super) fn parse(file: &TextFile) -> Result<Vec<Tier>, TextError> {
    let mut values = Values { file, rest: &file.text, line: 1 };
    if !values.text("the file type")?.starts_with("ooTextFile") || values.text("the object class")? != "TextGrid" {
        return Err(file.error("this is not a TextGrid as Praat's \"Save as text file\" writes it"));
    }
    values.span()?;
    let count = match values.next()? {
        Some(Value::Flag("<exists>")) => values.count("the number of tiers")?,
        Some(Value::Flag("<absent>")) => 0,
        other => return Err(values.unexpected("<exists>", other)),
    };
    let tiers = (0..count).map(|_| values.tier()).collect::<Result<_, _>>()?;
    match values.next()? {
        None => Ok(tiers),
        _ => Err(file.error_at(values.line, "there are more tiers or intervals than the sizes above say")),
    }
}

/// A TextGrid of one tier for a recording of this length. The intervals must be in order, and must not overlap.
pub fn to_textgrid(tier: &str, intervals: &[Interval], seconds: f64) -> String {
    let (mut parts, mut end) = (Vec::new(), 0.0);
    for interval in intervals {
        parts.extend([(end..interval.seconds.start, ""), (interval.seconds.clone(), &interval.label)]);
        end = interval.seconds.end;
    }
    parts.push((end..seconds, ""));
    parts.retain(|(part, _)| !part.is_empty());
    let quoted = |text: &str| format!("\"{}\"", text.replace('"', "\"\""));
    let span = |start: f64, end: f64| format!("xmin = {start:.4}\nxmax = {end:.4}");
    let part = |((part, label), number): (&(std::ops::Range<f64>, &str), usize)| {
        format!("intervals [{number}]:\n{}\ntext = {}\n", span(part.start, part.end), quoted(label))
    };
    format!(
        "File type = \"ooTextFile\"\nObject class = \"TextGrid\"\n\n{whole}\ntiers? <exists>\nsize = 1\nitem []:\nitem [1]:\n\
         class = \"IntervalTier\"\nname = {}\n{whole}\nintervals: size = {}\n{}",
        quoted(tier),
        parts.len(),
        parts.iter().zip(1..).map(part).collect::<String>(),
        whole = span(0.0, seconds),
    )
}

enum Value<'a> {
    Number(f64),
    Text(String),
    Flag(&'a str),
}

struct Values<'a> {
    file: &'a TextFile,
    rest: &'a str,
    line: usize,
}

impl<'a> Values<'a> {
    fn tier(&mut self) -> Result<Tier, TextError> {
        let has_points = match self.next()? {
            Some(Value::Text(class)) if class == "IntervalTier" || class == "TextTier" => class == "TextTier",
            other => return Err(self.unexpected("\"IntervalTier\" or \"TextTier\"", other)),
        };
        let (name, mut intervals) = (self.text("the tier's name")?, Vec::new());
        self.span()?;
        for _ in 0..self.count("the size of the tier")? {
            let (start, line) = (self.number("a time")?, self.line);
            let end = if has_points { start } else { self.number("an end time")? };
            let label = self.text("a label in quotation marks")?;
            if !label.is_empty() {
                intervals.push(Interval { seconds: start..end, label, line });
            }
        }
        Ok(Tier { name, intervals, ..Tier::default() })
    }

    fn span(&mut self) -> Result<(), TextError> {
        self.number("a start time").and_then(|_| self.number("an end time")).map(drop)
    }

    fn number(&mut self, what: &str) -> Result<f64, TextError> {
        match self.next()? {
            Some(Value::Number(number)) => Ok(number),
            other => Err(self.unexpected(what, other)),
        }
    }

    fn count(&mut self, what: &str) -> Result<usize, TextError> {
        match self.number(what)? {
            count if count >= 0.0 && count.fract() == 0.0 => Ok(count as usize),
            other => Err(self.unexpected(what, Some(Value::Number(other)))),
        }
    }

    fn text(&mut self, what: &str) -> Result<String, TextError> {
        match self.next()? {
            Some(Value::Text(text)) => Ok(text),
            other => Err(self.unexpected(what, other)),
        }
    }

    fn unexpected(&self, what: &str, found: Option<Value>) -> TextError {
        let found = match found {
            Some(Value::Number(number)) => number.to_string(),
            Some(Value::Text(text)) => format!("{text:?}"),
            Some(Value::Flag(flag)) => flag.into(),
            None => "the end of the file".into(),
        };
        self.file.error_at(self.line, format!("expected {what}, but found {found}"))
    }

    fn next(&mut self) -> Result<Option<Value<'a>>, TextError> {
        let is_gap = |character: char| character.is_whitespace() || character == '=';
        loop {
            self.take_until(|character| !is_gap(character));
            match self.rest.chars().next() {
                None => return Ok(None),
                Some('"') => return self.quoted().map(|text| Some(Value::Text(text))),
                Some('<') => return Ok(Some(Value::Flag(self.take_until(is_gap)))),
                Some('0'..='9' | '-' | '+' | '.') => {
                    let word = self.take_until(|character| is_gap(character) || character == '!');
                    let failed = || self.file.error_at(self.line, format!("{word:?} is not a number"));
                    return decimal(word).map(|number| Some(Value::Number(number))).ok_or_else(failed);
                }
                Some('!') => self.take_until(|character| character == '\n'),
                Some('[') => self.take_until(|character| character == ']' || character == '\n'),
                Some(_) => self.take_until(is_gap),
            };
        }
    }

    /// A text may span lines. Two quotation marks in it stand for one.
    fn quoted(&mut self) -> Result<String, TextError> {
        let (line, mut pieces) = (self.line, Vec::new());
        let unclosed = |file: &TextFile| file.error_at(line, "a quotation mark here is not closed, or not doubled");
        while let Some(inside) = self.rest.strip_prefix('"') {
            self.rest = inside;
            pieces.push(self.take_until(|character| character == '"'));
            self.rest = self.rest.strip_prefix('"').ok_or_else(|| unclosed(self.file))?;
        }
        match self.rest.chars().next() {
            Some(next) if !next.is_whitespace() && next != '!' => Err(unclosed(self.file)),
            _ => Ok(pieces.join("\"").trim().into()),
        }
    }

    fn take_until(&mut self, stops: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.find(stops).unwrap_or(self.rest.len()));
        (self.rest, self.line) = (rest, self.line + taken.matches('\n').count());
        taken
    }
}
