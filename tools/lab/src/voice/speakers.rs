//! Finds, in a recording's annotations, where the child is heard and where others are.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::annotations::codes::{
    KEY_CHILD, NOBODY, SPEECH, is_child, is_other_speaker, is_speaker_label, is_type, split_code,
};
use crate::annotations::{Annotations, Cover, Interval, Kind, Tier};
use crate::sheet::{TextError, fold, key};

/// Which parts of the annotations count.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Selection {
    /// The child's tier. If absent, it is the only one, or the one with a name such as `child` or `CHI`.
    pub tier: Option<String>,
    /// Other speakers' tiers, beside those with a name such as `mother` or `FAN`.
    pub adult_tiers: Vec<String>,
    /// Whether the tiers that are left are known to hold no other speaker.
    pub ignore_other_tiers: bool,
    /// The types of vocalization to keep; all if empty.
    pub types: Vec<String>,
}

/// Who is heard when.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Speakers {
    /// In the order of their starts, each labelled with its type.
    pub child: Vec<Interval>,
    pub others: Cover,
    /// Every type in the child's tier, kept or not.
    pub types: Vec<String>,
    /// Of a tier that was left out without being asked for.
    pub note: Option<String>,
}

impl Selection {
    pub(super) fn apply(&self, annotations: &Annotations) -> Result<Speakers, TextError> {
        let (annotations, plain) = self.by_speaker(annotations);
        if let Some(column) = annotations.doubtful_column.as_ref().filter(|_| !self.ignore_other_tiers) {
            let cause = format!(
                "does {column:?} say who speaks? Name that column speaker in a header, or add --ignore-other-tiers"
            );
            return Err(TextError { path: annotations.path.clone(), line: None, cause });
        }
        let own = self.child_tiers(&annotations, plain.as_deref())?;
        // A list of turns has no tier for an adult who was away. A mistyped name leaves a tier that is asked about.
        let may_be_absent = matches!(annotations.kind, Kind::Rttm | Kind::Table) && !self.ignore_other_tiers;
        let named = self.adult_tiers.iter().map(|name| annotations.tier(name));
        let named: Vec<&Tier> = named.filter(|tier| tier.is_ok() || !may_be_absent).collect::<Result<_, _>>()?;
        if let Some(both) = named.iter().find(|tier| own.contains(tier)) {
            return Err(
                annotations.error_with_tiers(&format!("{:?} cannot be the child's tier and an adult's", both.name))
            );
        }
        let (mut others, mut note) = (Vec::new(), None);
        for tier in annotations.tiers.iter().filter(|tier| !own.contains(tier)) {
            let is_parent = own.iter().any(|own| own.parent.as_ref() == Some(&tier.name));
            let is_speaker = tier.parent.is_none() && !is_parent && tier.marks_sound();
            if named.contains(&tier) || (is_speaker && is_someone_else(&annotations, tier)) {
                others.extend(annotations.intervals(tier)?.iter().map(|interval| interval.seconds.clone()));
            } else if is_anyone(&annotations, tier) {
                note =
                    is_speaker.then(|| format!("{} may be any voice, the child's too, so it is not used", tier.name));
            } else if is_speaker && !self.ignore_other_tiers {
                let cause =
                    format!("is {:?} an adult's tier? Add --adult-tier NAME, or --ignore-other-tiers", tier.name);
                return Err(annotations.error_with_tiers(&cause));
            }
        }
        let mut child = Vec::new();
        for tier in own {
            child.extend(annotations.intervals(tier)?.iter().map(|i| Interval { label: fold(&i.label), ..i.clone() }));
        }
        child.sort_by(|a, b| a.seconds.start.total_cmp(&b.seconds.start));
        let mut types: Vec<String> = child.iter().map(|interval| interval.label.clone()).collect();
        types.sort();
        types.dedup();
        child.retain(|interval| {
            self.types.is_empty() || self.types.iter().any(|kept| key(kept) == key(&interval.label))
        });
        Ok(Speakers { child, others: others.into_iter().collect(), types, note })
    }

    /// None, if all who are heard are known to be others.
    fn child_tiers<'a>(&self, annotations: &'a Annotations, plain: Option<&str>) -> Result<Vec<&'a Tier>, TextError> {
        let is_other = |tier: &Tier| {
            is_someone_else(annotations, tier) || self.adult_tiers.iter().any(|name| key(name) == key(&tier.name))
        };
        let mut speakers = annotations.tiers.iter().filter(|tier| tier.parent.is_none() && tier.marks_sound());
        let only_others = speakers.all(|tier| is_other(tier) || is_anyone(annotations, tier));
        match (&self.tier, annotations.tier(self.tier.as_deref().unwrap_or(KEY_CHILD))) {
            (_, Ok(tier)) => return Ok(vec![tier]),
            (Some(name), Err(error)) if !(only_others && is_child(name)) => return Err(error),
            (Some(_), _) => return Ok(Vec::new()),
            (None, _) => {}
        }
        // A detector of speech does not say whose it is.
        if annotations.kind == Kind::Rttm && annotations.tiers.iter().all(|tier| is_anyone(annotations, tier)) {
            return Err(annotations.error_with_tiers("it names no speaker; if all is the child's, say so with --tier"));
        }
        let candidates = || annotations.tiers.iter().filter(|tier| !is_other(tier) && !is_anyone(annotations, tier));
        let mut found: Vec<&Tier> = candidates().filter(|tier| is_child(&tier.name)).collect();
        let unclear = found.len() > 1;
        found.extend(candidates().filter(|tier| Some(&*tier.name) == plain && !is_child(&tier.name)));
        match unclear || found.is_empty() && !only_others {
            true => Err(annotations.error_with_tiers("name the child's tier with --tier")),
            false => Ok(found),
        }
    }

    /// A file with one tier, as Audacity's are, names its speakers in its labels: `mother`, or `child: babble`.
    /// Also gives the name of that tier, which keeps the other labels.
    fn by_speaker(&self, annotations: &Annotations) -> (Annotations, Option<String>) {
        let ([only], false) = (&annotations.tiers[..], annotations.kind == Kind::Lena) else {
            return (annotations.clone(), None);
        };
        // Once the speaker is known, the labels are only what was said.
        if is_other_speaker(&only.name) || annotations.kind == Kind::Table && is_child(&only.name) {
            return (annotations.clone(), None);
        }
        let is_given = |name: &str| self.tier.iter().chain(&self.adult_tiers).any(|given| key(given) == key(name));
        let is_speaker = |name: &str| is_speaker_label(name) || is_given(name);
        // Where a bare label says "child", the others name speakers too.
        let names_speakers = only
            .intervals
            .iter()
            .any(|interval| is_child(&interval.label) || is_given(&interval.label) && self.tier.is_some());
        let mut tiers = vec![Tier { intervals: Vec::new(), ..only.clone() }];
        let mut places = HashMap::from([(key(&only.name), 0)]);
        for interval in &only.intervals {
            let label = &*interval.label;
            let (speaker, kind) = match label.split_once(':') {
                Some((speaker, kind))
                    if is_speaker(speaker)
                        || kind.starts_with(' ')
                        || speaker.len() == 3 && is_other_speaker(speaker) =>
                {
                    (speaker, kind)
                }
                _ if !is_child(label) && split_code(label).is_some() => split_code(label).unwrap_or_default(),
                _ if is_speaker(label) || names_speakers && !label.is_empty() && !is_type(label) => (label, ""),
                _ => (&*only.name, label),
            };
            let index = *places.entry(key(speaker)).or_insert_with(|| {
                tiers.push(Tier { name: speaker.trim().into(), ..Tier::default() });
                tiers.len() - 1
            });
            tiers[index].intervals.push(Interval { label: kind.trim().into(), ..interval.clone() });
        }
        let (path, doubtful_column) = (annotations.path.clone(), annotations.doubtful_column.clone());
        (Annotations { path, kind: annotations.kind, tiers, doubtful_column }, Some(only.name.clone()))
    }
}

/// Whether its name shows that it is not the child's.
fn is_someone_else(annotations: &Annotations, tier: &Tier) -> bool {
    // The classifier that writes `KCHI` or `SPEECH` means another child by `CHI`.
    let has_key_child = || annotations.tiers.iter().any(|tier| [KEY_CHILD, SPEECH].contains(&&*tier.name));
    match annotations.kind {
        _ if is_other_speaker(&tier.name) => true,
        // LENA's segments never overlap, so its silence and noise may count too.
        Kind::Lena => !is_child(&tier.name),
        Kind::Rttm | Kind::Table => is_child(&tier.name) && tier.name != KEY_CHILD && has_key_child(),
        Kind::Praat | Kind::Elan | Kind::Labels => false,
    }
}

/// Whether it marks voice without saying whose.
fn is_anyone(annotations: &Annotations, tier: &Tier) -> bool {
    matches!(annotations.kind, Kind::Rttm | Kind::Table)
        && (tier.name.eq_ignore_ascii_case(SPEECH) || tier.name == NOBODY)
}
