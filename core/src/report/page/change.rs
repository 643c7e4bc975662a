//! What changed: the phases side by side.

use maud::{Markup, html};

use crate::report::{PhaseResult, RateRatio, Summary, Withheld};
use crate::text::format::{NONE, confidence, count, length, rate, short_period};
use crate::text::say;

impl Summary {
    pub(super) fn named_phases(&self) -> impl Iterator<Item = &PhaseResult> {
        self.phases.iter().filter(|phase| phase.name.is_some())
    }

    pub(super) fn changes(&self) -> Markup {
        html! {
            @let (findings, remarks) = self.change_findings();
            @for finding in findings { p.finding { (finding) } }
            @for remark in remarks { p { (remark) } }
            @if !self.phases.is_empty() { (self.phase_table()) }
            @if let Some(ratio) = self.phases.iter().find_map(|phase| phase.ratio) {
                p.small { (say!("change-method", confidence = confidence(ratio.confidence))) }
            }
        }
    }

    fn phase_table(&self) -> Markup {
        let names =
            ["column-listened", "report-incidents", "column-per-hour", "column-protest-per-hour", "column-ratio"];
        let names = names.map(|key| say!(key));
        html! {
            table.figures.phases {
                thead { tr { td {} @for name in &names { th scope="col" { (name) } } } }
                @for (place, PhaseResult { name, first_day, last_day, tally, ratio, withheld }) in self.phases.iter().enumerate() {
                    @let figures = [
                        length(tally.listened),
                        count(tally.incidents),
                        tally.incidents_per_hour().map_or(NONE.into(), rate),
                        tally.protest_minutes_per_hour().map_or(NONE.into(), rate),
                        match (ratio, withheld) {
                            (Some(ratio), _) => ratio_words(*ratio),
                            (None, Some(Withheld::TooLittle)) => say!("too-little"),
                            (None, Some(_)) => say!("not-compared"),
                            (None, None) => NONE.into(),
                        },
                    ];
                    tr {
                        th scope="row" {
                            @if name.is_some() {
                                b.number { (self.named_phases().filter(|it| it.first_day <= *first_day).count()) } " "
                            }
                            bdi { (name.clone().unwrap_or_else(|| say!(self.unnamed_phase(place)[0]))) }
                            span.small { (short_period(*first_day, *last_day)) }
                        }
                        @for (name, figure) in names.iter().zip(figures) { td data-name=(name) { (figure) } }
                    }
                }
            }
        }
    }
}

fn ratio_words(RateRatio { ratio, low, high, .. }: RateRatio) -> String {
    match high.is_finite() {
        true => say!("with-interval", value = rate(ratio), low = rate(low), high = rate(high)),
        false => say!("with-lower-bound", low = rate(low)),
    }
}
