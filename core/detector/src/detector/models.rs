//! Runs the front end and both models on steps of recent audio.

use std::ops::Range;

use candle_core::{Device, Result, Tensor};

use super::recent::Recent;
use crate::episode::{Evidence, STEP_FRAMES};
use crate::features::{FrontEnd, GMM_FEATURES, NetworkInput, VIEWS, decibels};
use crate::model::{History, Model, read_outputs, with_values};

/// The most steps that the network takes at once. More would not be faster, and its buffers grow with them.
pub(super) const PIECE_STEPS: usize = 12;

/// One run of the models over a stream, and its latest results.
pub(super) struct Models {
    model: Model,
    /// How many samples early it takes each step.
    early: usize,
    /// Without it the mixtures only screen, and their log-odds in the results are zero.
    scores_gmm: bool,
    /// What the network remembers, and the latest steps of that, whose results are kept.
    levels: NetworkInput,
    history: History,
    scored: Option<Range<usize>>,
    front_end: FrontEnd,
    views: Vec<f32>,
    features: Vec<[f32; GMM_FEATURES]>,
    gmm: Vec<f32>,
    evidence: Vec<Evidence>,
    embeddings: Vec<f32>,
}

impl Models {
    pub fn new(model: &Model, early: usize) -> Self {
        Self {
            model: model.clone(),
            early,
            scores_gmm: true,
            levels: NetworkInput::new(model.parts().input, model.parts().network.resolution()),
            history: History::default(),
            scored: None,
            front_end: FrontEnd::new(model.parts().network.resolution()),
            views: Vec::new(),
            features: Vec::new(),
            gmm: Vec::new(),
            evidence: Vec::new(),
            embeddings: Vec::new(),
        }
    }

    /// For spot checks, which only the network decides.
    pub fn without_gmm(self) -> Self {
        Self { scores_gmm: false, ..self }
    }

    /// The mixtures' log-odds for the last frame of each step. The network does not run, and its results stay.
    pub fn screen(&mut self, recent: &Recent, steps: &Range<usize>) -> &[f32] {
        self.features.clear();
        self.front_end
            .analyse(recent.audio(steps, self.early), STEP_FRAMES, |spectra| spectra.gmm_features(&mut self.features));
        self.gmm.clear();
        self.model.parts().gmm.logits(&self.features, &mut self.gmm);
        &self.gmm
    }

    /// Forgets all steps.
    pub fn reset(&mut self) {
        self.levels.reset();
        self.history.reset();
        self.scored = None;
    }

    /// Has results for `steps`, after going back over those that were skipped, as far as `recent` reaches. Returns how many
    /// it went back over. If it must run, it also scores `ahead` more steps, which costs less now than later.
    pub fn catch_up(&mut self, recent: &Recent, steps: &Range<usize>, ahead: usize) -> Result<usize> {
        let earliest = steps.start - recent.context();
        let start = self.scored.as_ref().map(|scored| scored.end).filter(|until| *until >= earliest);
        let start = start.unwrap_or_else(|| {
            self.reset();
            earliest
        });
        if start < steps.end {
            self.score(recent, &(start..steps.end + ahead))?;
        }
        Ok(steps.start.saturating_sub(start))
    }

    /// Scores steps as if they followed those that it remembers, for [`Models::results`].
    pub fn score(&mut self, recent: &Recent, steps: &Range<usize>) -> Result<()> {
        self.scored = None;
        self.evidence.clear();
        self.embeddings.clear();
        for start in steps.clone().step_by(PIECE_STEPS) {
            self.score_piece(recent, &(start..steps.end.min(start + PIECE_STEPS))).inspect_err(|_| self.reset())?;
        }
        self.scored = Some(steps.clone());
        Ok(())
    }

    fn score_piece(&mut self, recent: &Recent, steps: &Range<usize>) -> Result<()> {
        let parts = self.model.parts();
        self.views.clear();
        self.features.clear();
        self.front_end.analyse(recent.audio(steps, self.early), 1, |spectra| {
            spectra.frames(&mut |frame| self.levels.push(frame, &mut self.views));
            if self.scores_gmm {
                spectra.gmm_features(&mut self.features);
            }
        });
        self.gmm.clear();
        parts.gmm.logits(&self.features, &mut self.gmm);
        self.gmm.resize(steps.len() * STEP_FRAMES, 0.0);

        let shape = (1, steps.len() * STEP_FRAMES, parts.network.resolution().bands(), VIEWS);
        let views = Tensor::from_slice(&self.views, shape, &Device::Cpu)?;
        let output = parts.network.forward(&views, &mut self.history, |_, hidden| Ok(hidden))?;
        with_values(&output.embeddings, |embeddings| self.embeddings.extend_from_slice(embeddings))?;
        with_values(&output.outputs, |outputs| {
            let rows = outputs.chunks_exact(parts.network.outputs()).zip(self.gmm.chunks_exact(STEP_FRAMES));
            self.evidence.extend(rows.zip(recent.powers(steps)).map(|((outputs, gmm), power)| {
                let ((cnn, classes), gmm) = (read_outputs(outputs), gmm.iter().sum::<f32>() / STEP_FRAMES as f32);
                Evidence { cnn, gmm, level_dbfs: decibels(*power), classes }
            }));
        })
    }

    /// The steps that were last scored, if any.
    pub fn scored(&self) -> Range<usize> {
        self.scored.clone().unwrap_or_default()
    }

    /// The evidence and the embedding of each of these steps, which must be among those that were last scored.
    pub fn results(
        &self,
        steps: &Range<usize>,
    ) -> impl DoubleEndedIterator<Item = (Evidence, &[f32])> + Clone + use<'_> {
        let (first, width) = (self.scored().start, self.model.parts().network.width());
        let result = move |index: usize| (self.evidence[index], &self.embeddings[index * width..][..width]);
        (steps.start - first..steps.end - first).map(result)
    }
}
