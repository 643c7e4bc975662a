//! An [`Evaluation`] as text, and as a page.

use heedful::ProtestKind;
use maud::{Markup, html};

use super::{Evaluation, Judge, Mistake, Rate, Recall};
use crate::table::{COLOURS, Table, page};

impl Evaluation {
    /// For a terminal.
    pub fn to_text(&self) -> String {
        let tables: Vec<String> = self.figures().iter().map(Table::to_text).collect();
        format!("{}\n\n{}", self.subject(), tables.join("\n"))
    }

    /// One self-contained page, which also draws the curve and lists the worst mistakes.
    pub fn to_html(&self) -> String {
        let body = html! {
            p { (self.subject()) }
            (self.chart())
            @for table in self.figures() { (table) }
            (mistakes("Worst false alarms", &self.worst_false_alarms))
            (mistakes("Worst misses", &self.worst_misses))
        };
        page("Heedful model evaluation", &body)
    }

    fn subject(&self) -> String {
        let sensitivity = format!("{:?}", self.sensitivity).to_lowercase();
        format!(
            "Model {:.12} on the {} split, at {sensitivity} sensitivity. Intervals are 95%.",
            self.model, self.split
        )
    }

    fn figures(&self) -> Vec<Table> {
        let frames = self.frames.iter().map(|(judge, f)| {
            let judge = match judge {
                Judge::Gmm => "GMM",
                Judge::Cnn => "CNN",
                Judge::Ensemble => "ensemble",
            };
            let shares = [f.accuracy, f.precision, f.recall].map(|share| format!("{share:.3}"));
            [&[judge.to_owned()][..], &shares, &[format!("{:.4}", f.false_positive_rate)]].concat()
        });
        let curve = self.curve.iter().map(|point| {
            let start = [format!("{:.1}", point.false_alarms_per_hour), format!("{:.2}", point.threshold)];
            start.into_iter().chain(point.recall.values().map(|recall| format!("{recall:.2}"))).collect()
        });
        let curve_columns =
            ["False alarms an hour", "Threshold"].into_iter().chain(self.recall.keys().map(String::as_str));
        let classes = self.classes.iter().map(|(class, figures)| {
            let [precision, recall] = [figures.precision(), figures.recall()].map(|share| format!("{share:.2}"));
            let reported = if self.reported.contains(class) { "yes" } else { "no" };
            vec![class.to_string(), figures.seconds.to_string(), precision, recall, reported.into()]
        });
        let kinds = self.kinds.iter().map(|(label, counts)| {
            let counts = ProtestKind::ALL.map(|kind| counts.get(&kind).unwrap_or(&0).to_string());
            [&[label.clone()][..], &counts].concat()
        });
        vec![
            recalls("Protest found", self.recall.iter()),
            self.rate("False alarms", &self.false_alarms),
            recalls("Alerts raised by protest", self.alerts.iter()),
            self.rate("False alerts", &self.false_alerts),
            recalls(
                "Warped copies of the cries (simulated voices)",
                self.warped.iter().map(|(voice, recall)| (voice, recall)),
            ),
            Table::new("The kind of each clip's first episode", ["Label", "Cry", "Scream", "Sob"], kinds),
            Table::new(
                "Classes of sound, by the second",
                ["Class", "Seconds", "Precision", "Recall", "Reported"],
                classes,
            ),
            Table::new("By 40 ms frame", ["Model", "Accuracy", "Precision", "Recall", "False-positive rate"], frames),
            Table::new("Trade-off, with thresholds set on these very clips", curve_columns, curve),
            Table::new(
                "The GMM's role, at 5, 10 and 20 false alarms an hour",
                ["Role", "Mean recall"],
                self.roles.iter().map(|(role, recall)| vec![role.clone(), format!("{recall:.3}")]),
            ),
        ]
    }

    fn rate(&self, name: &str, Rate { count, per_hour, interval: [low, high], by_label }: &Rate) -> Table {
        let hours = self.negative_hours;
        let title = format!("{name}: {count} in {hours:.2} hours, or {per_hour:.1} an hour ({low:.1} to {high:.1})");
        let mut by_label: Vec<_> = by_label.iter().collect();
        by_label.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
        Table::new(title, ["Label", "Count"], by_label.iter().map(|(label, n)| vec![label.to_string(), n.to_string()]))
    }

    /// Recall against false alarms, on a logarithmic axis from 0.5 to 100 an hour.
    fn chart(&self) -> Markup {
        let x = |per_hour: f32| 50.0 + 400.0 * (per_hour.clamp(0.5, 100.0) / 0.5).log(200.0);
        let y = |recall: f32| 260.0 - 250.0 * recall;
        html! {
            svg viewBox="0 0 640 305" role="img" aria-label="Recall against false alarms an hour" font-size="13" {
                @for recall in [0.0, 0.25, 0.5, 0.75, 1.0] {
                    line x1="50" x2="450" y1=(y(recall)) y2=(y(recall)) stroke="#8884" {}
                    text x="42" y=(y(recall) + 4.0) text-anchor="end" { (recall) }
                }
                @for rate in [1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0] {
                    text x=(x(rate)) y="278" text-anchor="middle" { (rate) }
                }
                text x="250" y="299" text-anchor="middle" { "False alarms an hour (dots: this sensitivity)" }
                text transform="translate(12 135) rotate(-90)" text-anchor="middle" { "Recall" }
                @for (((kind, here), colour), row) in self.recall.iter().zip(COLOURS.iter().cycle()).zip(1..) {
                    @let points = self.curve.iter().map(|p| format!("{},{} ", x(p.false_alarms_per_hour), y(p.recall[kind])));
                    polyline points=(points.collect::<String>()) fill="none" stroke=(colour) stroke-width="2" {}
                    circle cx=(x(self.false_alarms.per_hour)) cy=(y(here.recall)) r="4" fill=(colour) {}
                    rect x="466" y=(20 * row - 9) width="10" height="10" fill=(colour) {}
                    text x="482" y=(20 * row) { (kind) }
                }
            }
        }
    }
}

fn recalls<'a>(title: &str, kinds: impl Iterator<Item = (&'a String, &'a Recall)>) -> Table {
    let row = |(kind, r): (&String, &Recall)| {
        let delay = r.median_delay_seconds.map_or("-".into(), |delay| format!("{delay:.2} s"));
        let interval = format!("{:.2} to {:.2}", r.interval[0], r.interval[1]);
        vec![kind.clone(), format!("{} of {}", r.found, r.clips), format!("{:.3}", r.recall), interval, delay]
    };
    Table::new(title, ["Kind", "Clips", "Recall", "Interval", "Median delay"], kinds.map(row))
}

fn mistakes(title: &str, mistakes: &[Mistake]) -> Table {
    let row = |m: &Mistake| vec![m.path.display().to_string(), m.kind.clone(), format!("{:.2}", m.score)];
    Table::new(title, ["Clip", "Kind", "Highest score"], mistakes.iter().map(row))
}
