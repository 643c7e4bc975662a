//! A result's provenance as a paragraph for a paper.

use super::Provenance;

/// A paragraph for each way in which a result's rows were made.
pub fn methods(all: &[Provenance]) -> String {
    all.iter().map(Provenance::methods).collect::<Vec<_>>().join("\n\n")
}

impl Provenance {
    /// It ends with the line itself, so that no setting is lost.
    pub fn methods(&self) -> String {
        let sentences = match self.text("command").as_str() {
            "detect" => self.detection(),
            "voice" => self.measures(),
            "summary" => self.summary(),
            "features" => [self.measures(), self.features()].concat(),
            "study" => [self.measures(), self.features(), self.study()].concat(),
            "classify" => [self.measures(), self.features(), self.classification()].concat(),
            "import" => self.import(),
            _ => vec![Some(format!("The results were made with Heedful {}.", self.text("heedful")))],
        };
        format!("{} (Settings: {self})", sentences.into_iter().flatten().collect::<Vec<_>>().join(" "))
    }

    fn text(&self, name: &str) -> String {
        self.get(name).unwrap_or_default()
    }

    /// A sentence that stands only if the setting does, with its value in place of `{}`.
    fn about(&self, name: &str, sentence: &str) -> Option<String> {
        self.get(name).map(|value| sentence.replace("{}", &value))
    }

    fn sound(&self) -> Option<String> {
        let all = "Recordings were mixed to mono and resampled to 16 kHz.";
        self.about("channel", "Channel {} of each recording was resampled to 16 kHz.").or(Some(all.into()))
    }

    fn detection(&self) -> Vec<Option<String>> {
        let [version, model, sensitivity] = ["heedful", "model", "sensitivity"].map(|name| self.text(name));
        vec![
            Some(format!(
                "Episodes of verbal protest (crying, screaming or shouting) were detected with Heedful {version} at \
                 {sensitivity} sensitivity, using the model with SHA-256 {model}."
            )),
            self.sound(),
            self.about("profile", "The detector was adapted with a profile learned from examples ({})."),
            Some("The detector does not tell one child from another.".into()),
        ]
    }

    fn measures(&self) -> Vec<Option<String>> {
        let Some(voice) = self.get("voice") else { return Vec::new() };
        let version = self.get("measured_by").unwrap_or(self.text("heedful"));
        let marked = "sought only where annotations marked the child, and dropped if another speaker overlapped";
        let typed = "a neural network (SHA-256 {}) sorted the sounds into child, adult, media and none, and only a \
                     child's were kept; it does not tell one child from another";
        let others = self.about("voice_types", typed).unwrap_or("all sound was taken for the child's".into());
        let whose = match self.text("annotations").as_str() {
            "all" => format!("They were {marked}."),
            "some" => format!("In annotated recordings they were {marked}; in the others, {others}."),
            _ => format!("No annotations were used, so {others}."),
        };
        let noise = match self.text("noise_subtraction").as_str() {
            "true" => "Background noise was removed by spectral subtraction.",
            _ => "No noise was subtracted.",
        };
        let following = "Vocalizations were found with an energy threshold that followed the noise floor.";
        vec![
            Some(format!("Vocalizations were measured with Heedful {version}, after Santos and others.")),
            self.sound(),
            Some(noise.into()),
            self.about("threshold_dbfs", "Vocalizations were found with an energy threshold of {} dBFS.")
                .or(Some(following.into())),
            Some(whose),
            self.about("types", "Only these types were kept: {}."),
            Some(format!(
                "Every 10 ms, pitch was measured by autocorrelation, formants with the {voice} preset, harmonic levels, \
                 CPP, HNR and SHR after VoiceSauce, and local jitter and shimmer."
            )),
        ]
    }

    fn summary(&self) -> Vec<Option<String>> {
        let [version, types, model] = ["heedful", "voice_types", "model"].map(|name| self.text(name));
        vec![
            self.sound(),
            Some(format!(
                "With Heedful {version}, vocalizations were found with an energy threshold that followed the noise floor, \
                 and a neural network (SHA-256 {types}) sorted them into child, adult, media and none. A turn was a \
                 child's and an adult's vocalization at most 5 s apart, each counted in one turn only. Crying time was \
                 that of the episodes of crying, screaming or shouting that the detector (SHA-256 {model}) believed. \
                 Neither tells one child from another."
            )),
        ]
    }

    fn features(&self) -> Vec<Option<String>> {
        let own = "A participant's features were each measure's mean, standard deviation and range within a \
                   vocalization, averaged over the vocalizations.";
        let given = "The features came from a table that does not record how they were measured.";
        vec![Some(if self.get("voice").is_some() { own } else { given }.into())]
    }

    fn study(&self) -> Vec<Option<String>> {
        let [version, participants, features, folds, seed] =
            ["heedful", "participants", "features", "folds", "seed"].map(|name| self.text(name));
        vec![
            self.about("missing", "Declared codes for missing values: {}."),
            Some(format!(
                "With Heedful {version}, a probabilistic neural network and a support vector machine were tested on \
                 {participants} participants and up to {features} features, by {folds}-fold cross-validation that kept \
                 each participant in one fold (seed {seed})."
            )),
            self.about("folds_by", "Each value of {} was one fold."),
            Some("Scaling, imputation and tuning were done within each training fold.".into()),
            self.about("permutations", "The whole procedure was repeated on {} permutations of the labels."),
            self.about(
                "covariates",
                "What the voice adds to {} was estimated by logistic regression in the same folds.",
            ),
        ]
    }

    fn classification(&self) -> Vec<Option<String>> {
        vec![self.about("classifier", "They were scored with the saved classifier whose file has SHA-256 {}.")]
    }

    fn import(&self) -> Vec<Option<String>> {
        let [version, dev, test, seed] = ["heedful", "dev_percent", "test_percent", "seed"].map(|name| self.text(name));
        vec![
            Some(format!("The corpus was made with Heedful {version}.")),
            self.sound(),
            Some(format!(
                "Whole groups (children, or recordings whose child was unknown) were assigned to splits, aiming at \
                 {dev}% of each class for development and {test}% for testing (seed {seed})."
            )),
        ]
    }
}
