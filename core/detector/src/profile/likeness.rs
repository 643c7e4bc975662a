//! How alike two moments are, and how common a moment is among the protest and the other sound of a model's reference.
//!
//! Likeness is a Gaussian kernel on the embedding, times one on the setting where both moments have one. The widths were
//! chosen on the `dev` split.

use crate::Model;
use crate::episode::{Input, Inputs};
use crate::features::dot;
use crate::model::Network;
use crate::sound::ClassWeights;

/// The broad kernel on embeddings is `exp(SHARPNESS * (cosine - 1))`, and the narrow one is its square.
const SHARPNESS: f32 = 3.5;
/// The inputs that make the setting, and the kernel's width in their standard deviations.
const FIRST_INPUT: usize = Input::Crying as usize;
type Setting = [f32; Input::Programme as usize + 1 - FIRST_INPUT];
const SETTING_WIDTH: f32 = 1.33;
/// Added to each variance before whitening, as a share of their mean.
const SHRINKAGE: f32 = 0.3;
/// No sound is taken to be rarer than this share of what is usual for protest, since the reference is only a sample.
const RAREST: f32 = 0.08;

/// A moment, ready to be compared.
#[derive(Debug, Clone)]
pub(super) struct Point<Sound = Vec<f32>> {
    sound: Sound,
    setting: Option<Setting>,
    pub weight: f32,
    pub classes: ClassWeights,
    /// The decision's [`Input::Programme`], or 0.
    pub programme: f32,
}

/// Weighted sums of the likeness of some points to one.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Density {
    /// By the narrow kernel alone.
    pub sound: f32,
    /// By each kernel and the setting.
    pub narrow: f32,
    pub broad: f32,
}

impl Density {
    pub fn with(self, other: Self, join: impl Fn(f32, f32) -> f32) -> Self {
        let (narrow, broad) = (join(self.narrow, other.narrow), join(self.broad, other.broad));
        Self { sound: join(self.sound, other.sound), narrow, broad }
    }
}

impl<Sound: AsRef<[f32]>> Point<Sound> {
    pub fn has_setting(&self) -> bool {
        self.setting.is_some()
    }

    pub fn density(&self, points: &[Point]) -> Density {
        let mut sums = Density::default();
        for point in points {
            let sound = (SHARPNESS * (dot(&point.sound, self.sound.as_ref()) - 1.0)).exp();
            sums.sound += point.weight * sound * sound;
            if let Some((own, other)) = self.setting.as_ref().zip(point.setting.as_ref()) {
                let distance: f32 = own.iter().zip(other).map(|(own, other)| (own - other).powi(2)).sum();
                // The limit keeps the product from becoming a subnormal number, which is slow.
                let broad = point.weight * sound * (-0.5 * distance.min(100.0)).exp();
                (sums.broad, sums.narrow) = (sums.broad + broad, sums.narrow + broad * sound);
            }
        }
        sums
    }
}

/// How common a moment is in the reference.
#[derive(Debug, Clone, Copy)]
pub(super) struct Usual {
    pub protest: Density,
    pub other: Density,
}

/// A model's reference, or its anchors if it has none.
#[derive(Debug)]
pub struct Likeness {
    network: Network,
    space: Space,
    /// What each input of the setting is multiplied by. `None` if settings are not compared.
    factors: Option<Setting>,
    protest: Vec<Point>,
    other: Vec<Point>,
    /// The protest again, by kinds, each point with how common it is among the rest.
    pub(super) kinds: Vec<Vec<(Point, Usual)>>,
    /// Added to each density that a lesson's is divided by.
    pub(super) floor: Density,
}

type Moment<'a> = (&'a [f32], Option<&'a Inputs>);

impl Likeness {
    /// The model must have anchors.
    pub fn of(model: &Model) -> Self {
        let (anchors, width) = (&model.parts().anchors, model.parts().network.width());
        let calls = anchors.reference.protest.iter().chain([&anchors.reference.other]);
        let mut lists: Vec<Vec<Moment>> =
            calls.map(|calls| calls.iter().map(|call| (&call.embedding[..], Some(&call.inputs))).collect()).collect();
        let has_reference = lists.len() > 1 && lists.iter().all(|list| !list.is_empty());
        if !has_reference {
            let sides = [&anchors.protest, &anchors.other];
            lists = sides.map(|side| side.chunks_exact(width).map(|anchor| (anchor, None)).collect()).into();
        }
        let all = lists.concat();
        let factor = |input: usize| {
            let values: Vec<f32> =
                all.iter().filter_map(|(_, inputs)| Some(inputs.as_ref()?[FIRST_INPUT + input])).collect();
            1.0 / (SETTING_WIDTH * heedful_dsp::slices::variance(&values).sqrt().max(1e-3))
        };
        let mut likeness = Self {
            network: model.parts().network.clone(),
            space: Space::new(&all.iter().map(|(embedding, _)| *embedding).collect::<Vec<_>>()),
            factors: (has_reference && model.parts().rule.decision.is_some()).then(|| std::array::from_fn(factor)),
            protest: Vec::new(),
            other: Vec::new(),
            kinds: Vec::new(),
            floor: Density::default(),
        };
        let points = |list: &[Moment], share: f32| -> Vec<Point> {
            let weight = share / list.len() as f32;
            list.iter().map(|(embedding, inputs)| Point { weight, ..likeness.place(embedding, *inputs) }).collect()
        };
        let other = points(&lists.pop().unwrap_or_default(), 1.0);
        let kinds: Vec<Vec<Point>> = lists.iter().map(|list| points(list, 1.0 / lists.len() as f32)).collect();
        (likeness.protest, likeness.other) = (kinds.concat(), other);

        let mut floor = Density { sound: 1e-9, narrow: 1e-9, broad: 1e-9 };
        let mut among_the_rest = |point: Point| {
            let (mut usual, own) = (likeness.usual(&point), point.density(std::slice::from_ref(&point)));
            usual.protest = usual.protest.with(own, |all, own| (all - own).max(0.0));
            let both = usual.protest.with(usual.other, |protest, other| protest + other);
            floor = floor.with(both, |floor, both| floor + RAREST * point.weight * both);
            (point, usual)
        };
        let kinds = kinds.into_iter().map(|kind| kind.into_iter().map(&mut among_the_rest).collect()).collect();
        Self { kinds, floor, ..likeness }
    }

    pub(super) fn place(&self, embedding: &[f32], inputs: Option<&Inputs>) -> Point {
        self.place_in(vec![0.0; embedding.len()], embedding, inputs)
    }

    /// The same in a buffer of the embedding's length, so that scoring allocates nothing.
    pub(super) fn place_in<Sound: AsMut<[f32]>>(
        &self,
        mut sound: Sound,
        embedding: &[f32],
        inputs: Option<&Inputs>,
    ) -> Point<Sound> {
        self.space.place(embedding, sound.as_mut());
        let scaled =
            |(inputs, factors): (&Inputs, Setting)| std::array::from_fn(|i| inputs[FIRST_INPUT + i] * factors[i]);
        let (setting, classes) = (inputs.zip(self.factors).map(scaled), self.network.classes(embedding));
        Point {
            sound,
            setting,
            weight: 1.0,
            classes,
            programme: inputs.map_or(0.0, |it| it[Input::Programme as usize]),
        }
    }

    pub(super) fn usual(&self, point: &Point<impl AsRef<[f32]>>) -> Usual {
        Usual { protest: point.density(&self.protest), other: point.density(&self.other) }
    }
}

/// Embeddings, centred and partly whitened by the reference, so that their few largest directions do not drown the rest.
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
