//! A [`Report`] as text, and as a page.

use std::collections::BTreeSet;

use maud::{Markup, html};

use super::added::Added;
use super::cohort::Group;
use super::figures::Figures;
use super::machine::Classifier;
use super::report::{Outcome, Report};
use crate::table::{COLOURS, Table, page};

const LISTED_FEATURES: usize = 10;

impl Report {
    /// For a terminal.
    pub fn to_text(&self) -> String {
        let tables: Vec<String> =
            self.results().into_iter().chain(self.importances()).map(|table| table.to_text()).collect();
        format!("{}\n{}\n\n{}\n{}\n", self.notice, self.subject(), tables.join("\n"), self.remarks().join("\n"))
    }

    /// One self-contained page, which also draws the ROC curves.
    pub fn to_html(&self) -> String {
        let body = html! {
            p { strong { (self.notice) } }
            p { (self.subject()) }
            @for table in self.results() { (table) }
            h2 { "ROC curves" }
            @for classifier in [Classifier::Pnn, Classifier::Svm] { (self.curves(classifier)) }
            @for table in self.importances() { (table) }
            h2 { "Notes" }
            @for remark in self.remarks() { p { (remark) } }
        };
        page("Heedful voice study", &body)
    }

    fn subject(&self) -> String {
        let Self { participants, folds, positive, seed, .. } = self;
        let by = self.folds_by.as_ref().map(|column| format!(", one for each {column}")).unwrap_or_default();
        format!(
            "{participants} participants in {folds} folds{by}, seed {seed}. Sensitivity is for {positive:?}. Intervals are 95%."
        )
    }

    fn remarks(&self) -> Vec<String> {
        let test = format!(
            "p is the share of {} permuted labellings, and the true one, that reach the AUC. If you pick the best row, \
             quote \"p of best\".",
            self.permutations
        );
        let notes = self.notes.iter().cloned().chain([format!("Provenance: {}", self.provenance)]);
        Some(test).filter(|_| self.permutations > 0).into_iter().chain(notes).collect()
    }

    fn results(&self) -> Vec<Table> {
        let kinds: BTreeSet<&String> = self.groups.iter().flat_map(|group| group.types.keys()).collect();
        let measured = !kinds.is_empty();
        let group = |group: &Group| {
            let (count, seconds) =
                group.types.values().fold((0, 0.0), |(n, s), share| (n + share.count, s + share.seconds));
            let sound = [count.to_string(), format!("{seconds:.1}"), group.overlapped.to_string()];
            let first = [group.label.clone(), group.participants.to_string(), group.rows.to_string()];
            first.into_iter().chain(sound.into_iter().filter(|_| measured)).collect()
        };
        let columns: &[&str] = match measured {
            true => &["Group", "Participants", "Recordings", "Vocalizations", "Seconds", "Dropped for overlap"],
            false => &["Group", "Participants", "Rows"],
        };
        let kind = |kind: &&String| {
            let shares = self.groups.iter().map(|group| group.types.get(*kind).copied().unwrap_or_default());
            std::iter::once(kind.to_string())
                .chain(shares.map(|share| format!("{} ({:.1} s)", share.count, share.seconds)))
                .collect()
        };
        let by_type = ["Type", &self.groups[0].label, &self.groups[1].label];
        let differs = self.results.iter().map(|o| o.features).ne(self.results_without_level.iter().map(|o| o.features));
        [
            Some(Table::new("Table 1. Groups", columns.iter().copied(), self.groups.iter().map(group))),
            measured.then(|| Table::new("Table 2. Vocalizations by type", by_type, kinds.iter().map(kind))),
            Some(outcomes("Table 3. Held-out participants", &self.results)),
            differs
                .then(|| outcomes("Without the features that depend on recording level", &self.results_without_level)),
            self.covariates.as_ref().map(added),
        ]
        .into_iter()
        .flatten()
        .collect()
    }

    /// For each classifier's largest feature set.
    fn importances(&self) -> impl Iterator<Item = Table> {
        self.results.chunk_by(|a, b| a.classifier == b.classifier).filter_map(<[_]>::last).map(|outcome| {
            let rows = outcome
                .importance
                .iter()
                .take(LISTED_FEATURES)
                .map(|i| vec![i.feature.clone(), format!("{:.3}", i.auc_drop)]);
            let title = format!("Most important features: {}, {}", outcome.classifier, outcome.feature_set);
            Table::new(title, ["Feature", "Fall in AUC when shuffled"], rows)
        })
    }

    fn curves(&self, classifier: Classifier) -> Markup {
        let (x, y) = (|rate: f32| 55.0 + 300.0 * rate, |sensitivity: f32| 330.0 - 300.0 * sensitivity);
        let outcomes = self.results.iter().filter(|outcome| outcome.classifier == classifier);
        html! {
            svg viewBox="0 0 380 380" width="380" role="img" aria-label={ "ROC curves of the " (classifier) } font-size="13" {
                text x="205" y="18" text-anchor="middle" font-weight="bold" { (classifier) }
                @for tick in [0.0, 0.25, 0.5, 0.75, 1.0] {
                    path d={ "M55 " (y(tick)) "h300M" (x(tick)) " 30v300" } stroke="#8884" {}
                    text x="49" y=(y(tick) + 4.0) text-anchor="end" { (tick) }
                    text x=(x(tick)) y="348" text-anchor="middle" { (tick) }
                }
                path d="M55 330L355 30" stroke="#888" stroke-dasharray="4" {}
                text x="205" y="370" text-anchor="middle" { "1 − specificity" }
                text transform="translate(13 180) rotate(-90)" text-anchor="middle" { "Sensitivity" }
                @for ((outcome, colour), row) in outcomes.zip(COLOURS).zip(0..) {
                    @let points = outcome.roc.iter().map(|[rate, sensitivity]| format!("{:.1},{:.1} ", x(*rate), y(*sensitivity)));
                    polyline points=(points.collect::<String>()) fill="none" stroke=(colour) stroke-width="2" {}
                    rect x="230" y=(270 + 18 * row) width="10" height="10" fill=(colour) {}
                    text x="246" y=(280 + 18 * row) { (outcome.feature_set) ", AUC " (format!("{:.2}", outcome.figures.auc)) }
                }
            }
        }
    }
}

fn cells(f: &Figures) -> [String; 4] {
    let figures = [
        (f.accuracy, f.accuracy_interval),
        (f.sensitivity, f.sensitivity_interval),
        (f.specificity, f.specificity_interval),
        (f.auc, f.auc_interval),
    ];
    figures.map(|(value, [low, high])| format!("{value:.2} ({low:.2}-{high:.2})"))
}

fn added(Added { names, alone, with_voice }: &Added) -> Table {
    let row = |name: String, figures, gain: String| std::iter::once(name).chain(cells(figures)).chain([gain]).collect();
    let others = with_voice.iter().map(|it| {
        let [low, high] = it.auc_gain_interval;
        row(
            format!("With the {}", it.classifier),
            &it.figures,
            format!("{:+.2} ({low:+.2} to {high:+.2})", it.auc_gain),
        )
    });
    let columns = ["Predictors", "Accuracy", "Sensitivity", "Specificity", "AUC", "Gain in AUC"];
    let rows = std::iter::once(row("Covariates alone".into(), alone, "-".into())).chain(others);
    Table::new(format!("What the voice adds to {}", names.join(", ")), columns, rows)
}

fn outcomes(title: &str, outcomes: &[Outcome]) -> Table {
    let row = |Outcome { classifier, feature_set, figures, p_value, p_value_of_best, .. }: &Outcome| {
        let figures = cells(figures);
        let chances = p_value.iter().chain(p_value_of_best).map(|p| format!("{p:.3}"));
        std::iter::once(format!("{classifier} {feature_set}")).chain(figures).chain(chances).collect()
    };
    let columns = ["Classifier", "Accuracy", "Sensitivity", "Specificity", "AUC", "p", "p of best"];
    let tested = outcomes.iter().any(|outcome| outcome.p_value.is_some());
    Table::new(title, columns.into_iter().take(if tested { 7 } else { 5 }), outcomes.iter().map(row))
}
