//! Deals participants into folds.

use rand::seq::SliceRandom;

use super::kernel::Example;
use crate::Rng;

pub(super) const FOLDS: usize = 10;

/// The fold of each row. Participants are dealt out label by label, so that the folds are alike in size and mix.
/// A participant's rows must be neighbours.
pub(super) fn deal<T>(examples: &[Example<T>], folds: usize, rng: &mut Rng) -> Vec<usize> {
    let people: Vec<&[Example<T>]> = examples.chunk_by(|a, b| a.participant == b.participant).collect();
    let mut order: Vec<usize> = (0..people.len()).collect();
    order.shuffle(rng);
    // Those with both labels go between the others, so that the holders of each label are dealt in one run.
    order.sort_by_key(|person| if people[*person].len() > 1 { 1 } else { 2 * u8::from(people[*person][0].positive) });
    let mut fold_of = vec![0; people.len()];
    order.into_iter().enumerate().for_each(|(turn, person)| fold_of[person] = turn % folds);
    people.iter().zip(fold_of).flat_map(|(rows, fold)| std::iter::repeat_n(fold, rows.len())).collect()
}
