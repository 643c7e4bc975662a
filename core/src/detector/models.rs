//! Runs the front end and both models on steps of recent audio.

use std::ops::Range;

use candle_core::{Device, Result, Tensor};

use super::recent::Recent;
use crate::episode::{Evidence, STEP_FRAMES};
use crate::features::{FrontEnd, GMM_FEATURES, NetworkInput, VIEWS, decibels};
use crate::model::{History, Model, read_outputs, with_values};

/// One run of the models over a stream, and its latest results. Its buffers grow to the longest stretch of steps, and are
/// then reused.
pub(super) struct Models {
    model: Model,
    /// How many samples early it takes each step.
    early: usize,
    /// What the network remembers, and the step that this reaches to.
    levels: NetworkInput,
    history: History,
    scored_until: Option<usize>,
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
            levels: NetworkInput::new(model.parts().input, model.parts().network.resolution()),
            history: History::default(),
            scored_until: None,
            front_end: FrontEnd::new(model.parts().network.resolution()),
            views: Vec::new(),
            features: Vec::new(),
            gmm: Vec::new(),
            evidence: Vec::new(),
            embeddings: Vec::new(),
        }
    }

    /// The mixtures' log-odds for the last frame of each step. The network does not run.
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
        self.scored_until = None;
    }

    /// Scores `steps`, after going back over those that were skipped, as far as `recent` reaches. Returns how many it went
    /// back over; [`Models::results`] begin with those.
    pub fn catch_up(&mut self, recent: &Recent, steps: &Range<usize>) -> Result<usize> {
        let earliest = steps.start - recent.context();
        let start = self.scored_until.filter(|until| *until >= earliest).unwrap_or_else(|| {
            self.reset();
            earliest
        });
        self.score(recent, &(start..steps.end)).map(|()| steps.start - start)
    }

    /// Scores steps as if they followed those that it remembers, for [`Models::results`].
    pub fn score(&mut self, recent: &Recent, steps: &Range<usize>) -> Result<()> {
        self.scored_until = Some(steps.end);
        let parts = self.model.parts();
        self.views.clear();
        self.features.clear();
        self.front_end.analyse(recent.audio(steps, self.early), 1, |spectra| {
            spectra.frames(&mut |frame| self.levels.push(frame, &mut self.views));
            spectra.gmm_features(&mut self.features);
        });
        self.gmm.clear();
        parts.gmm.logits(&self.features, &mut self.gmm);

        let shape = (1, steps.len() * STEP_FRAMES, parts.network.resolution().bands(), VIEWS);
        let views = Tensor::from_slice(&self.views, shape, &Device::Cpu)?;
        let output = parts.network.forward(&views, &mut self.history, |_, hidden| Ok(hidden))?;
        with_values(&output.embeddings, |embeddings| embeddings.clone_into(&mut self.embeddings))?;
        self.evidence.clear();
        with_values(&output.outputs, |outputs| {
            let rows = outputs.chunks_exact(parts.network.outputs()).zip(self.gmm.chunks_exact(STEP_FRAMES));
            self.evidence.extend(rows.zip(recent.powers(steps)).map(|((outputs, gmm), power)| {
                let ((cnn, classes), gmm) = (read_outputs(outputs), gmm.iter().sum::<f32>() / STEP_FRAMES as f32);
                Evidence { cnn, gmm, level_dbfs: decibels(*power), classes }
            }));
        })
    }

    /// The evidence and the embedding of each step that was last scored.
    pub fn results(&self) -> impl DoubleEndedIterator<Item = (Evidence, &[f32])> + ExactSizeIterator + Clone {
        self.evidence.iter().copied().zip(self.embeddings.chunks_exact(self.model.parts().network.width()))
    }
}
