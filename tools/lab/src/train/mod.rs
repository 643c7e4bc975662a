//! Makes a model from a corpus: the network and the mixtures are fitted on `train`, the rule is chosen on `dev`, and
//! `test` is never read.

mod anchors;
mod bags;
mod choose;
mod classes;
mod comparison;
mod crops;
mod decision;
mod homes;
mod library;
mod loss;
mod mixtures;
mod network;
mod optimizer;
mod orthogonal;
mod output_layer;
mod recipe;
mod reference;
mod translation;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use heedful::episode::Rule;
use heedful::model::{Class, Parts};
use heedful::{Model, ModelError};
use sha2::{Digest, Sha256};

use self::choose::{FIRST_RULE, choose_classes, choose_rule, is_telling};
pub use self::classes::class_of;
pub use self::comparison::Comparison;
use self::crops::CropMaker;
use self::homes::Homes;
use self::library::Library;
use self::network::Trainer;
pub use self::recipe::{Chances, Choice, HomeCounts, Levels, Loss, Made, Recipe, WarpRanges};
use crate::Progress;
use crate::corpus::{Clip, Corpus, CorpusError, Open, Split};
use crate::evaluate::{EvaluateError, Trials, every_class};

/// Why no model could be made.
#[derive(Debug, thiserror::Error)]
pub enum TrainError {
    /// The corpus cannot be used.
    #[error(transparent)]
    Corpus(#[from] CorpusError),
    /// The recipe cannot be followed.
    #[error("bad recipe: {0}")]
    Recipe(String),
    /// The checkpoint is not this run's.
    #[error("{} is not a checkpoint of this recipe and corpus; remove it to start afresh", .0.display())]
    ForeignCheckpoint(PathBuf),
    /// The decoded audio could not be kept.
    #[error("cannot keep the training audio, 115 MB an hour, in {}: {cause}", folder.display())]
    Scratch {
        /// The checkpoint's folder, or else that for temporary files.
        folder: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// A file could not be written.
    #[error(transparent)]
    Write(#[from] crate::output::OutputError),
    /// The fitted parts do not make a model.
    #[error(transparent)]
    Model(#[from] ModelError),
    /// The `dev` split could not be scored.
    #[error(transparent)]
    Evaluate(#[from] EvaluateError),
    /// A tensor operation failed.
    #[error(transparent)]
    Tensor(#[from] candle_core::Error),
}

/// One run of training.
pub struct Training<'a> {
    /// The clips.
    pub corpus: &'a Corpus,
    /// The choices.
    pub recipe: Recipe,
    /// A model to fine-tune. Its layers and its number of Gaussians replace the recipe's.
    pub from: Option<&'a Model>,
    /// Earlier models whose lessons and verdicts are to carry over. Those of `from` always do.
    pub earlier: &'a [Model],
    /// Where the run is saved every few seconds, and resumed from if the file is there.
    pub checkpoint: Option<&'a Path>,
}

impl Training<'_> {
    /// The model, and how it does on `dev` beside the one that it was made from.
    pub fn run(mut self, progress: &dyn Progress) -> Result<(Model, Comparison), TrainError> {
        self.inherit()?;
        let (recipe, corpus) = (&self.recipe, self.usable_corpus());
        let dev = corpus.split(Split::Dev)?;
        let library = self.library(corpus.split(Split::Train)?, progress)?;
        let maker = CropMaker::new(&library, recipe, &corpus.rooms(Split::Train).map_err(CorpusError::from)?)?;
        let mut parts = self.fit_parts(&corpus, &maker, progress)?;
        let score = |parts: &Parts| {
            let mut trials = Trials::run(&Model::from_parts(parts)?, &corpus, &dev, None, progress)?;
            let is_telling = is_telling(&trials);
            trials.0.retain(|trial| !recipe.choice.unscored_labels.contains(&trial.clip.label));
            Ok::<_, TrainError>((trials, is_telling))
        };
        let parent = self.from.map(Model::parts);
        let old = parent.map(|parent| score(parent).map(|(trials, _)| trials.tally(parent.rule))).transpose()?;

        if !recipe.output_layer_only {
            parts.rule = recipe.rule.unwrap_or(FIRST_RULE);
            let (trials, is_telling) = score(&parts)?;
            // A `dev` split that says nothing of a real day is no reason to change what a parent had.
            let kept = parent.filter(|_| !is_telling).map(|parent| parent.rule);
            parts.rule = recipe.rule.unwrap_or_else(|| choose_rule(&trials, recipe, kept));
        }
        let (trials, is_telling) = score(&parts)?;
        let kept = parent.filter(|_| recipe.output_layer_only || !is_telling);
        parts.reported = kept.map_or_else(|| choose_classes(&trials), |parent| parent.reported.clone());
        if kept.is_none() && is_telling && recipe.rule.is_none() && recipe.has_classes() && recipe.choice.homes.days > 0
        {
            self.fit_decision(&mut parts, &corpus, progress)?;
            parts.anchors.reference = self.reference(&parts, &corpus, progress)?;
        }

        let model = Model::from_parts(&parts)?;
        for earlier in self.earlier.iter().chain(self.from) {
            if model.translation_from(earlier.hash()).is_none() {
                let translation = translation::fit(recipe, &maker, earlier, &model, progress);
                parts.translations.push(translation.map_err(EvaluateError::from)?);
            }
        }
        Ok((Model::from_parts(&parts)?, Comparison { old, new: trials.tally(parts.rule), is_telling }))
    }

    /// The model before anything is chosen on `dev`: it has the recipe's rule or else the paper's, and reports every class.
    pub fn fit(mut self, progress: &dyn Progress) -> Result<Model, TrainError> {
        self.inherit()?;
        let corpus = self.usable_corpus();
        let library = self.library(corpus.split(Split::Train)?, progress)?;
        let maker = CropMaker::new(&library, &self.recipe, &corpus.rooms(Split::Train).map_err(CorpusError::from)?)?;
        Ok(Model::from_parts(&self.fit_parts(&corpus, &maker, progress)?)?)
    }

    /// Gives `parts` a decision, and notes in their recipe how it did.
    fn fit_decision(&self, parts: &mut Parts, corpus: &Corpus, progress: &dyn Progress) -> Result<(), TrainError> {
        // The network is too sure of its own clips, so they stand in only for the labels that `dev` lacks.
        let mut clips = corpus.split(Split::Dev)?;
        let labels: BTreeSet<&str> = clips.iter().map(|clip| &*clip.label).collect();
        clips.extend(corpus.split(Split::Train)?.into_iter().filter(|clip| !labels.contains(&*clip.label)));
        clips.retain(|clip| homes::can_play(clip));
        let (library, Recipe { seed, choice, .. }) = (self.library(clips, progress)?, &self.recipe);
        let homes = Homes::new(&library, &self.rooms(corpus)?).listen(
            &Model::from_parts(parts)?,
            choice.homes,
            *seed,
            progress,
        );
        let homes = homes.map_err(EvaluateError::from)?;
        progress.begin("fitting the decision", 1);
        parts.rule.decision = Some(decision::fit(&homes, parts.rule, choice.false_alerts_a_day));
        parts.recipe["homes"] = serde_json::json!(decision::outcome(&homes, parts.rule));
        Ok(())
    }

    /// The rooms of simulated homes.
    fn rooms(&self, corpus: &Corpus) -> Result<Vec<Vec<f32>>, CorpusError> {
        let made =
            (0..12).map(|index| crate::augment::room(&mut crate::seeded(self.recipe.seed, "home's room", index)));
        Ok([corpus.rooms(Split::Train)?, corpus.rooms(Split::Dev)?, made.collect()].concat())
    }

    /// Gives the recipe the shape of the model that is fine-tuned, and checks it.
    fn inherit(&mut self) -> Result<(), TrainError> {
        if let Some(Parts { input, network, gmm, .. }) = self.from.map(Model::parts) {
            let recipe = &mut self.recipe;
            (recipe.input, recipe.resolution, recipe.layers) = (*input, network.resolution(), network.layers());
            recipe.gmm_components = gmm.of_class(Class::Protest).len();
            // Forcing it on a network that was fitted without it would undo what that has learned.
            recipe.anti_alias &= self.from.is_some_and(|model| model.parts().recipe["recipe"]["anti_alias"] == true);
            // A few small steps could not teach classes to a network that has none.
            recipe.classes.retain(|_, _| network.has_classes());
            // The output layer is to learn these very voices.
            recipe.warps.retain(|_, _| !recipe.output_layer_only);
        } else if self.recipe.output_layer_only {
            return Err(TrainError::Recipe("output_layer_only needs a model to start from".into()));
        }
        self.recipe.validate()
    }

    fn fit_parts(&self, corpus: &Corpus, maker: &CropMaker, progress: &dyn Progress) -> Result<Parts, TrainError> {
        let (recipe, provenance, parent) = (&self.recipe, self.provenance(corpus)?, self.from.map(Model::parts));
        if let Some(from) = self.from.filter(|_| recipe.output_layer_only) {
            let parts = output_layer::fit(recipe, maker, from, progress)?;
            return Ok(Parts { rule: recipe.rule.unwrap_or(parts.rule), recipe: provenance, ..parts });
        }
        let fingerprint = network_fingerprint(provenance.clone());
        let checkpoint = self.checkpoint.map(|path| (path, fingerprint.as_str()));
        let network = Trainer::new(recipe, maker)?.fit(parent.map(|parts| &parts.network), checkpoint, progress)?;
        Ok(Parts {
            input: recipe.input,
            anchors: anchors::sample(recipe, maker, &network)?,
            reported: every_class(),
            translations: Vec::new(),
            network,
            gmm: mixtures::fit(recipe, maker, parent.map(|parts| &parts.gmm), progress)?,
            rule: recipe.rule.unwrap_or(Rule::PAPER),
            recipe: provenance,
        })
    }

    /// Its audio goes beside the checkpoint, since the folder for temporary files is often memory.
    fn library<'a>(&self, clips: Vec<&'a Clip>, progress: &dyn Progress) -> Result<Library<'a>, TrainError> {
        let folder = self.checkpoint.map_or_else(std::env::temp_dir, |path| path.with_file_name("."));
        Library::load(self.corpus, clips, &self.recipe, &folder, progress)
    }

    fn usable_corpus(&self) -> Corpus {
        let mut corpus = self.corpus.clone();
        corpus.clips.retain(|clip| clip.split != Split::Test && (clip.open == Open::Yes || !self.recipe.open_only));
        corpus
    }

    /// What the model's file says of how it was made.
    fn provenance(&self, corpus: &Corpus) -> Result<serde_json::Value, CorpusError> {
        let train = corpus.split(Split::Train)?;
        let inherited = self.from.is_some_and(|model| model.parts().recipe["fitted_on_clips_not_open"] != false);
        // Through text, so that 0.003 is stored as that and not as the nearest `f32` written out in full.
        let recipe: serde_json::Value = serde_json::to_string(&self.recipe)
            .and_then(|text| serde_json::from_str(&text))
            .expect("a recipe is plain data");
        Ok(serde_json::json!({
            "recipe": recipe,
            "from": self.from.map(Model::hash),
            "train_clips": train.len(),
            "train_manifest_sha256": hex_digest(&serde_json::json!(train)),
            "fitted_on_clips_not_open": inherited || train.iter().any(|clip| clip.open == Open::No),
        }))
    }
}

/// Names all that the network's weights depend on, so that a run can be resumed with other choices for what follows.
fn network_fingerprint(mut provenance: serde_json::Value) -> String {
    for key in ["choice", "rule", "gmm_components", "stack_by_labels"] {
        provenance["recipe"][key].take();
    }
    hex_digest(&provenance)
}

fn hex_digest(value: &serde_json::Value) -> String {
    crate::hex(&Sha256::digest(value.to_string()))
}
