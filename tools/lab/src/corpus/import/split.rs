//! Deals whole groups to `train`, `dev` and `test`, so that each split has about its share of each class.

use std::collections::{BTreeMap, HashMap};

use heedful::model::Class;
use rand::seq::SliceRandom;

use super::{Import, ImportError, Label, Plan};
use crate::corpus::{Corpus, CorpusError, Split, Strength};
use crate::seeded;
use crate::sheet::identity;

pub(super) const SPLITS: [Split; 3] = [Split::Train, Split::Dev, Split::Test];
/// What it costs each split to lack protest, or other sound. All else together costs less than the least of these.
const LACK_COSTS: [f64; 3] = [10_000.0, 1_000.0, 100.0];
/// Weak protest is counted apart, after the five classes.
const WEAK: usize = Class::ALL.len();
/// Among few groups a search can end in a poor deal, so it is made several times.
const SEARCHES: usize = 16;
const MANY_GROUPS: usize = 2_000;

/// How much sound there is of each kind.
type Amounts = [u64; WEAK + 1];

pub(super) struct Splitter {
    shares: [f64; 3],
    seed: u64,
    /// By the group's [`identity`].
    fixed: HashMap<String, Split>,
    /// Whether the corpora that are taken in bring each split protest, and other sound.
    brought: [[bool; 2]; 3],
}

impl Splitter {
    pub fn new(import: &Import, plan: &Plan, others: &[Corpus]) -> Result<Self, ImportError> {
        let train = 100u8.checked_sub(import.dev_percent.saturating_add(import.test_percent));
        let train = train.ok_or_else(|| ImportError::Invalid("--dev and --test add up to more than 100".into()))?;
        let is_known = |name: &str| plan.recordings.iter().any(|r| identity(r.group()) == identity(name));
        if let Some((group, _)) = import.pinned.iter().find(|(group, _)| !is_known(group)) {
            return Err(ImportError::Invalid(format!("--split names {group:?}, but no recording is in that group")));
        }
        let (mut fixed, mut brought) = (HashMap::new(), [[false; 2]; 3]);
        let clips = || others.iter().flat_map(|corpus| &corpus.clips);
        clips().for_each(|clip| brought[clip.split as usize][usize::from(!clip.is_protest())] = true);
        let pinned = import.pinned.iter().map(|(group, split)| (group, *split));
        for (group, second) in clips().map(|clip| (&clip.group, clip.split)).chain(pinned) {
            let first = *fixed.entry(identity(group)).or_insert(second);
            if first != second {
                return Err(CorpusError::GroupInTwoSplits { group: group.clone(), first, second }.into());
            }
        }
        let shares = [train, import.dev_percent, import.test_percent].map(|percent| f64::from(percent) / 100.0);
        Ok(Self { shares, seed: import.seed, fixed, brought })
    }

    /// Each group's split, by its [`identity`], from each clip's group, label and length.
    pub fn assign<'a>(
        &self,
        clips: impl Iterator<Item = (&'a str, &'a Label, u64)>,
    ) -> Result<HashMap<String, Split>, ImportError> {
        let mut groups = BTreeMap::<String, Amounts>::new();
        for (group, label, length) in clips {
            let is_weak = (label.class, label.strength) == (Class::Protest, Strength::Weak);
            groups.entry(identity(group)).or_default()[if is_weak { WEAK } else { label.class as usize }] += length;
        }
        let entries: Vec<_> = groups.iter().map(|(name, amounts)| (self.fixed.get(name).copied(), amounts)).collect();
        let searches = (0..if groups.len() < MANY_GROUPS { SEARCHES } else { 1 }).map(|n| self.search(&entries, n));
        let (held, splits) =
            searches.min_by(|a, b| self.cost(&a.0).total_cmp(&self.cost(&b.0))).expect("there is a search");

        // A corpus without `train` or `dev` is not meant for training as it stands.
        if self.shares[0] > 0.0 && self.shares[1] > 0.0 {
            for (side, what) in ["protest", "other sound"].into_iter().enumerate() {
                if (0..2).any(|split| !self.sides(&held, split)[side]) {
                    let count = groups.values().filter(|amounts| sides(amounts)[side] > 0).count();
                    return Err(ImportError::Invalid(format!(
                        "training needs {what} in both train and dev, from different children or recordings, and \
                         no split gives that (groups with {what}: {count} of {}). Add recordings, or check --map, \
                         --groups and --split. For a corpus only to evaluate on, give --dev 0 --test 100.",
                        groups.len()
                    )));
                }
            }
        }
        Ok(groups.into_keys().zip(splits.into_iter().map(|split| SPLITS[split])).collect())
    }

    /// Starts with all in the largest split, and moves groups in a random order for as long as that lowers the cost.
    fn search(&self, groups: &[(Option<Split>, &Amounts)], attempt: usize) -> ([Amounts; 3], Vec<usize>) {
        let largest = (0..3).rev().max_by(|a, b| self.shares[*a].total_cmp(&self.shares[*b])).unwrap_or(0);
        let mut splits: Vec<usize> = groups.iter().map(|(fixed, _)| fixed.map_or(largest, |s| s as usize)).collect();
        let mut held = [Amounts::default(); 3];
        for ((_, amounts), split) in groups.iter().zip(&splits) {
            held[*split].iter_mut().zip(*amounts).for_each(|(sum, amount)| *sum += amount);
        }
        let mut order: Vec<usize> = (0..groups.len()).filter(|group| groups[*group].0.is_none()).collect();
        let mut rng = seeded(self.seed, "split", attempt as u64);
        order.shuffle(&mut rng);
        let mut targets: Vec<usize> = (0..3).filter(|split| self.shares[*split] > 0.0).collect();
        let (mut cost, mut improved) = (self.cost(&held), true);
        while std::mem::take(&mut improved) {
            for &group in &order {
                targets.shuffle(&mut rng);
                for &target in &targets {
                    let mut moved = held;
                    for (kind, amount) in groups[group].1.iter().enumerate() {
                        moved[splits[group]][kind] -= amount;
                        moved[target][kind] += amount;
                    }
                    let moved_cost = self.cost(&moved);
                    if moved_cost < cost - 1e-12 {
                        (held, cost, splits[group], improved) = (moved, moved_cost, target, true);
                    }
                }
            }
        }
        (held, splits)
    }

    fn cost(&self, held: &[Amounts; 3]) -> f64 {
        let mut cost = 0.0;
        for kind in 0..=WEAK {
            let total: u64 = held.iter().map(|amounts| amounts[kind]).sum();
            // Protest is what the figures rest on, and the scarcest.
            let weight = if kind == Class::Protest as usize { 4.0 } else { 1.0 };
            for (amounts, share) in held.iter().zip(self.shares).filter(|_| total > 0) {
                cost += weight * (amounts[kind] as f64 / total as f64 - share).powi(2);
            }
        }
        let lacks = |split: usize| self.sides(held, split).iter().filter(|has| !**has).count() as f64;
        cost + (0..3)
            .filter(|split| self.shares[*split] > 0.0)
            .map(|split| LACK_COSTS[split] * lacks(split))
            .sum::<f64>()
    }

    /// Whether a split has protest, and other sound.
    fn sides(&self, held: &[Amounts; 3], split: usize) -> [bool; 2] {
        [0, 1].map(|side| self.brought[split][side] || sides(&held[split])[side] > 0)
    }
}

fn sides(amounts: &Amounts) -> [u64; 2] {
    let protest = amounts[Class::Protest as usize] + amounts[WEAK];
    [protest, amounts.iter().sum::<u64>() - protest]
}
