//! Reads `manifest.csv`.

use std::collections::HashMap;

use heedful::model::Class;

use super::{Clip, Condition, CorpusError, Open, Split, Strength};
use crate::sheet::{Sheet, TextFile, identity, key};

pub(super) const SPLITS: [(&str, Split); 3] = [("train", Split::Train), ("dev", Split::Dev), ("test", Split::Test)];
pub(super) const STRENGTHS: [(&str, Strength); 2] = [("strong", Strength::Strong), ("weak", Strength::Weak)];
const CONDITIONS: [(&str, Condition); 2] = [("clean", Condition::Clean), ("room", Condition::Room)];
const OPEN: [(&str, Open); 4] = [("yes", Open::Yes), ("no", Open::No), ("true", Open::Yes), ("false", Open::No)];

/// The clips, if each group and each file lies in one split.
pub(super) fn parse(file: TextFile) -> Result<Vec<Clip>, CorpusError> {
    let (sheet, [path, class, label, split, group]) = Sheet::parse(file, ["path", "class", "label", "split", "group"])?;
    let (condition, strength) = (sheet.column("condition")?, sheet.column("strength")?);
    let (age, open) = (sheet.column("age")?, sheet.column("open")?);
    let classes = Class::ALL.map(|class| (class.name(), class));
    let (mut clips, mut groups, mut files) = (Vec::new(), HashMap::new(), HashMap::new());
    for row in sheet.rows() {
        let row = row?;
        let (typed, split) = (row.text(group)?, row.one_of(split, &SPLITS)?);
        // `P01` and `p 01` are one child, under the spelling that comes first.
        let (group, first) = groups.entry(identity(typed)).or_insert_with(|| (typed.to_owned(), split)).clone();
        if first != split {
            return Err(CorpusError::GroupInTwoSplits { group, first, second: split });
        }
        let path = row.path(path)?;
        let (first, line) = *files.entry(path.clone()).or_insert((split, row.line()));
        if first != split {
            let cause = format!("{} is in {split} here, but in {first} on line {line}", path.display());
            return Err(row.error(cause).into());
        }
        clips.push(Clip {
            path,
            class: row.one_of(class, &classes)?,
            label: key(row.text(label)?),
            split,
            group,
            condition: row.one_of_or_default(condition, &CONDITIONS)?,
            strength: row.one_of_or_default(strength, &STRENGTHS)?,
            age: row.optional(age).unwrap_or_default().into(),
            open: row.one_of_or_default(open, &OPEN)?,
        });
    }
    Ok(clips)
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use proptest::prelude::*;

    use super::*;
    use crate::sheet::tests::{damaged, seeded_cases, utf16};

    const CLEAN: &str = "path,class,label,split,group,strength,open\n\
        a/1.wav,protest,infant_cry,train,P1,weak,yes\n\
        a/2.wav,emotional_speech,laugh,train,P1,strong,no\n\
        b/1.wav,noise,cat,dev,P2,strong,no\n";

    fn read(bytes: impl AsRef<[u8]>) -> Result<Vec<Clip>, String> {
        let file = TextFile::decode(Path::new("manifest.csv"), bytes.as_ref()).map_err(CorpusError::from);
        file.and_then(parse).map_err(|error| error.to_string())
    }

    #[test]
    fn manifest_from_a_spreadsheet_reads_as_a_clean_one() {
        let saved = "Our clips;;\r\n\r\nGroup;Path;Class;Label;Split;Strength;Open;Seconds\r\n\
            P1;a\\1.wav;Protest;Infant cry;TRAIN;Weak;TRUE;1,5\r\n;;;;;;;\r\n\
            p1 ;a/2.wav;Emotional speech;Laugh;Train;;;2\r\nP2;b/1.wav;noise;cat;dev\r\n";
        let clips = read(CLEAN).unwrap();
        assert_eq!((clips.len(), clips[0].strength, clips[0].open), (3, Strength::Weak, Open::Yes));
        assert_eq!(read(utf16(saved, u16::to_le_bytes)).unwrap(), clips);
    }

    #[test]
    fn leaks_and_unknown_values_are_refused() {
        let cases = [
            ("P2", "p1", "the group \"P1\" is in both train and dev"),
            ("b/1.wav", "a/2.wav", "manifest.csv, line 4: a/2.wav is in dev here, but in train on line 3"),
            ("noise", "nois", "manifest.csv, line 4: its class \"nois\" is not one of protest, speech,"),
            ("P2", "", "manifest.csv, line 4: its group is empty"),
        ];
        for (from, to, expected) in cases {
            let error = read(CLEAN.replace(from, to)).unwrap_err();
            assert!(error.starts_with(expected), "{error}");
        }
    }

    #[test]
    fn a_name_is_one_group_however_its_accent_is_stored() {
        let error = read(CLEAN.replace("P1", "Zoë").replace("P2", "Zoe\u{308}")).unwrap_err();
        assert!(error.starts_with("the group \"Zoë\" is in both train and dev"), "{error}");
    }

    proptest! {
        #![proptest_config(seeded_cases())]

        #[test]
        fn damaged_manifests_never_panic(bytes in damaged(CLEAN)) {
            let clips = read(bytes).unwrap_or_default();
            prop_assert!(clips.iter().all(|a| clips.iter().all(|b| a.group != b.group || a.split == b.split)));
        }
    }
}
