//! Traces a result to Heedful's version, the model and the settings.
//!
//! The trace is one line, such as `heedful=0.1.0 command=detect model=9f2c… sensitivity=medium`. A table has it in a
//! column, so that it stays with rows that are filtered, joined or saved again.

mod methods;
mod stamp;

use std::fmt::{self, Display};
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

pub use self::methods::methods;
pub use self::stamp::Stamp;
use crate::sheet::{TextError, TextFile};

/// The column that holds it.
pub const COLUMN: &str = "provenance";
/// The file that holds it in a folder of results.
pub const FILE: &str = "provenance.txt";
const VERSION: &str = env!("CARGO_PKG_VERSION");
/// So that the line needs no quoting in CSV, JSON or HTML.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'_').remove(b'-');

/// How a result was made: names, and their escaped values.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Provenance(Vec<(String, String)>);

impl Provenance {
    /// For this version of Heedful.
    pub fn new(command: &str) -> Self {
        Self(Vec::new()).with("heedful", VERSION).with("command", command)
    }

    /// With this setting, in place of any of its name.
    pub fn with(self, name: &str, value: impl Display) -> Self {
        self.with_any(name, [value])
    }

    /// As [`Provenance::with`], for a list or an option. An empty one is left out.
    pub fn with_any(mut self, name: &str, values: impl IntoIterator<Item = impl Display>) -> Self {
        let escape = |value: String| utf8_percent_encode(&value, ESCAPED).to_string();
        let values: Vec<String> = values.into_iter().map(|value| escape(value.to_string())).collect();
        self.0.retain(|(other, _)| other != name);
        self.0.extend((!values.is_empty()).then(|| (name.into(), values.join("+"))));
        self
    }

    /// For what `command` makes of this result.
    pub fn passed_to(&self, command: &str) -> Self {
        let mut next = Self::new(command);
        next.0.extend(self.0.iter().skip(2).cloned());
        let earlier = self.get("measured_by").or(self.get("heedful")).filter(|version| version != VERSION);
        next.with_any("measured_by", earlier)
    }

    /// A setting, with commas between the items of a list.
    pub fn get(&self, name: &str) -> Option<String> {
        let (_, value) = self.0.iter().find(|(own, _)| own == name)?;
        Some(percent_decode_str(&value.replace('+', ", ")).decode_utf8_lossy().into())
    }

    /// Each different one in a text of any format.
    pub fn all_in(text: &str) -> Vec<Self> {
        let is_outside = |c: char| !c.is_ascii_alphanumeric() && !"._-%+= ".contains(c);
        let lines = text.match_indices("heedful=").filter_map(|(at, _)| text[at..].split(is_outside).next());
        let (mut seen, mut found) = (std::collections::HashSet::new(), Vec::new());
        for line in lines.map(str::trim_end).filter(|line| seen.insert(*line)) {
            let pairs = line.split(' ').map_while(|pair| pair.split_once('='));
            let own = Self(pairs.map(|(name, value)| (name.into(), value.into())).collect());
            found.extend(own.0.get(1).is_some_and(|(name, _)| name == "command").then_some(own));
        }
        found
    }

    /// Those of a table, a report, a classifier or a folder of results. There is at least one.
    pub fn read(path: &Path) -> Result<Vec<Self>, TextError> {
        let file = TextFile::read(&if path.is_dir() { path.join(FILE) } else { path.into() })?;
        let cause =
            "it does not say how it was made; give a result of Heedful's that has rows and its provenance column";
        Some(Self::all_in(&file.text)).filter(|found| !found.is_empty()).ok_or_else(|| file.error(cause))
    }
}

impl Display for Provenance {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(" "))
    }
}

/// The name of a plain enum's variant, as its option spells it.
pub(crate) fn variant(value: impl fmt::Debug) -> String {
    format!("{value:?}").to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_setting_comes_back_from_any_format() {
        let tiers = ["a, \"b\"; <c>", "=1+1", "Zoë\n%41 heedful=1"];
        let own = Provenance::new("voice").with_any("adult_tiers", tiers).with_any("channel", None::<u16>);
        for text in [format!("a,{own}\r\nb,\"{own}\""), format!("1;{own};2"), format!("<p>Provenance: {own}</p>")] {
            assert_eq!(Provenance::all_in(&text), std::slice::from_ref(&own));
        }
        assert_eq!((own.get("adult_tiers"), own.get("channel")), (Some(tiers.join(", ")), None));
        assert_eq!(Provenance::all_in("heedful=great, heedful="), []);
    }

    #[test]
    fn a_study_of_older_measures_names_both_versions() {
        let study =
            Provenance::all_in("heedful=0.0.9 command=voice voice=child")[0].passed_to("features").passed_to("study");
        assert_eq!(study.to_string(), format!("heedful={VERSION} command=study voice=child measured_by=0.0.9"));
        assert!(study.methods().contains("measured with Heedful 0.0.9"));
    }
}
