//! What the comparisons show, as sentences for the page and for apps.

use super::{PhaseResult, RateRatio, Summary, Withheld};
use crate::precursor::{Ambient, Precursor};
use crate::text::format::{list, percent};
use crate::text::{say, serde_name};

impl Summary {
    /// A sentence for each clear change between phases, and then the other things to say: why a comparison is withheld, or
    /// that nothing stands out.
    pub(crate) fn change_findings(&self) -> (Vec<String>, Vec<String>) {
        let compared = || self.phases.iter().enumerate().filter_map(|(place, phase)| Some((place, phase.ratio?)));
        let sentence = |(place, RateRatio { ratio, .. }): (usize, RateRatio)| {
            let key = match ratio {
                0.005..1.0 => "change-less-by",
                ..1.0 => "change-less",
                1.0..10.0 => "change-more-by",
                _ => "change-more",
            };
            let percent = say!("percent", number = format!("{:.0}", (1.0 - ratio).abs() * 100.0));
            say!(
                key,
                percent = percent,
                later = self.phase_in_sentence(place),
                earlier = self.phase_in_sentence(place - 1)
            )
        };
        let found: Vec<String> = compared().filter(|(_, ratio)| ratio.is_clear()).map(sentence).collect();
        let reason = |(place, phase): (usize, &PhaseResult)| {
            let why = serde_name(&phase.withheld.filter(|&why| why != Withheld::TooLittle)?);
            let (later, earlier) = (self.phase_in_sentence(place), self.phase_in_sentence(place - 1));
            Some(say!(format!("withheld-{why}"), later = later, earlier = earlier))
        };
        let mut remarks: Vec<String> = self.phases.iter().enumerate().filter_map(reason).collect();
        match compared().next() {
            Some(_) if found.is_empty() => remarks.insert(0, say!("change-none")),
            None if remarks.is_empty() => remarks.push(say!("change-too-little")),
            _ => {}
        }
        (found, remarks)
    }

    /// What to bear in mind beside the precursors that were found.
    pub(crate) fn precursor_caveats(&self) -> Vec<String> {
        let remarks = [Some(say!("precursor-caveat")), self.doubt()].into_iter().flatten();
        remarks.filter(|_| !self.precursors.found.is_empty()).collect()
    }

    fn doubt(&self) -> Option<String> {
        let sounds: Vec<String> = self.doubted_precursors.iter().map(Ambient::words).collect();
        (!sounds.is_empty()).then(|| say!("precursor-unconfirmed", sounds = list(sounds.into_iter())))
    }

    /// A sentence for each precursor. If there is none, the error is a sentence that says why.
    pub(crate) fn precursor_findings(&self) -> Result<Vec<String>, String> {
        let count = self.precursors.incidents;
        let sentence = |&Precursor { sound, incidents, control_share, .. }| {
            say!(
                "precursor-found",
                sound = sound.words(),
                with = incidents,
                count = count,
                control = percent(control_share)
            )
        };
        match &self.precursors.found[..] {
            [] if self.precursors.is_enough => {
                Err(self.doubt().unwrap_or_else(|| say!("precursor-none", count = count)))
            }
            [] => Err(say!("precursor-too-little")),
            found => Ok(found.iter().map(sentence).collect()),
        }
    }

    /// The key of what days outside a phase are called, in a table and in a sentence.
    pub(super) fn unnamed_phase(&self, place: usize) -> [&'static str; 2] {
        match (self.phases.iter().any(|phase| phase.name.is_some()), place) {
            (false, 0) => ["phase-first-half", "phase-first-half-in-sentence"],
            (false, _) => ["phase-second-half", "phase-second-half-in-sentence"],
            (true, 0) => ["phase-before", "phase-before-in-sentence"],
            (true, _) => ["phase-between", "phase-between-in-sentence"],
        }
    }

    fn phase_in_sentence(&self, place: usize) -> String {
        match &self.phases[place].name {
            Some(name) => say!("phase-named", name = isolated(name)),
            None => say!(self.unnamed_phase(place)[1]),
        }
    }
}

/// A person's text within a sentence, whose direction of writing it must not change.
pub(super) fn isolated(text: &str) -> String {
    format!("\u{2068}{text}\u{2069}")
}
