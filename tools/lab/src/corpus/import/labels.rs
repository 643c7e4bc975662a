//! What labels mean.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use heedful::model::Class;

use super::{ImportError, Label};
use crate::corpus::Strength;
use crate::corpus::manifest::STRENGTHS;
use crate::sheet::{self, Sheet, TextError, key};

pub(super) const SKIPPED: &str = "its label is skipped";

/// What becomes of the sound that has a label.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Meaning {
    /// It is taken as this class.
    Take(Class, Strength),
    /// It is left out.
    Skip,
}

pub(super) const PROTEST: Meaning = Meaning::Take(Class::Protest, Strength::Strong);
pub(super) const MAYBE_PROTEST: Meaning = Meaning::Take(Class::Protest, Strength::Weak);
pub(super) const SPEECH: Meaning = Meaning::Take(Class::Speech, Strength::Strong);
pub(super) const EMOTIONAL: Meaning = Meaning::Take(Class::EmotionalSpeech, Strength::Strong);
pub(super) const MUSIC: Meaning = Meaning::Take(Class::Music, Strength::Strong);
pub(super) const NOISE: Meaning = Meaning::Take(Class::Noise, Strength::Strong);

const MEANINGS: [(&str, Meaning); 6] = [
    ("protest", PROTEST),
    ("speech", SPEECH),
    ("emotional_speech", EMOTIONAL),
    ("music", MUSIC),
    ("noise", NOISE),
    ("skip", Meaning::Skip),
];

/// Labels whose meaning Heedful knows, as [`key`] spells them.
pub(super) type BuiltIn = &'static [(Meaning, &'static [&'static str])];

/// The classes' names, and the words by which the classes are defined.
pub(super) const COMMON: BuiltIn = &[
    (
        PROTEST,
        &[
            "protest",
            "verbal_protest",
            "cry",
            "crying",
            "infant_cry",
            "sob",
            "scream",
            "screaming",
            "shout",
            "shouting",
        ],
    ),
    (SPEECH, &["speech", "child_speech", "adult_speech"]),
    (EMOTIONAL, &["emotional_speech", "laugh", "laughter"]),
    (MUSIC, &["music", "singing"]),
    (NOISE, &["noise"]),
];

/// The meanings that a user gives to labels. Letter case, spaces and hyphens make no difference to a label.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct LabelMap(BTreeMap<String, Meaning>);

impl LabelMap {
    /// Reads a table with the columns `label`, `class` and perhaps `strength`.
    pub fn read(path: &Path) -> Result<Self, TextError> {
        let (sheet, [label, class]) = Sheet::open(path, ["label", "class"])?;
        let (strength, mut map) = (sheet.column("strength")?, Self::default());
        for row in sheet.rows() {
            let row = row?;
            let (label, strength) = (row.text(label)?, row.one_of_or_default(strength, &STRENGTHS)?);
            let meaning = match row.one_of(class, &MEANINGS)? {
                Meaning::Take(class, _) => Meaning::Take(class, strength),
                Meaning::Skip => Meaning::Skip,
            };
            if map.0.insert(key(label), meaning).is_some_and(|earlier| earlier != meaning) {
                return Err(row.error(format!("an earlier row gives {label:?} another class or strength")));
            }
        }
        Ok(map)
    }

    /// Reads `LABEL=CLASS`.
    pub fn parse_entry(text: &str) -> Result<(String, Meaning), String> {
        let (label, class) = text.rsplit_once('=').ok_or("expected LABEL=CLASS")?;
        Ok((label.into(), sheet::choose(class, &MEANINGS)?))
    }

    /// Gives a label a meaning, in place of any that it had.
    pub fn insert(&mut self, label: &str, meaning: Meaning) {
        self.0.insert(key(label), meaning);
    }

    /// Looks labels up here, and then among the common ones.
    pub(crate) fn protest_or_not(&self) -> Labeller<'_> {
        Labeller::new(self, COMMON)
    }
}

/// Looks labels up, and remembers those that it does not know, so that the user hears of them all at once.
pub(crate) struct Labeller<'a> {
    user: &'a LabelMap,
    built_in: BuiltIn,
    used: BTreeSet<String>,
    unknown: BTreeMap<String, usize>,
}

impl<'a> Labeller<'a> {
    pub(super) fn new(user: &'a LabelMap, built_in: BuiltIn) -> Self {
        Self { user, built_in, used: BTreeSet::new(), unknown: BTreeMap::new() }
    }

    /// The label with its class, unless it is skipped or unknown.
    pub(super) fn label(&mut self, typed: &str) -> Option<Label> {
        let name = key(typed);
        let built_in = self.built_in.iter().find(|(_, names)| names.contains(&&*name)).map(|(meaning, _)| *meaning);
        self.label_by(&[&name], built_in)
    }

    /// As [`Labeller::label`], for a label that users may call by any of `names`. The first goes into the manifest.
    pub(super) fn label_by(&mut self, names: &[&str], built_in: Option<Meaning>) -> Option<Label> {
        let name = key(names[0]);
        let given = names.iter().find_map(|name| self.user.0.get_key_value(&key(name)));
        self.used.extend(given.map(|(name, _)| name.clone()));
        match given.map(|(_, meaning)| *meaning).or(built_in) {
            Some(Meaning::Take(class, strength)) => Some(Label { name, class, strength }),
            Some(Meaning::Skip) => None,
            None => {
                *self.unknown.entry(name).or_default() += 1;
                None
            }
        }
    }

    /// Absent if the label is skipped or unknown.
    pub fn is_protest(&mut self, typed: &str) -> Option<bool> {
        self.label(typed).map(|label| label.class == Class::Protest)
    }

    /// Fails if any label was unknown. The note names the user's labels that never came up: they may be mistyped.
    pub fn finish(self) -> Result<Option<String>, ImportError> {
        if !self.unknown.is_empty() {
            let counted = self.unknown.iter().map(|(name, count)| format!("{name} ({count})"));
            return Err(ImportError::UnknownLabels(counted.collect()));
        }
        let unused: Vec<&str> =
            self.user.0.keys().filter(|name| !self.used.contains(*name)).map(|name| &**name).collect();
        Ok((!unused.is_empty()).then(|| format!("No recording has these labels of your map: {}.", unused.join(", "))))
    }
}
