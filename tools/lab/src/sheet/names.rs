//! When two names are the same.

use std::collections::HashMap;
use std::path::Path;

use unicode_normalization::UnicodeNormalization;

/// Unicode does not call these white space, but nobody sees them: the soft hyphen, zero-width spaces and marks of direction.
const INVISIBLE: [char; 8] =
    ['\u{ad}', '\u{200b}', '\u{200c}', '\u{200d}', '\u{200e}', '\u{200f}', '\u{2060}', '\u{feff}'];

/// A name in the form in which neither letter case nor the way of storing an accent tells two apart.
pub fn fold(name: &str) -> String {
    if name.is_ascii() { name.to_ascii_lowercase() } else { name.to_lowercase().nfc().collect() }
}

/// The form in which labels and columns are compared: [`fold`]ed, with an underscore for each hyphen or run of spaces.
pub fn key(name: &str) -> String {
    let joined = fold(&name.split_whitespace().collect::<Vec<_>>().join("_"));
    // A lone hyphen is a mark of its own, as in `+` and `-`.
    if joined == "-" { joined } else { joined.replace('-', "_") }
}

/// The form in which children, groups and sites are compared: [`fold`]ed, and without spaces of any kind.
pub fn identity(name: &str) -> String {
    fold(&name.replace(|c: char| c.is_whitespace() || INVISIBLE.contains(&c), ""))
}

/// Gives all names with one [`identity`] the spelling that came first.
#[derive(Debug, Default)]
pub(crate) struct Spellings(HashMap<String, String>);

impl Spellings {
    pub fn first(&mut self, name: &str) -> String {
        self.0.entry(identity(name)).or_insert_with(|| name.split_whitespace().collect::<Vec<_>>().join(" ")).clone()
    }
}

/// A name's words, in lower case. They are parted by anything but letters, and by a capital after a small letter.
pub(crate) fn words(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().collect();
    let runs =
        letters.chunk_by(|a, b| a.is_alphabetic() && b.is_alphabetic() && !(a.is_lowercase() && b.is_uppercase()));
    runs.filter(|run| run[0].is_alphabetic()).map(|run| String::from_iter(run).to_lowercase()).collect()
}

/// Whether `word` is in a list that is parted by spaces.
pub(crate) fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

/// Whether one of a name's [`words`] is in such a list.
pub(crate) fn has_word(name: &str, list: &str) -> bool {
    words(name).iter().any(|word| is_among(list, word))
}

/// A path as a table gives it. A byte that is not UTF-8 is written as `\xE9`, so that two files keep two names.
pub fn path_text(path: impl AsRef<Path>) -> String {
    let mut text = String::new();
    for chunk in path.as_ref().as_os_str().as_encoded_bytes().utf8_chunks() {
        text += chunk.valid();
        text.extend(chunk.invalid().iter().map(|byte| format!("\\x{byte:02X}")));
    }
    text
}
