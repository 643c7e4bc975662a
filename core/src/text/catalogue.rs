//! A catalogue, in the syntax of Project Fluent.

use std::borrow::Cow;

use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentArgs, FluentResource, FluentValue};
use fluent_syntax::ast::Entry;
use unic_langid::{CharacterDirection, LanguageIdentifier};

use super::{ENGLISH, format};

/// Keys that translations for earlier releases hold.
const RETIRED: [&str; 8] = [
    "short-acknowledge",
    "short-snooze",
    "short-not-a-protest",
    "answer-acknowledge",
    "answer-snooze",
    "answer-not-a-protest",
    "teach-reviews",
    "teach-no-reviews",
];

/// The texts of one language.
pub struct Catalogue(FluentBundle<FluentResource>);

/// Why a catalogue cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CatalogueError {
    /// The language is not named rightly.
    #[error("{0:?} is not a language tag such as de or pt-BR")]
    Language(String),
    /// It is not Fluent.
    #[error("line {line} of the catalogue is not valid Fluent: {problem}")]
    Syntax {
        /// Where.
        line: usize,
        /// What the parser said.
        problem: String,
    },
    /// A key is misspelled, or there twice.
    #[error("the catalogue cannot be used: {0}")]
    Key(String),
}

impl Catalogue {
    /// The English catalogue's source, to translate.
    pub const ENGLISH: &str = include_str!("en.ftl");

    /// Reads a translation. `language`, such as `de`, chooses the rules for plurals.
    pub fn parse(language: &str, source: &str) -> Result<Self, CatalogueError> {
        let (language, resource) = (parse_language(language)?, parse_resource(source)?);
        for entry in resource.entries() {
            if let Entry::Message(message) = entry
                && !ENGLISH.0.has_message(message.id.name)
                && !RETIRED.contains(&message.id.name)
            {
                return Err(CatalogueError::Key(format!("Heedful has no text called {}", message.id.name)));
            }
        }
        Self::of(language, resource)
    }

    /// English with an accent on every letter. Any plain letter that is then seen has not come from the catalogue.
    pub fn pseudo() -> Self {
        let mut catalogue = Self::english();
        catalogue.0.set_transform(Some(accent));
        catalogue
    }

    pub(super) fn english() -> Self {
        let read = || Self::of(parse_language("en")?, parse_resource(Self::ENGLISH)?);
        read().expect("the built-in catalogue is valid")
    }

    /// Its language tag, and `ltr` or `rtl`.
    pub(crate) fn language(&self) -> (String, &'static str) {
        let language = &self.0.locales[0];
        (language.to_string(), if language.character_direction() == CharacterDirection::RTL { "rtl" } else { "ltr" })
    }

    /// `None` if it lacks the key, or its text asks for a value that there is not.
    pub(super) fn format(&self, key: &str, values: &FluentArgs<'_>) -> Option<String> {
        let mut errors = Vec::new();
        let text = self.0.format_pattern(self.0.get_message(key)?.value()?, Some(values), &mut errors);
        errors.is_empty().then(|| text.into_owned())
    }

    fn of(language: LanguageIdentifier, resource: FluentResource) -> Result<Self, CatalogueError> {
        let mut bundle = FluentBundle::new_concurrent(vec![language]);
        // The marks would reach webhooks and journals as text.
        bundle.set_use_isolating(false);
        bundle.set_formatter(Some(|value, _| match value {
            FluentValue::Number(number) => Some(format::digits(&number.as_string())),
            _ => None,
        }));
        bundle.add_resource(resource).map_err(|errors| CatalogueError::Key(errors[0].to_string()))?;
        Ok(Self(bundle))
    }
}

fn parse_language(tag: &str) -> Result<LanguageIdentifier, CatalogueError> {
    tag.parse().map_err(|_| CatalogueError::Language(tag.into()))
}

fn parse_resource(source: &str) -> Result<FluentResource, CatalogueError> {
    FluentResource::try_new(source.trim_start_matches('\u{feff}').to_owned()).map_err(|(resource, errors)| {
        let before = resource.source().bytes().take(errors[0].pos.start);
        CatalogueError::Syntax {
            line: 1 + before.filter(|&byte| byte == b'\n').count(),
            problem: errors[0].to_string(),
        }
    })
}

fn accent(text: &str) -> Cow<'_, str> {
    const ACCENTED: &str = "áƀçðéƒĝĥíĵķļɱñóþǫŕšţúṽŵẋýž";
    let accent = |letter: char| {
        let place = letter.is_ascii_alphabetic().then(|| letter.to_ascii_lowercase() as usize - 'a' as usize);
        place.and_then(|place| ACCENTED.chars().nth(place)).unwrap_or(letter)
    };
    text.chars().map(accent).collect()
}
