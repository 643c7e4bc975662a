//! What a behaviour analyst asks first: sums of the caregivers' tags, and antecedents against consequences.

use maud::{Markup, html};

use super::causes::tag_bars;
use super::charts;
use crate::report::findings::isolated;
use crate::report::{Sequence, Summary, Tag};
use crate::text::format::{count, list};
use crate::text::say;

/// As many consequences as fit side by side on paper. Further ones go into another table.
const COLUMNS: usize = 6;

impl Summary {
    pub(super) fn behaviour_section(&self) -> Markup {
        let lists =
            [("abc-behaviour", &self.behaviour), ("abc-followed", &self.followed), ("report-settings", &self.settings)];
        let levels = (1..)
            .zip(self.intensities)
            .map(|(level, incidents): (u8, _)| (say!("intensity", number = level), incidents));
        let has_intensity = self.intensities != [0; 5];
        html! {
            @if has_intensity || lists.iter().any(|(_, tags)| !tags.is_empty()) {
                section {
                    h2 { (say!("report-observed")) }
                    p.small { (say!("report-observed-note", count = self.recorded.len())) }
                    (self.filter_note())
                    .pair.sums {
                        @for (key, tags) in lists.into_iter().filter(|(_, tags)| !tags.is_empty()) {
                            div { h3 { (say!(key)) } (tag_bars(tags)) }
                        }
                        @if has_intensity { div { h3 { (say!("report-intensity")) } (charts::bars(&levels.collect::<Vec<_>>())) } }
                    }
                }
            }
            @if !self.sequences.is_empty() { (self.sequence_section()) }
        }
    }

    pub(super) fn filter_note(&self) -> Markup {
        let tags: Vec<String> = self
            .filter
            .tags
            .iter()
            .chain(&self.filter.settings)
            .map(|tag| say!("phase-named", name = isolated(tag)))
            .collect();
        html! { @if !tags.is_empty() { p.small.filter { (say!("report-filter", tags = list(tags.into_iter()))) } } }
    }

    fn sequence_section(&self) -> Markup {
        let has = |of: fn(&Sequence) -> &String, tag: &Tag| self.sequences.iter().any(|it| *of(it) == tag.text);
        let consequences: Vec<&Tag> = self.followed.iter().filter(|tag| has(|it| &it.followed, tag)).collect();
        let most = self.sequences.iter().map(|it| it.incidents).fold(1, u32::max);
        html! {
            section {
                h2 { (say!("report-sequences")) }
                p.small { (say!("report-sequences-note")) }
                @for columns in consequences.chunks(COLUMNS) {
                    table.sequences {
                        thead { tr {
                            th scope="col" { (say!("abc-before")) }
                            @for followed in columns { th scope="col" { bdi { (followed.text) } } }
                        } }
                        @for row in self.sequences.chunk_by(|a, b| a.before == b.before) {
                            @let of = |tag: &Tag| row.iter().find(|it| it.followed == tag.text).map_or(0, |it| it.incidents);
                            @if columns.iter().any(|tag| of(tag) > 0) {
                                tr {
                                    th scope="row" { bdi { (row[0].before) } }
                                    @for incidents in columns.iter().map(|tag| of(tag)) {
                                        td class={ "s" ((incidents * charts::SHADES).div_ceil(most)) } { (count(incidents)) }
                                    }
                                }
                            }
                        }
                    }
                }
            }
        }
    }
}
