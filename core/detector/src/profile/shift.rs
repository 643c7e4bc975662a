//! What a profile's lessons add to the log-odds of distress.
//!
//! It is Bayes' rule with the model's decision as the prior. A moment is raised by how much commoner its like is in the
//! child's protest than in the reference's other sound, and lowered by how much commoner it is in the home's false alarms
//! than in protest. The constants were chosen on the `dev` split.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

use super::Example;
use super::likeness::{Density, Likeness, Point, Usual};
use crate::Model;
use crate::episode::{Adjustment, Inputs};
use crate::model::MAX_EXTENT;
use crate::sound::{ClassWeights, SoundClass};

/// The most that lessons lower the log-odds.
pub const MOST_DROP: f32 = 4.0;
const MOST_LIFT: f32 = 8.0;
/// All lessons together may cost this share of each kind of protest in the reference.
const MOST_COST: f32 = 0.03;
/// The share of incidents that is lost for each unit of log-odds: of crying, and of screams or sobs.
const CRYING_LOST: f32 = 0.06;
const OTHERS_LOST: f32 = 0.08;
/// The reference's sobs are acted, and would miss the cost to real ones. So a drop fades as the network's probability of a
/// sob nears this.
pub(super) const SURE_SOB: f32 = 0.4;
/// A programme has voices like any child's. So the lift from verdicts fades as [`Input::Programme`](crate::episode::Input)
/// nears this, which is usual while a television is on.
const FULL_PROGRAMME: f32 = 0.33;

/// A lift is `LIFT * ln(1 + (ratio / LIFT_RATIO)²)`. The square keeps it from spreading to voices that are only similar.
const LIFT: f32 = 2.0;
const LIFT_RATIO: f32 = 4.8;
/// A drop is `DROP * ln(1 + ratio / DROP_RATIO)`. A verdict's is broad, because the reference would miss the cost of a narrow one.
const DROP: f32 = 2.7;
const DROP_RATIO: f32 = 3.7;
/// A taught sound holds in every setting, so its ratio counts in full only from about here on. Otherwise its cost would go
/// to sounds that are hardly like it.
const SOUND_RATIO: f32 = 1.5;
/// The share of a lesson's own side in the density that it is held against.
const OWN_SIDE: f32 = 0.2;
/// The prior counts for as much as this many lessons of a side.
const PRIOR_LESSONS: f32 = 1.5;

/// How far below the usual reach of the decision a lesson can fetch protest, and the room that it is given there.
const MOST_REACH: f32 = 4.0;
const REACH_MARGIN: f32 = 1.0;
/// The most examples in use on each side, which bounds the work of a step.
const MOST_EXAMPLES: usize = 1024;
/// Lessons are called weakened if they keep less than this share of their effect.
const WEAKENED: f32 = 0.95;

/// The lessons of one profile, ready to be applied.
#[derive(Debug)]
pub struct Shift {
    likeness: Arc<Likeness>,
    protest: Side,
    other: Side,
    /// What every drop is multiplied by, so that the cost stays within its limit.
    strength: f32,
    reach: f32,
}

/// The examples of protest, or of other sound.
#[derive(Debug)]
struct Side {
    everywhere: Vec<Point>,
    in_a_setting: Vec<Point>,
}

impl Side {
    /// Each lesson and each judged incident has the same weight, so no side wins by numbers.
    fn new<Id: Copy + Eq + Hash>(
        likeness: &Likeness,
        lessons: &[Vec<Example<Id>>],
        wanted: impl Fn(&Example<Id>) -> bool,
    ) -> Self {
        let (mut ranked, mut counts) = (Vec::new(), HashMap::new());
        for (lesson, examples) in lessons.iter().enumerate().rev() {
            for example in examples.iter().filter(|example| wanted(example)) {
                let group = example.occasion().ok_or(lesson);
                ranked.push((*counts.entry(group).and_modify(|rank| *rank += 1).or_insert(0), group, example));
            }
        }
        ranked.sort_by_key(|(rank, ..)| *rank);
        ranked.truncate(MOST_EXAMPLES);
        let sizes: HashMap<_, _> = ranked.iter().map(|(rank, group, _)| (*group, (rank + 1) as f32)).collect();
        let points = ranked.iter().map(|(_, group, example)| {
            let mut point = likeness.place(&example.embedding, example.inputs.as_ref());
            point.weight = 1.0 / sizes[group] / (sizes.len() as f32 + PRIOR_LESSONS);
            point
        });
        let (in_a_setting, everywhere) = points.partition(Point::has_setting);
        Self { everywhere, in_a_setting }
    }

    fn is_empty(&self) -> bool {
        self.everywhere.is_empty() && self.in_a_setting.is_empty()
    }

    fn density(&self, point: &Point<impl AsRef<[f32]>>) -> Density {
        Density { sound: point.density(&self.everywhere).sound, ..point.density(&self.in_a_setting) }
    }
}

impl Shift {
    /// `None` if the lessons change nothing.
    pub fn new<Id: Copy + Eq + Hash>(
        model: &Model,
        likeness: &Arc<Likeness>,
        lessons: &[Vec<Example<Id>>],
    ) -> Option<Self> {
        let (rule, of_protest) = (&model.parts().rule, lessons.iter().flatten().filter(|example| example.protest));
        let faintest = of_protest.map(|example| example.peak).fold(f32::MAX, f32::min);
        let mut shift = Self {
            likeness: Arc::clone(likeness),
            protest: Side::new(likeness, lessons, |example| example.protest),
            other: Side::new(likeness, lessons, |example| !example.protest && !example.is_set_aside(model)),
            strength: 1.0,
            reach: (rule.thresholds.medium - rule.sustain_margin + REACH_MARGIN - faintest).clamp(0.0, MOST_REACH),
        };
        shift.strength = (MOST_COST / shift.cost()).min(1.0);
        (!shift.protest.is_empty() || !shift.other.is_empty()).then_some(shift)
    }

    /// What full strength would lose of the kind of protest that loses most. What is gained elsewhere makes up for nothing.
    fn cost(&self) -> f32 {
        let of_kind = |kind: &Vec<(Point, Usual)>| {
            let drops = kind.iter().map(|(point, usual)| (-self.in_full(point, usual)).max(0.0));
            lost_per_unit(kind.iter().map(|(point, _)| point.classes)) * drops.sum::<f32>() / kind.len() as f32
        };
        self.likeness.kinds.iter().map(of_kind).fold(f32::MIN_POSITIVE, f32::max)
    }

    /// Whether drops have been cut back by enough to tell the caregiver.
    pub fn is_weakened(&self) -> bool {
        self.strength < WEAKENED
    }

    /// The shift before any weakening.
    fn in_full(&self, point: &Point<impl AsRef<[f32]>>, usual: &Usual) -> f32 {
        let (child, home, floor) = (self.protest.density(point), self.other.density(point), self.likeness.floor);
        let ratios = |taught: Density, own: Density, opposite: Density| {
            let usual = own.with(opposite, |own, opposite| OWN_SIDE * own + (1.0 - OWN_SIDE) * opposite);
            taught.with(usual.with(floor, |usual, floor| usual + floor), |taught, usual| taught / usual)
        };
        let (up, down) = (ratios(child, usual.protest, usual.other), ratios(home, usual.other, usual.protest));
        let of_sound = down.sound * down.sound / (down.sound + SOUND_RATIO);
        let drop = DROP * ((of_sound + down.broad) / DROP_RATIO).ln_1p();
        let no_sob = (1.0 - point.classes[SoundClass::Sob] / SURE_SOB).max(0.0);
        let in_the_room = (1.0 - no_sob * point.programme / FULL_PROGRAMME).max(0.0);
        let lift = LIFT * ((up.sound + in_the_room * up.narrow) / LIFT_RATIO).powi(2).ln_1p();
        let shift = (lift - drop).clamp(-MOST_DROP, MOST_LIFT);
        if shift < 0.0 { no_sob * shift } else { shift }
    }
}

/// What a unit of log-odds costs the kind of protest whose close calls have these classes.
pub fn lost_per_unit(calls: impl Iterator<Item = ClassWeights>) -> f32 {
    let mut sums = ClassWeights::default();
    calls.for_each(|classes| sums.add(&classes, 1.0));
    if matches!(sums.likeliest(), Some((SoundClass::Cry, _))) { CRYING_LOST } else { OTHERS_LOST }
}

impl Adjustment for Shift {
    fn most_lift(&self) -> f32 {
        if self.protest.is_empty() { 0.0 } else { MOST_LIFT }
    }

    fn reach(&self) -> f32 {
        self.reach
    }

    fn shift(&self, embedding: &[f32], inputs: Option<&Inputs>) -> f32 {
        let mut buffer = [0.0; MAX_EXTENT];
        let point = self.likeness.place_in(&mut buffer[..embedding.len()], embedding, inputs);
        let shift = self.in_full(&point, &self.likeness.usual(&point));
        if shift < 0.0 { self.strength * shift } else { shift }
    }
}
