//! Finds, in a recording's annotations, where the child is heard and where others are.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::codes::{is_child, is_other_speaker, is_speaker_label, is_type};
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
        let own = self.child_tiers(&annotations, plain.as_deref())?;
        let named: Vec<&Tier> = self.adult_tiers.iter().map(|name| annotations.tier(name)).collect::<Result<_, _>>()?;
        if let Some(both) = named.iter().find(|tier| own.contains(tier)) {
            return Err(
                annotations.error_with_tiers(&format!("{:?} cannot be the child's tier and an adult's", both.name))
            );
        }
        let (mut others, mut note) = (Vec::new(), None);
        for tier in annotations.tiers.iter().filter(|tier| !own.contains(tier)) {
            let is_parent = own.iter().any(|own| own.parent.as_ref() == Some(&tier.name));
            let is_speaker = tier.parent.is_none() && !is_parent && tier.marks_sound();
            // LENA's segments never overlap. Beside `KCHI`, a voice type classifier's `CHI` is another child.
            let is_known = is_other_speaker(&tier.name)
                || annotations.kind == Kind::Lena
                || annotations.kind == Kind::Rttm && is_child(&tier.name);
            if named.contains(&tier) || (is_speaker && is_known) {
                others.extend(annotations.intervals(tier)?.iter().map(|interval| interval.seconds.clone()));
            } else if annotations.kind == Kind::Rttm && tier.name == "SPEECH" {
                note = Some("SPEECH marks every voice, the child's too, so it is not used".into());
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

    fn child_tiers<'a>(&self, annotations: &'a Annotations, plain: Option<&str>) -> Result<Vec<&'a Tier>, TextError> {
        if let Some(name) = &self.tier {
            return Ok(vec![annotations.tier(name)?]);
        } else if let Ok(key_child) = annotations.tier("KCHI") {
            return Ok(vec![key_child]);
        }
        let mut found: Vec<&Tier> = annotations.tiers.iter().filter(|tier| is_child(&tier.name)).collect();
        // The classifier that writes `SPEECH` calls the key child `KCHI`, so here it has not heard that child.
        let unclear = found.len() > 1 || annotations.kind == Kind::Rttm && annotations.tier("SPEECH").is_ok();
        let plain = plain.filter(|name| !is_child(name) && !is_other_speaker(name));
        found.extend(annotations.tiers.iter().filter(|tier| Some(&*tier.name) == plain));
        match unclear || found.is_empty() {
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
                _ if is_speaker(label) || names_speakers && !label.is_empty() && !is_type(label) => (label, ""),
                _ => (&*only.name, label),
            };
            let index = *places.entry(key(speaker)).or_insert_with(|| {
                tiers.push(Tier { name: speaker.trim().into(), ..Tier::default() });
                tiers.len() - 1
            });
            tiers[index].intervals.push(Interval { label: kind.trim().into(), ..interval.clone() });
        }
        (Annotations { path: annotations.path.clone(), kind: annotations.kind, tiers }, Some(only.name.clone()))
    }
}
