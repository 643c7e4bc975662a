//! Over simulated months, the report finds what was planted, and seldom finds what was not.

#[path = "../examples/report_simulation/mod.rs"]
mod report_simulation;

use heedful::journal::{Journal, Period};
use heedful::precursor::Ambient;
use heedful::report::{PageOptions, Summary};

use self::report_simulation::Household;

fn summaries(household: Household, count: u64) -> impl Iterator<Item = Summary> {
    let first = std::env::var("HEEDFUL_SEED").map_or(0, |seed| seed.parse().unwrap());
    (first..first + count).map(move |seed| {
        let folder = tempfile::tempdir().unwrap();
        let mut journal = Journal::open(folder.path().join("journal.db")).unwrap();
        Household { seed, ..household }.simulate(&mut journal).unwrap();
        Summary::of(&journal, Period::ALL).unwrap()
    })
}

/// Whether it claims a precursor, a change between phases, and an effect of a message.
fn claims(summary: &Summary) -> [bool; 3] {
    let claims = [
        !summary.precursors.found.is_empty(),
        summary.phases.iter().any(|phase| phase.ratio.is_some_and(|ratio| ratio.is_clear())),
        summary.messages.iter().any(|message| message.effect.is_some_and(|effect| effect.is_clear())),
    ];
    assert_eq!(summary.to_html(&PageOptions::default()).contains("class=\"finding\""), claims.contains(&true));
    claims
}

#[test]
fn with_nothing_planted_at_most_one_report_in_twenty_claims_anything() {
    for (days, incidents_a_day) in [(30, 4.0), (90, 4.0), (30, 15.0)] {
        let household = Household { days, incidents_a_day, ..Household::PLAIN };
        let claims: Vec<_> = summaries(household, 200).map(|summary| claims(&summary)).collect();
        let each = [0, 1, 2].map(|kind| claims.iter().filter(|claims| claims[kind]).count());
        let any = claims.iter().filter(|claims| claims.contains(&true)).count();
        println!("{days} days at {incidents_a_day} a day: {any} of 200 claim anything; by kind {each:?}");
        assert!(any <= 10);
    }
}

#[test]
fn what_only_changed_the_observing_is_claimed_by_at_most_one_report_in_twenty() {
    let plain = Household { days: 28, incidents_a_day: 8.0, ..Household::PLAIN };
    let false_alarms = Household { false_alarms_a_day: 16.0, ..plain };
    for (name, household) in [
        ("away on 10 of the last 14 days", Household { is_away: |day, _| day >= 4, ..plain }),
        ("away on half of the last 30 days", Household { days: 60, is_away: |day, _| day % 4 < 2, ..plain }),
        ("away each afternoon of those", Household { days: 60, is_away: |_, hour| (15..19).contains(&hour), ..plain }),
        ("false alarms at play, all marked", Household { reviewed_from: 0.0, ..false_alarms }),
        ("never marked", false_alarms),
        ("marked only from the phase on", Household { reviewed_from: 0.5, ..false_alarms }),
        (
            "a new detector from the phase on",
            Household { new_detector_finds: Some(0.6), reviewed_from: 0.0, ..false_alarms },
        ),
    ] {
        let claims: Vec<_> = summaries(household, 200).map(|summary| claims(&summary)).collect();
        let each = [0, 1, 2].map(|kind| claims.iter().filter(|claims| claims[kind]).count());
        let any = claims.iter().filter(|claims| claims.contains(&true)).count();
        println!("{name}: {any} of 200 claim anything; by kind {each:?}");
        assert!(any <= 10, "{name}");
    }
}

#[test]
fn planted_precursor_is_named() {
    let household = Household { appliance_factor: 10.0, ..Household::PLAIN };
    let named = |summary: &Summary| summary.precursors.found.first().is_some_and(|it| it.sound == Ambient::Appliance);
    let found = summaries(household, 50).filter(named).count();
    println!("The precursor is named in {found} of 50 months.");
    assert!(found >= 45);
}

#[test]
fn planted_phase_effect_is_found_at_its_size() {
    let household = Household { days: 90, phase_factor: 0.4, ..Household::PLAIN };
    let ratios: Vec<_> = summaries(household, 50).filter_map(|summary| summary.phases[1].ratio).collect();
    let found = ratios.iter().filter(|ratio| ratio.high < 1.0).count();
    let covered = ratios.iter().filter(|ratio| (ratio.low..ratio.high).contains(&0.4)).count();
    let mean = ratios.iter().map(|ratio| ratio.ratio).sum::<f64>() / ratios.len() as f64;
    println!("The phase effect is found in {found} of 50 quarters, and {covered} intervals hold it; mean {mean:.2}.");
    assert!(found >= 45 && covered >= 46 && (0.36..0.46).contains(&mean));
}

#[test]
fn planted_message_effect_is_found() {
    let household = Household { days: 90, message_factor: 0.5, ..Household::PLAIN };
    let effects: Vec<_> = summaries(household, 50).map(|summary| summary.messages[1].effect.unwrap()).collect();
    let found = effects.iter().filter(|effect| effect.high < 0.0).count();
    let mean = effects.iter().map(|effect| effect.seconds).sum::<f64>() / 50.0;
    println!("The message effect is found in {found} of 50 quarters; mean {mean:.1} s.");
    // Half of the mean of 41 s was planted.
    assert!(found >= 45 && (-24.0..-17.0).contains(&mean));
}
