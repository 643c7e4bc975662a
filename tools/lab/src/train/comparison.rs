//! What training says of its result: counts on `dev`, beside those of the model that it started from.

use std::fmt;

use crate::evaluate::{Found, Tally};

/// With fewer protest clips, one clip is more than five points of recall.
const LEAST_CLIPS: usize = 20;

/// How a model does on `dev`, at medium sensitivity.
#[derive(Debug, Clone)]
pub struct Comparison {
    /// The model that it was made from, if any.
    pub old: Option<Tally>,
    /// The model itself.
    pub new: Tally,
    /// Whether `dev` is long and varied enough to say anything of a real day.
    pub is_telling: bool,
}

impl Comparison {
    /// The counts in which the new model does worse than the old.
    fn worse(&self) -> Vec<String> {
        let Some(old) = &self.old else { return Vec::new() };
        let fewer = self.new.found.iter().filter(|(kind, new)| new.found() < old.found[*kind].found());
        let more = self.new.false_alarm_count() > old.false_alarm_count();
        fewer
            .map(|(kind, _)| format!("finds fewer of {kind}"))
            .chain(more.then(|| "raises more false alarms".into()))
            .collect()
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let row = |name: String, cell: &dyn Fn(&Tally) -> String| {
            (name, self.old.iter().chain([&self.new]).map(|tally| format!("{:>8}", cell(tally))).collect::<String>())
        };
        let mut rows = Vec::from_iter(self.old.is_some().then(|| (String::new(), format!("{:>8}{:>8}", "old", "new"))));
        for (kind, found) in &self.new.found {
            rows.push(row(format!("{kind}, found of {}", found.clips()), &|tally| {
                tally.found[kind].found().to_string()
            }));
        }
        let delay = |tally: &Tally| tally.median_delay_seconds().map_or("-".into(), |delay| format!("{delay:.2}"));
        rows.push(row("median delay, seconds".into(), &delay));
        let minutes = self.new.negative_hours * 60.0;
        let name = format!("false alarms in {minutes:.1} minutes of other sound");
        rows.push(row(name, &|tally| tally.false_alarm_count().to_string()));
        // `is_telling` also counts the labels that are not scored.
        let has_rate = self.is_telling && minutes >= 60.0;
        if has_rate {
            rows.push(row("false alarms an hour".into(), &|tally| format!("{:.1}", tally.false_alarms_per_hour())));
        }

        writeln!(out, "On dev, which flatters a model whose thresholds it chose:")?;
        let width = rows.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
        rows.iter().try_for_each(|(name, cells)| writeln!(out, "  {name:width$}{cells}"))?;
        let worse = self.worse();
        if !worse.is_empty() {
            writeln!(out, "The new model is worse on dev: it {}.", worse.join(", and "))?;
        }
        if !has_rate {
            writeln!(
                out,
                "Dev is too small to tell how often false alarms come. That takes an hour of other sound, with noise in it."
            )?;
        }
        if self.new.found.values().map(Found::clips).sum::<usize>() < LEAST_CLIPS {
            writeln!(out, "Dev is too small to tell how much protest is found. That takes {LEAST_CLIPS} clips of it.")?;
        }
        Ok(())
    }
}
