//! The verbal-protest paper's experiments, run on a corpus. `docs/paper.md` says how its data map onto the paper's.
//!
//! Three pairs of models are fitted with the paper's recipe, all on the younger children: a naive pair that never hears
//! the new setting, an exposed pair that hears 2.5% of it, and a pair fitted under 20 noises.

mod age;

use std::collections::BTreeMap;

use heedful::Model;
use heedful::episode::Rule;
use heedful::model::Class;
use rand::seq::{IndexedRandom, SliceRandom};
use rayon::prelude::*;

use crate::augment::{self, Loudness, gain};
use crate::corpus::{Clip, Condition, Corpus, CorpusError, Split};
use crate::evaluate::{Confusion, EvaluateError, Judge, Trial, Trials};
use crate::table::Table;
use crate::train::{Recipe, TrainError, Training};
use crate::{Progress, seeded};

const EXPOSED_SHARE: f32 = 0.025;
const NOISES: usize = 20;
/// The label that the 20 noises get, so that the recipe mixes in those and no others.
const NOISE_LABEL: &str = "perturbation";
const NOISE_BELOW_DB: f32 = 10.0;

/// The experiments' settings.
pub struct Reproduction<'a> {
    /// The clips.
    pub corpus: &'a Corpus,
    /// How the paper's models are made.
    pub recipe: Recipe,
    /// The label that stands for the paper's subway: a setting that the naive models have never heard.
    pub new_setting: &'a str,
    /// Children up to this age are the younger group.
    pub younger_months: f32,
    /// A model to measure beside the paper's.
    pub beside: &'a Model,
}

/// One model's scores on the `test` split.
struct Scored {
    rule: Rule,
    trials: Trials,
}

impl Reproduction<'_> {
    /// The paper's Tables 1 and 2, its false-positive rates, and its Figure 5.
    pub fn run(&self, progress: &dyn Progress) -> Result<Vec<Table>, TrainError> {
        let mut test = self.corpus.split(Split::Test)?;
        test.retain(|clip| clip.condition == Condition::Clean);
        let (naive_clips, exposure) = self.training_clips()?;
        for (older, what) in [(false, "younger children"), (true, "older children")] {
            self.require(test.iter().any(|clip| self.is_older(clip) == Some(older)), what, Split::Test)?;
        }
        self.require(test.iter().any(|clip| clip.label == self.new_setting), self.new_setting, Split::Test)?;

        let score = |model: &Model| {
            let trials = Trials::run(model, self.corpus, &test, None, progress)?;
            Ok::<_, TrainError>(Scored { rule: model.parts().rule, trials })
        };
        let naive = score(&self.fit(naive_clips.clone(), false, progress)?)?;
        let exposed = score(&self.fit([naive_clips.clone(), exposure].concat(), false, progress)?)?;
        let beside = score(self.beside)?;

        let (perturbed_clips, noises) = self.with_noises(naive_clips)?;
        let perturbed = self.score_in_noise(&self.fit(perturbed_clips, true, progress)?, &test, &noises, progress)?;
        let beside_in_noise = self.score_in_noise(self.beside, &test, &noises, progress)?;

        let by_age = |title: &str, rows: &[(&str, &Scored, Judge)]| {
            let columns = ["Model", "Same age: A", "P", "R", "Older: A", "P", "R"];
            Table::new(title, columns, rows.iter().map(|(name, scored, judge)| self.by_age(name, scored, *judge)))
        };
        let table_2 = [
            ("GMM-N", &naive, Judge::Gmm),
            ("GMM-E", &exposed, Judge::Gmm),
            ("CNN-N", &naive, Judge::Cnn),
            ("CNN-E", &exposed, Judge::Cnn),
            ("Heedful's CNN", &beside, Judge::Cnn),
        ];
        let ensembles = [("Ensemble-E", &exposed, Judge::Ensemble), ("Heedful", &beside, Judge::Ensemble)];
        let false_positives = table_2[..4].iter().chain(&ensembles).map(|(name, scored, judge)| {
            let setting = scored.trials.0.iter().filter(|trial| trial.clip.label == self.new_setting);
            let rate = Confusion::of(setting, scored.rule, *judge).figures().false_positive_rate;
            vec![(*name).to_owned(), format!("{rate:.4}")]
        });
        let count = |older| test.iter().filter(|clip| self.is_older(clip) == Some(older)).count();
        Ok(vec![
            by_age(
                "Table 1: accuracy, precision and recall by frame, under 20 noises",
                &[("CNN", &perturbed, Judge::Cnn), ("Heedful's CNN", &beside_in_noise, Judge::Cnn)],
            ),
            by_age(&format!("Table 2: the same without noise ({} and {} cries)", count(false), count(true)), &table_2),
            Table::new(
                format!("False-positive rate by frame, on {}", self.new_setting),
                ["Model", "Rate"],
                false_positives,
            ),
            figure_5(&exposed, &beside),
        ])
    }

    /// Whether a clip is an older child's protest; `None` unless it is the protest of a child of known age.
    fn is_older(&self, clip: &Clip) -> Option<bool> {
        age::child_months(&clip.age).filter(|_| clip.is_protest()).map(|months| months > self.younger_months)
    }

    fn require(&self, found: bool, what: &str, split: Split) -> Result<(), CorpusError> {
        found.then_some(()).ok_or_else(|| CorpusError::Lacks { what: format!("clips of {what}"), split })
    }

    /// What the naive models are fitted on, and what the exposed ones hear besides.
    fn training_clips(&self) -> Result<(Vec<Clip>, Vec<Clip>), CorpusError> {
        let train = self.corpus.split(Split::Train)?.into_iter().cloned();
        let (mut setting, mut others): (Vec<Clip>, Vec<Clip>) = train.partition(|clip| clip.label == self.new_setting);
        others.retain(|clip| !clip.is_protest() || self.is_older(clip) == Some(false));
        self.require(others.iter().any(Clip::is_protest), "younger children", Split::Train)?;
        self.require(!setting.is_empty(), self.new_setting, Split::Train)?;
        setting.shuffle(&mut seeded(self.recipe.seed, "exposure", 0));
        setting.truncate((setting.len() as f32 * EXPOSED_SHARE).ceil() as usize);
        Ok((others, setting))
    }

    /// Picks the 20 noises: the clips with them relabelled, and their sound.
    fn with_noises(&self, mut clips: Vec<Clip>) -> Result<(Vec<Clip>, Vec<Vec<f32>>), CorpusError> {
        let mut noises: Vec<&mut Clip> = clips.iter_mut().filter(|clip| clip.class == Class::Noise).collect();
        self.require(!noises.is_empty(), "noise", Split::Train)?;
        noises.shuffle(&mut seeded(self.recipe.seed, "noises", 0));
        let mut sounds = Vec::new();
        for clip in noises.into_iter().take(NOISES) {
            clip.label = NOISE_LABEL.into();
            sounds.push(self.corpus.audio(clip)?);
        }
        Ok((clips, sounds))
    }

    fn fit(&self, clips: Vec<Clip>, perturbed: bool, progress: &dyn Progress) -> Result<Model, TrainError> {
        let mut recipe = self.recipe.clone();
        recipe.background_labels = vec![NOISE_LABEL.into()];
        recipe.chances.background = f64::from(perturbed);
        let corpus = Corpus { clips, ..self.corpus.clone() };
        Training { corpus: &corpus, recipe, from: None, earlier: &[], checkpoint: None }.fit(progress)
    }

    fn score_in_noise(
        &self,
        model: &Model,
        clips: &[&Clip],
        noises: &[Vec<f32>],
        progress: &dyn Progress,
    ) -> Result<Scored, EvaluateError> {
        progress.begin("scoring clips in noise", clips.len() as u64);
        let trial = |(index, clip): (usize, &&Clip)| {
            let mut audio = self.corpus.audio(clip)?;
            let level = Loudness::of(&audio).rms;
            let loud = augment::loud_steps(&audio, level);
            let noise = noises.choose(&mut seeded(1, "test noise", index as u64)).expect("there are noises");
            let looped: Vec<f32> = noise.iter().copied().cycle().take(audio.len()).collect();
            augment::add(&mut audio, &looped, gain(-NOISE_BELOW_DB) * level / Loudness::of(noise).rms);
            progress.advance(1);
            Ok(Trial { loud, ..Trial::run(model, clip, &audio)? })
        };
        let trials = clips.par_iter().enumerate().map(trial).collect::<Result<_, EvaluateError>>()?;
        Ok(Scored { rule: model.parts().rule, trials: Trials(trials) })
    }

    /// Each age group's protest against all other sound but the new setting, with both sides weighted alike.
    fn by_age(&self, name: &str, scored: &Scored, judge: Judge) -> Vec<String> {
        let figures = |older: bool| {
            let counts = |clip: &Clip| {
                self.is_older(clip) == Some(older) || !clip.is_protest() && clip.label != self.new_setting
            };
            let trials = scored.trials.0.iter().filter(|trial| counts(&trial.clip));
            let figures = Confusion::of(trials, scored.rule, judge).figures().balanced();
            [figures.accuracy, figures.precision, figures.recall].map(|share| format!("{share:.3}"))
        };
        [&[name.to_owned()][..], &figures(false), &figures(true)].concat()
    }
}

fn figure_5(exposed: &Scored, beside: &Scored) -> Table {
    let mut labels: BTreeMap<(Class, &str), [usize; 3]> = BTreeMap::new();
    for (trial, other) in exposed.trials.0.iter().zip(&beside.trials.0) {
        let [clips, paper, ours] = labels.entry((trial.clip.class, &trial.clip.label)).or_default();
        *clips += 1;
        *paper += usize::from(!trial.episodes(exposed.rule).is_empty());
        *ours += usize::from(!other.episodes(beside.rule).is_empty());
    }
    let row = |((_, label), [clips, paper, ours]): ((Class, &str), [usize; 3])| {
        let share = |count: usize| format!("{:.3}", count as f32 / clips as f32);
        vec![label.to_owned(), clips.to_string(), share(paper), share(ours)]
    };
    let title = "Figure 5: the share of clips with an episode";
    Table::new(title, ["Label", "Clips", "Ensemble-E", "Heedful"], labels.into_iter().map(row))
}
