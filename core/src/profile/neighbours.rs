//! Moves a window's value by which is nearer to its sound: something that was taught, or the model's own anchors.
//!
//! Only the nearest taught example counts, so teaching a thing again adds nothing, and no side wins by numbers.
//! The constants were chosen on the `dev` split. Those in units are multiples of [`Scale::unit`].

use std::borrow::Cow;
use std::ops::Range;

use super::Example;
use super::scale::{NEIGHBOURS, Scale};
use crate::Model;
use crate::episode::Adjustment;
use crate::features::dot;
use crate::model::MAX_EXTENT;

/// The most that a window is lowered, in units, and the nearness over which that sets in.
const DROP: f32 = 1.3;
const DROP_NEARNESS: Range<f32> = 0.95..1.1;
/// The same against the child's own protest, which wins a tie.
const DROP_NEARNESS_TO_CHILD: Range<f32> = 1.0..1.15;
/// Protest that the model already hears is lifted by the least, in units; other protest until it clears the threshold
/// by the margin.
const LIFT: Range<f32> = 0.35..1.35;
const LIFT_MARGIN: f32 = 0.15;
const LIFT_NEARNESS: Range<f32> = 1.1..1.6;
/// The most examples in use on each side, which bounds the work of a step.
const MOST_EXAMPLES: usize = 1024;
/// Added to each variance before whitening, as a share of their mean.
const SHRINKAGE: f32 = 0.3;

/// The lessons of one profile, ready to be applied.
#[derive(Debug)]
pub(super) struct Neighbours {
    scale: Scale,
    space: Space,
    /// A row for each protest anchor, other anchor, protest example and other example, in that order.
    points: Vec<f32>,
    counts: [usize; 3],
    /// One for each protest example.
    lifts: Vec<f32>,
    most_lift: f32,
}

impl Neighbours {
    /// `None` if the lessons change nothing.
    pub fn new(model: &Model, lessons: &[Cow<[Example]>]) -> Option<Self> {
        let (scale, anchors, width) = (Scale::of(model)?, &model.parts().anchors, model.parts().network.width());
        let protest = fair_share(lessons, |example| example.protest);
        let calm = fair_share(lessons, |example| !example.protest && !example.is_set_aside(&scale));
        if protest.is_empty() && calm.is_empty() {
            return None;
        }
        let mut rows: Vec<&[f32]> =
            anchors.protest.chunks_exact(width).chain(anchors.other.chunks_exact(width)).collect();
        let space = Space::new(&rows);
        rows.extend(protest.iter().chain(&calm).map(|example| example.embedding.as_slice()));
        let mut points = vec![0.0; rows.len() * width];
        rows.iter().zip(points.chunks_exact_mut(width)).for_each(|(row, point)| space.place(row, point));
        let needed = |example: &Example| (scale.medium - example.peak) / scale.unit + LIFT_MARGIN;
        let lifts: Vec<f32> =
            protest.iter().map(|example| needed(example).clamp(LIFT.start, LIFT.end) * scale.unit).collect();
        Some(Self {
            points,
            counts: [anchors.protest.len() / width, anchors.other.len() / width, protest.len()],
            most_lift: lifts.iter().copied().fold(0.0, f32::max),
            lifts,
            scale,
            space,
        })
    }
}

impl Adjustment for Neighbours {
    fn most_lift(&self) -> f32 {
        self.most_lift
    }

    fn apply(&self, value: f32, embedding: &[f32]) -> f32 {
        let place = &mut [0.0; MAX_EXTENT][..embedding.len()];
        self.space.place(embedding, place);
        let mut rest = self.points.as_slice();
        let [protest_anchors, other_anchors, protest] =
            self.counts.map(|count| rest.split_off(..count * place.len()).unwrap_or_default());
        let [to_protest, to_other] =
            [protest_anchors, other_anchors].map(|points| mean_of_nearest(distances(points, place)));
        let nearest = |points| distances(points, place).enumerate().min_by(|a, b| a.1.total_cmp(&b.1));
        let child = nearest(protest);
        let [to_child, to_calm] = [child, nearest(rest)].map(|nearest| nearest.map_or(f32::INFINITY, |found| found.1));

        // Each side is held back by the other's examples, so a sound that was taught both ways is not lowered.
        let mut shift = 0.0;
        if !rest.is_empty() {
            let calm = ramp(to_protest / to_calm, DROP_NEARNESS).min(ramp(to_child / to_calm, DROP_NEARNESS_TO_CHILD));
            shift -= DROP * self.scale.unit * calm;
        }
        if let Some((index, _)) = child {
            shift += self.lifts[index] * ramp(to_other.min(to_calm) / to_child, LIFT_NEARNESS);
        }
        if value >= self.scale.sure { value + shift.max(0.0) } else { value + shift }
    }
}

/// From 0 at the start of `range` to 1 at its end.
fn ramp(ratio: f32, range: Range<f32>) -> f32 {
    ((ratio - range.start) / (range.end - range.start)).clamp(0.0, 1.0)
}

/// The cosine distance from `place` to each of `points`, and a little more, so that none is zero.
fn distances(points: &[f32], place: &[f32]) -> impl Iterator<Item = f32> {
    points.chunks_exact(place.len()).map(|point| 1.0001 - dot(point, place))
}

fn mean_of_nearest(distances: impl Iterator<Item = f32>) -> f32 {
    let mut nearest = [f32::INFINITY; NEIGHBOURS];
    for distance in distances {
        if distance < nearest[NEIGHBOURS - 1] {
            nearest[NEIGHBOURS - 1] = distance;
            nearest.sort_unstable_by(f32::total_cmp);
        }
    }
    nearest.iter().sum::<f32>() / NEIGHBOURS as f32
}

/// Every lesson's first example, the newest lesson's first, then every second one, and so on up to the limit.
fn fair_share<'a>(lessons: &'a [Cow<[Example]>], wanted: impl Fn(&Example) -> bool) -> Vec<&'a Example> {
    let ranked = |lesson: &'a Cow<[Example]>| lesson.iter().filter(|example| wanted(example)).enumerate();
    let mut examples: Vec<(usize, &Example)> = lessons.iter().rev().flat_map(ranked).collect();
    examples.sort_by_key(|(rank, _)| *rank);
    examples.into_iter().take(MOST_EXAMPLES).map(|(_, example)| example).collect()
}

/// Embeddings, centred and partly whitened by the anchors, so that their few largest directions do not drown the rest.
#[derive(Debug)]
struct Space {
    mean: Vec<f32>,
    /// The lower triangle of the covariance's Cholesky factor, by rows.
    factor: Vec<Vec<f32>>,
}

impl Space {
    fn new(anchors: &[&[f32]]) -> Self {
        let (count, width) = (anchors.len() as f32, anchors[0].len());
        let mean: Vec<f32> = (0..width).map(|i| anchors.iter().map(|anchor| anchor[i]).sum::<f32>() / count).collect();
        let centred: Vec<Vec<f32>> =
            (0..width).map(|i| anchors.iter().map(|anchor| anchor[i] - mean[i]).collect()).collect();
        let covariance = |i: usize, j: usize| dot(&centred[i], &centred[j]) / count;
        let ridge = SHRINKAGE * (0..width).map(|i| covariance(i, i)).sum::<f32>() / width as f32;
        let mut factor: Vec<Vec<f32>> = Vec::new();
        for i in 0..width {
            let mut row: Vec<f32> = (0..i).map(|j| covariance(i, j)).collect();
            solve(&factor, &mut row);
            row.push((covariance(i, i) + ridge - dot(&row, &row)).sqrt());
            factor.push(row);
        }
        Self { mean, factor }
    }

    /// Makes `place` a vector of length one.
    fn place(&self, embedding: &[f32], place: &mut [f32]) {
        place.iter_mut().zip(embedding.iter().zip(&self.mean)).for_each(|(slot, (value, mean))| *slot = value - mean);
        solve(&self.factor, place);
        let length = dot(place, place).sqrt().max(f32::EPSILON);
        place.iter_mut().for_each(|value| *value /= length);
    }
}

/// Forward substitution, in place.
fn solve(lower: &[Vec<f32>], values: &mut [f32]) {
    for (index, row) in lower.iter().enumerate() {
        values[index] = (values[index] - dot(&row[..index], &values[..index])) / row[index];
    }
}
