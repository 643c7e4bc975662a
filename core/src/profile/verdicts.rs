//! Keeps a profile's examples of judged episodes the same as a journal's verdicts.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::lesson::Record;
use super::{Example, ProfileError, drop_examples, file, retain};
use crate::{Model, Uid};

/// A child's voice and a home's programmes change, so only the latest examples of each side are kept.
const MOST_EXAMPLES: usize = 512;
/// A long incident has dozens of episodes, and its first ones are those that an alert depends on.
const MOST_OF_AN_INCIDENT: usize = 8;

/// What an episode teaches now.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Judged {
    pub episode: Uid,
    /// The hash of the model that heard it.
    pub model: String,
    pub example: Option<Example>,
}

/// Takes the `changed` episodes out of the profile at `path`. One that `learns` then gets what they teach now.
pub(crate) fn follow_verdicts(path: &Path, changed: &[Judged], learns: bool) -> Result<(), ProfileError> {
    let is_outdated = outdated_by(changed);
    if !learns || changed.iter().all(|judged| judged.example.is_none()) {
        return drop_examples(path, is_outdated);
    }
    let edit = |records: &mut Vec<Record>| {
        retain(records, |example| !is_outdated(example));
        for (model, example) in unknown(records.iter(), changed) {
            match records.iter_mut().rfind(|record| record.sound.is_none() && record.model == model) {
                Some(record) => record.examples.push(example.clone()),
                // First, so that `undo` takes back what a caregiver has just taught on purpose.
                None => records.insert(0, Record::new(model, None, vec![example.clone()])),
            }
        }
        let kept = worth_keeping(records.iter().flat_map(|record| &record.examples));
        retain(records, |example| example.episode().is_none_or(|episode| kept.contains(&episode)));
        Ok(())
    };
    file::change(path, edit).map(drop)
}

/// Adds, as one lesson of `model`'s, the verdicts that `records` lack.
pub(super) fn learn_all(records: &mut Vec<Record>, judged: Vec<Judged>, model: &Model) -> Option<Record> {
    let is_outdated = outdated_by(&judged);
    retain(records, |example| !is_outdated(example));
    let usable = records.iter().filter(|record| record.examples_for(model).is_some());
    let translate =
        |(from, example): (&str, &Example)| Record::new(from, None, vec![example.clone()]).examples_for(model);
    let examples: Vec<Example> = unknown(usable, &judged).into_iter().filter_map(translate).flatten().collect();
    let record = (!examples.is_empty()).then(|| Record::new(model.hash(), None, examples));
    records.extend(record.clone());
    record
}

fn outdated_by(judged: &[Judged]) -> impl Fn(&Example) -> bool + use<> {
    let now: HashMap<Uid, Option<bool>> =
        judged.iter().map(|it| (it.episode, it.example.as_ref().map(|example| example.protest))).collect();
    move |example| example.episode().and_then(|id| now.get(&id)).is_some_and(|now| *now != Some(example.protest))
}

/// The examples that are worth keeping and that no record has, each with its model.
fn unknown<'a, 'b>(records: impl Iterator<Item = &'a Record>, judged: &'b [Judged]) -> Vec<(&'b str, &'b Example)> {
    let known: HashSet<Uid> = records.flat_map(|record| &record.examples).filter_map(Example::episode).collect();
    let kept = worth_keeping(judged.iter().filter_map(|it| it.example.as_ref()));
    let new = judged.iter().filter(|it| kept.contains(&it.episode) && !known.contains(&it.episode));
    new.filter_map(|it| Some((it.model.as_str(), it.example.as_ref()?))).collect()
}

/// Takes examples, oldest first, and returns the episodes of those that stay.
fn worth_keeping<'a>(examples: impl Iterator<Item = &'a Example>) -> HashSet<Uid> {
    let (mut counts, mut sides) = (HashMap::new(), [Vec::new(), Vec::new()]);
    for example in examples {
        let count = counts.entry((example.occasion(), example.protest)).or_insert(0);
        *count += 1;
        sides[usize::from(example.protest)].extend(example.episode().filter(|_| *count <= MOST_OF_AN_INCIDENT));
    }
    sides.into_iter().flat_map(|episodes| episodes.into_iter().rev().take(MOST_EXAMPLES)).collect()
}
