//! The user's table of whose each recording is.

use std::collections::HashMap;
use std::path::Path;

use super::source::{Source, name, stem};
use super::{ImportError, Recording, list};
use crate::sheet::{Sheet, fold, identity};

/// Gives every recording its child. One that the table passed over could be of a child in another split.
pub(super) fn apply(table: &Path, source: &Source, recordings: &mut [Recording]) -> Result<(), ImportError> {
    let (sheet, [path, group]) = Sheet::open(table, ["path", "group"])?;
    let spelling = |path: &Path| {
        let parts = path.strip_prefix(&source.folder).unwrap_or(path).iter().filter(|part| *part != ".");
        parts.map(|part| fold(&part.to_string_lossy())).collect::<Vec<_>>().join("/")
    };
    let (age, mut entries) = (sheet.column("age")?, HashMap::new());
    for row in sheet.rows() {
        let row = row?;
        let (child, age) = (row.text(group)?.to_owned(), row.optional(age).unwrap_or_default().to_owned());
        let earlier = entries.insert(spelling(&row.path(path)?), (child.clone(), age));
        if let Some((other, _)) = earlier.filter(|(other, _)| identity(other) != identity(&child)) {
            return Err(row.error(format!("an earlier row gives this path to {other:?}")).into());
        }
    }
    let mut unlisted = Vec::new();
    for recording in recordings {
        let path = &recording.path;
        let names = [spelling(path), fold(&name(path)), fold(&stem(path))];
        let folders = path.ancestors().skip(1).take_while(|folder| *folder != source.folder).map(spelling);
        match names.into_iter().chain(folders).find_map(|name| entries.get(&name)) {
            Some((child, age)) => (recording.child, recording.age) = (Some(child.clone()), age.clone()),
            None => unlisted.push(path.display().to_string()),
        }
    }
    match unlisted.is_empty() {
        true => Ok(()),
        false => Err(ImportError::Invalid(format!("{} gives no group for:\n{}", table.display(), list(&unlisted, 10)))),
    }
}
