//! Measures the detector on long annotated recordings, as they are.
//!
//! An annotated event is found if an episode overlaps it, and an episode is right if it overlaps an event. A second
//! counts as protest, on either side, if any part of it is. Incidents are compared as events are, but only believed
//! episodes make one, as in the journal.

use std::ops::Range;
use std::path::PathBuf;

use heedful::Sensitivity;
use heedful::episode::INCIDENT_GAP;
use rayon::prelude::*;
use serde::Serialize;

use super::EvaluateError;
use crate::annotations::{Annotations, Cover, Interval, check_length};
use crate::corpus::import::LabelMap;
use crate::detect::Search;
use crate::table::{Table, page};
use crate::voice::Recording;
use crate::{Meter, Progress};

/// How well two sets of events or seconds agree. A share is absent if there is nothing to take it of.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Agreement {
    /// How many the annotations have.
    pub annotated: usize,
    /// How many of those the detector found.
    pub found: usize,
    /// How many the detector gave.
    pub detected: usize,
    /// How many of those are annotated.
    pub right: usize,
    /// `right` of `detected`.
    pub precision: Option<f64>,
    /// `found` of `annotated`.
    pub recall: Option<f64>,
    /// Their harmonic mean.
    pub f1: Option<f64>,
}

impl Agreement {
    fn new([annotated, found, detected, right]: [usize; 4]) -> Self {
        let share = |part: usize, whole: usize| (whole > 0).then(|| part as f64 / whole as f64);
        let (precision, recall) = (share(right, detected), share(found, annotated));
        let f1 = match precision.zip(recall).filter(|(p, r)| p + r > 0.0) {
            Some((precision, recall)) => Some(2.0 * precision * recall / (precision + recall)),
            None => (annotated + detected > 0).then_some(0.0),
        };
        Self { annotated, found, detected, right, precision, recall, f1 }
    }

    fn sum<'a>(parts: impl Iterator<Item = &'a Self>) -> Self {
        Self::new(
            parts.fold([0; 4], |[a, b, c, d], it| [a + it.annotated, b + it.found, c + it.detected, d + it.right]),
        )
    }
}

/// One recording's figures.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[allow(missing_docs)]
pub struct Scored {
    pub file: PathBuf,
    pub duration_s: f64,
    pub incidents: Agreement,
    pub events: Agreement,
    pub seconds: Agreement,
    /// What was damaged in it.
    pub problem: Option<String>,
}

/// The figures of all recordings together, and of each.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[allow(missing_docs)]
pub struct InPlace {
    pub model: String,
    pub sensitivity: Sensitivity,
    pub hours: f64,
    pub incidents: Agreement,
    pub events: Agreement,
    pub seconds: Agreement,
    /// Episodes that overlap no annotated protest, for each hour of recording.
    pub false_alarms_per_hour: f64,
    pub recordings: Vec<Scored>,
    pub notes: Vec<String>,
}

/// A recording's annotated protest, and the stretches that are not to be scored.
struct Reference {
    labels: Vec<Interval>,
    protest: Vec<Range<f64>>,
    skipped: Cover,
}

impl InPlace {
    /// Every recording must have annotations. All are checked before any is searched.
    pub fn run(
        search: &Search,
        recordings: &[Recording],
        (tiers, map): (&[String], &LabelMap),
        progress: &dyn Progress,
    ) -> Result<Self, EvaluateError> {
        let annotated =
            || recordings.iter().map(|r| (&r.path, r.annotations.as_deref().expect("the caller found them")));
        let labels = annotated().map(|(path, annotations)| Annotations::read(annotations, path)?.labels(tiers));
        let (mut meanings, mut references) = (map.protest_or_not(), Vec::new());
        for labels in labels {
            let (mut labels, mut protest, mut skipped) = (labels?, Vec::new(), Vec::new());
            labels.retain(|label| !label.seconds.is_empty());
            for Interval { seconds, label, .. } in &labels {
                match meanings.is_protest(label) {
                    Some(true) => protest.push(seconds.clone()),
                    Some(false) => {}
                    None => skipped.push(seconds.clone()),
                }
            }
            references.push(Reference { labels, protest, skipped: skipped.into_iter().collect() });
        }
        let notes = meanings.finish()?.into_iter().collect();

        progress.begin("searching", Meter::UNITS * recordings.len() as u64);
        let jobs: Vec<_> = annotated().zip(references).collect();
        let scored = jobs.par_iter().with_max_len(1).map(|((path, annotations), reference)| {
            let summary = search.recording(path, progress, &|_| ())?;
            let duration_s = summary.length.as_secs_f64();
            if summary.damage.is_none() {
                check_length(annotations, &reference.labels, path, duration_s)?;
            }
            let spans = |all: bool| {
                let episodes = summary.episodes.iter().filter(|(episode, ..)| all || episode.believed);
                episodes.map(|(it, ..)| it.start.as_secs_f64()..it.end.as_secs_f64()).collect::<Vec<_>>()
            };
            let (events, seconds) = reference.compare(&spans(true), duration_s);
            let incidents = reference.compare_incidents(&spans(false), duration_s);
            Ok(Scored { file: summary.path, duration_s, incidents, events, seconds, problem: summary.damage })
        });
        let recordings = scored.collect::<Result<Vec<Scored>, EvaluateError>>()?;
        let hours = recordings.iter().map(|scored| scored.duration_s).sum::<f64>() / 3600.0;
        let events = Agreement::sum(recordings.iter().map(|scored| &scored.events));
        Ok(Self {
            model: search.model.hash().into(),
            sensitivity: search.sensitivity,
            hours,
            false_alarms_per_hour: (events.detected - events.right) as f64 / hours,
            incidents: Agreement::sum(recordings.iter().map(|scored| &scored.incidents)),
            events,
            seconds: Agreement::sum(recordings.iter().map(|scored| &scored.seconds)),
            recordings,
            notes,
        })
    }

    /// For a terminal.
    pub fn to_text(&self) -> String {
        format!("{}\n{}\n", self.tables().map(|table| table.to_text()).join("\n"), self.remarks().join("\n"))
    }

    /// One self-contained page.
    pub fn to_html(&self) -> String {
        let body =
            maud::html! { @for table in self.tables() { (table) } @for remark in self.remarks() { p { (remark) } } };
        page("Heedful on annotated recordings", &body)
    }

    fn tables(&self) -> [Table; 2] {
        let share = |share: Option<f64>| share.map_or("-".into(), |share| format!("{share:.2}"));
        let total = |(name, it): (&str, &Agreement)| {
            let counts = [name.into(), it.annotated.to_string(), it.detected.to_string()];
            counts.into_iter().chain([it.precision, it.recall, it.f1].map(share)).collect()
        };
        let each = |it: &Scored| {
            let counts =
                [it.file.display().to_string(), it.events.annotated.to_string(), it.events.detected.to_string()];
            counts.into_iter().chain([it.events.f1, it.seconds.f1].map(share)).collect()
        };
        let totals = [("Incidents", &self.incidents), ("Events", &self.events), ("Seconds", &self.seconds)].map(total);
        [
            Table::new("All recordings", ["Unit", "Annotated", "Detected", "Precision", "Recall", "F1"], totals),
            Table::new(
                "Each recording",
                ["File", "Events", "Episodes", "Event F1", "Second F1"],
                self.recordings.iter().map(each),
            ),
        ]
    }

    fn remarks(&self) -> Vec<String> {
        let rate = format!("{:.1} false alarms an hour, in {:.2} hours.", self.false_alarms_per_hour, self.hours);
        let problems =
            self.recordings.iter().filter_map(|it| Some(format!("{}: {}.", it.file.display(), it.problem.as_ref()?)));
        std::iter::once(rate).chain(problems).chain(self.notes.iter().cloned()).collect()
    }
}

/// Joins spans that are less than an incident's gap apart.
fn incidents(spans: &[Range<f64>]) -> Vec<Range<f64>> {
    let mut spans = spans.to_vec();
    spans.sort_by(|a, b| a.start.total_cmp(&b.start));
    spans.dedup_by(|next, incident| {
        let joins = next.start - incident.end < INCIDENT_GAP.as_secs_f64();
        incident.end = if joins { incident.end.max(next.end) } else { incident.end };
        joins
    });
    spans
}

impl Reference {
    fn compare_incidents(&self, believed: &[Range<f64>], length: f64) -> Agreement {
        let joined = Self { labels: Vec::new(), protest: incidents(&self.protest), skipped: self.skipped.clone() };
        joined.compare(&incidents(believed), length).0
    }

    /// By event, and by second. What a damaged recording has lost at its end is not scored.
    fn compare(&self, episodes: &[Range<f64>], length: f64) -> (Agreement, Agreement) {
        let (protest, detected): (Cover, Cover) =
            (self.protest.iter().cloned().collect(), episodes.iter().cloned().collect());
        let touches = |cover: &Cover, span: &Range<f64>| cover.overlap_seconds(span) > 1e-6;
        let count = |spans: &mut dyn Iterator<Item = Range<f64>>, other: &Cover| {
            let scored = spans.filter(|span| touches(&protest, span) || !touches(&self.skipped, span));
            scored.fold((0, 0), |(all, matched), span| (all + 1, matched + usize::from(touches(other, &span))))
        };
        let agreement = |annotated: &mut dyn Iterator<Item = Range<f64>>,
                         given: &mut dyn Iterator<Item = Range<f64>>| {
            let ((annotated, found), (given, right)) = (count(annotated, &detected), count(given, &protest));
            Agreement::new([annotated, found, given, right])
        };
        let seconds = || (0..length.ceil() as u32).map(|second| f64::from(second)..f64::from(second + 1));
        (
            agreement(
                &mut self.protest.iter().filter(|event| event.start < length).cloned(),
                &mut episodes.iter().cloned(),
            ),
            agreement(
                &mut seconds().filter(|it| touches(&protest, it)),
                &mut seconds().filter(|it| touches(&detected, it)),
            ),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_meltdown_of_many_episodes_is_one_right_incident() {
        let meltdown: Vec<_> = (0..22).map(|n| f64::from(n) * 10.0..f64::from(n) * 10.0 + 4.0).collect();
        let episodes = [&meltdown[..], &[1000.0..1001.0, 2000.0..2001.0]].concat();
        let reference = Reference { labels: Vec::new(), protest: meltdown, skipped: std::iter::empty().collect() };
        assert_eq!(reference.compare(&episodes, 3000.0).0, Agreement::new([22, 22, 24, 22]));
        assert_eq!(reference.compare_incidents(&episodes, 3000.0), Agreement::new([1, 1, 3, 1]));
    }

    #[test]
    fn events_count_by_overlap_and_seconds_by_any_part() {
        let skipped = std::iter::once(40.0..50.0).collect();
        let reference =
            Reference { labels: Vec::new(), protest: vec![1.5..3.0, 4.0..5.5, 20.0..21.0, 70.0..71.0], skipped };
        let (events, seconds) = reference.compare(&[2.2..4.5, 21.0..23.0, 41.0..43.0], 60.0);
        assert_eq!(events, Agreement::new([3, 2, 2, 1]));
        // Annotated are 1, 2, 4, 5 and 20; detected are 2, 3, 4, 21 and 22.
        assert_eq!(seconds, Agreement::new([5, 2, 5, 2]));
        assert!((events.f1.unwrap() - 4.0 / 7.0).abs() < 1e-12);
        assert_eq!([[0, 0, 0, 0], [2, 0, 0, 0]].map(|counts| Agreement::new(counts).f1), [None, Some(0.0)]);
    }
}
