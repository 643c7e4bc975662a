//! A micro-randomised trial: each incident's first alert draws one of several advisory messages.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// The name of the message that the settings give anyway.
const USUAL: &str = "usual";
/// Probabilities that come this near to 1 in all are taken to mean 1, as three of 0.333 do.
const ROUNDING: f64 = 0.0011;
/// A smaller remainder than this is more likely a slip than an arm of the trial.
const LEAST_REMAINDER: f64 = 0.05;

/// A trial of advisory messages. It changes the words of an alert, and never whether it is raised.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(ffi, derive(uniffi::Record))]
pub struct Trial {
    /// The participant's id in the export. Use a code, not a name.
    pub participant: String,
    /// With the participant and the number of the draw, it decides each draw.
    pub seed: u64,
    /// The outcome is the seconds of protest in this many minutes after the alert.
    #[serde(default = "Trial::default_outcome_minutes")]
    #[cfg_attr(ffi, uniffi(default = 10))]
    pub outcome_minutes: u32,
    /// What their probabilities leave goes to the usual message, which is the reference. If they leave nothing, the
    /// first is the reference.
    pub messages: Vec<TrialMessage>,
}

/// One arm of a trial.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(ffi, derive(uniffi::Record))]
pub struct TrialMessage {
    /// Its name in the export and the report.
    pub name: String,
    /// What the caregiver reads.
    pub text: String,
    /// How often it is drawn.
    pub probability: f64,
}

/// What was decided at one decision point.
#[derive(Debug, Clone, PartialEq)]
pub struct Draw {
    /// See [`Trial::participant`].
    pub participant: String,
    /// Counts this participant's draws from 1. `None` if the alert was held back, so that nothing could be drawn.
    pub number: Option<u32>,
    /// The name of the message.
    pub message: String,
    /// The probability of that message.
    pub message_probability: f64,
    /// It is not the reference.
    pub treated: bool,
    /// The probability of any message but the reference.
    pub probability: f64,
    /// See [`Trial::outcome_minutes`].
    pub outcome_minutes: u32,
}

impl Trial {
    fn default_outcome_minutes() -> u32 {
        10
    }

    /// Draw number `number`, and its text unless that is the usual one. Without a number it gives the reference.
    #[doc(hidden)]
    pub fn draw(&self, number: Option<u32>) -> (Draw, Option<&str>) {
        let arms = self.arms();
        let mut rest = number.map_or(0.0, |number| self.uniform(number));
        let place = arms.iter().position(|&(.., probability)| {
            rest -= probability;
            rest < 0.0
        });
        let place = place.unwrap_or(arms.len() - 1);
        let (name, text, message_probability) = arms[place];
        let draw = Draw {
            participant: self.participant.clone(),
            number,
            message: name.to_owned(),
            message_probability,
            treated: place > 0,
            probability: 1.0 - arms[0].2,
            outcome_minutes: self.outcome_minutes,
        };
        (draw, text)
    }

    /// The key that is wrong, and what it must be.
    pub(super) fn problem(&self, most_chars: usize) -> Option<(&'static str, String)> {
        let is_text = |text: &str, most| !text.trim().is_empty() && text.chars().count() <= most;
        let (messages, remainder) = (&self.messages, self.remainder());
        let is_named = |(place, message): (usize, &TrialMessage)| {
            let is_new = message.name != USUAL && messages[..place].iter().all(|other| other.name != message.name);
            is_new && is_text(&message.name, 40)
        };
        Some(if !is_text(&self.participant, 40) {
            ("participant", "it must be a text of 1 to 40 characters".into())
        } else if !(1..=120).contains(&self.outcome_minutes) {
            ("outcome_minutes", "it must be a number from 1 to 120".into())
        } else if !(1..=20).contains(&messages.len()) || !messages.iter().enumerate().all(is_named) {
            ("messages", format!("there must be 1 to 20, each with a name of its own that is not {USUAL:?}"))
        } else if !messages.iter().all(|message| is_text(&message.text, most_chars)) {
            ("messages", format!("each text must have 1 to {most_chars} characters"))
        } else if !messages.iter().all(|message| (0.01..=0.99).contains(&message.probability)) {
            ("messages", "each probability must be from 0.01 to 0.99".into())
        } else if remainder.abs() > ROUNDING && remainder < LEAST_REMAINDER - ROUNDING {
            let sum = ((1.0 - remainder) * 1000.0).round() / 1000.0;
            let wanted = format!("make that 1, or leave at least {LEAST_REMAINDER} for the usual message");
            ("messages", format!("the probabilities add up to {sum}; {wanted}"))
        } else {
            return None;
        })
    }

    fn remainder(&self) -> f64 {
        1.0 - self.messages.iter().map(|message| message.probability).sum::<f64>()
    }

    /// The name, text and probability of each arm, beginning with the reference.
    fn arms(&self) -> Vec<(&str, Option<&str>, f64)> {
        let usual = Some((USUAL, None, self.remainder())).filter(|usual| usual.2 > ROUNDING);
        let whole = if usual.is_some() { 1.0 } else { 1.0 - self.remainder() };
        let own =
            self.messages.iter().map(|message| (&*message.name, Some(&*message.text), message.probability / whole));
        usual.into_iter().chain(own).collect()
    }

    /// The first four bytes of the SHA-256 of `SEED:PARTICIPANT:NUMBER`, as a share of their range.
    fn uniform(&self, number: u32) -> f64 {
        let hash = Sha256::digest(format!("{}:{}:{number}", self.seed, self.participant));
        f64::from(u32::from_be_bytes([hash[0], hash[1], hash[2], hash[3]])) / 2_f64.powi(32)
    }
}

#[cfg(test)]
mod tests {
    use crate::alerts::Settings;

    fn settings(probabilities: &[f64]) -> Result<Settings, String> {
        let message = |(n, p)| format!("[[trial.messages]]\nname = 'm{n}'\ntext = 'Text {n}'\nprobability = {p}\n");
        let messages: String = probabilities.iter().enumerate().map(message).collect();
        Settings::from_toml(&format!("[trial]\nparticipant = 'P01'\nseed = 7\n{messages}")).map_err(|e| e.to_string())
    }

    #[test]
    fn messages_are_drawn_as_often_as_asked_and_the_rest_is_the_reference() {
        for (probabilities, expected, treated) in [
            (&[0.2, 0.3][..], [("usual", 0.5), ("m0", 0.2), ("m1", 0.3)], 0.5),
            (&[0.333; 3], [("m0", 0.33), ("m1", 0.33), ("m2", 0.33)], 0.667),
        ] {
            let trial = settings(probabilities).unwrap().trial.unwrap();
            let draws: Vec<_> = (1..=4000).map(|number| trial.draw(Some(number))).collect();
            for (place, (name, share)) in expected.into_iter().enumerate() {
                let own: Vec<_> = draws.iter().filter(|(draw, _)| draw.message == name).collect();
                assert!((own.len() as f64 / 4000.0 - share).abs() < 0.03, "{name}: {}", own.len());
                assert_eq!((own[0].0.treated, own[0].1.is_some()), (place > 0, name != "usual"));
                assert!((own[0].0.probability - treated).abs() < 0.001);
            }
            assert!(!trial.draw(None).0.treated);
        }
    }

    #[test]
    fn draws_depend_on_the_seed_and_the_participant() {
        let trial = settings(&[0.5]).unwrap().trial.unwrap();
        let sequence =
            |trial: &super::Trial| (1..40).map(|number| trial.draw(Some(number)).0.treated).collect::<Vec<_>>();
        assert_ne!(sequence(&trial), sequence(&super::Trial { seed: 8, ..trial.clone() }));
        assert_ne!(sequence(&trial), sequence(&super::Trial { participant: "P02".into(), ..trial.clone() }));
    }

    #[test]
    fn probabilities_that_make_no_trial_are_refused() {
        for (probabilities, cause) in [
            (&[0.6, 0.6][..], "add up to 1.2"),
            (&[0.33; 3], "add up to 0.99"),
            (&[1.0], "0.01 to 0.99"),
            (&[], "messages"),
        ] {
            let error = settings(probabilities).unwrap_err();
            assert!(error.contains(cause), "{error}");
        }
    }
}
