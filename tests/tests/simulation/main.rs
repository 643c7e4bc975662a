//! A session lives through every kind of trouble, for `HEEDFUL_SIMULATED_DAYS`, with the real monitor and detector.
//!
//! Throughout, it hears or every reachable caregiver has been told in time, and it is calm only if it has heard. Each
//! alert reaches the first caregiver who can be reached, and the next only in turn. It is a test binary of its own,
//! because its full disk is a limit on the size of the whole process's files.
#![cfg(unix)]

mod caregiver;
mod world;

use std::collections::BTreeMap;

use heedful::alerts::{Alert, AlertKind};
use heedful::monitor::EventKind;

use self::caregiver::{Caregiver, IN_TOUCH_SECONDS, SKIPPED_SECONDS};
use self::world::{DAY, Trouble, World};

/// An alert that a caregiver is still owed.
struct Owed {
    alert: Alert,
    caregiver: usize,
    raised: u64,
}

#[derive(Default)]
struct Tally {
    alerts: u32,
    delivered: u32,
    abandoned: u32,
    answered_first: u32,
    lost_with_full_disk: u32,
}

fn setting<T: std::str::FromStr>(name: &str, default: T) -> T {
    std::env::var(name).ok().map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} is no number")))
}

#[test]
fn simulated_session_hears_or_has_told_everyone_and_loses_no_alert() {
    let (days, seed) = (setting("HEEDFUL_SIMULATED_DAYS", 1.0), setting("HEEDFUL_SEED", 1));
    let (end, mut world) = ((days * DAY as f64) as u64, World::new(seed));
    let mut caregivers = Caregiver::all(&mut world);
    let (mut owed, mut tally, mut faults) = (Vec::<Owed>::new(), Tally::default(), Vec::<String>::new());
    let (mut readable_since, mut listening_since) = (0, None);
    world.start();

    // Trouble ends in time for all that it has delayed to arrive.
    while faults.is_empty() && (world.second < end || !world.is_calm() || !owed.is_empty()) {
        let lost_memory = world.step(world.second < end);
        let now = world.second;
        readable_since = if world.journal_is_unreadable { now } else { readable_since };
        listening_since = world.phone.session.state().is_listening().then(|| listening_since.unwrap_or(now));
        caregivers.iter_mut().for_each(|caregiver| caregiver.notice_new_run(&world));
        for event in std::mem::take(&mut world.phone.events) {
            match event.kind {
                EventKind::Alert(alert) if alert.kind == AlertKind::Calm && now < world.last_long_deafness + 590 => {
                    faults.push(format!("{now} s: calm, though it was deaf at {} s", world.last_long_deafness));
                }
                EventKind::Alert(alert) => {
                    tally.alerts += 1;
                    let wanting = caregivers.iter().enumerate().filter(|(_, caregiver)| caregiver.is_owed(&alert));
                    owed.extend(wanting.map(|(caregiver, _)| Owed { alert: alert.clone(), caregiver, raised: now }));
                }
                EventKind::Acknowledged(id) => {
                    let needless =
                        owed.extract_if(.., |o| o.alert.id == id && caregivers[o.caregiver].waits_for(&o.alert) > 0);
                    tally.answered_first += needless.count() as u32;
                }
                EventKind::Abandoned { name, alert, .. } => {
                    let reported = owed.extract_if(.., |o| o.alert.id == alert && caregivers[o.caregiver].name == name);
                    tally.abandoned += reported.count() as u32;
                }
                EventKind::Rationed { name, stopped_after } => {
                    caregivers.iter_mut().filter(|c| c.name == name).for_each(|c| c.ration(stopped_after));
                }
                EventKind::Failed(_) | EventKind::Missed(_) => faults.push(format!("{now} s: {:?}", event.kind)),
                _ => {}
            }
        }
        faults.extend(caregivers.iter_mut().filter_map(|caregiver| caregiver.step(&mut world)));
        owed.retain(|Owed { alert, caregiver, raised }| {
            let caregiver = &caregivers[*caregiver];
            let turn = match caregivers[0].server_has(&world, alert) {
                true => caregiver.waits_for(alert),
                false => caregiver.waits_for(alert).min(SKIPPED_SECONDS),
            };
            let (due, arrived) = (raised + turn, caregiver.server_has(&world, alert));
            // What was only in memory, because the disk would not take it, dies with the process.
            let lost = lost_memory.is_some_and(|since| *raised >= since);
            let taken_over = world.stopped_by_person && caregiver.waits_for(alert) > 0;
            let overdue = caregiver
                .in_touch_since
                .is_some_and(|since| now > since.max(due).max(readable_since) + IN_TOUCH_SECONDS);
            // Once listening has ended nobody can answer, so all are told at once.
            let first_was_there = caregivers[0].in_touch_since.is_some_and(|since| since + IN_TOUCH_SECONDS < *raised)
                && listening_since.is_some_and(|since| since < *raised);
            match () {
                () if arrived && now + 2 < raised + caregiver.waits_for(alert) && first_was_there => {
                    faults.push(format!("{now} s: {} got {alert:?} of {raised} s out of turn", caregiver.name));
                }
                () if arrived => tally.delivered += 1,
                () if taken_over => tally.answered_first += 1,
                () if lost => tally.lost_with_full_disk += 1,
                () if overdue => faults.push(format!("{now} s: {} lacks {alert:?} of {raised} s", caregiver.name)),
                () => return true,
            }
            false
        });
    }

    let Tally { alerts, delivered, abandoned, answered_first, lost_with_full_disk } = tally;
    println!("{days} days with seed {seed}: {:?}", world.counts);
    println!("Hearing for {:.1}% of the time.", 100.0 * world.seconds_heard as f64 / world.second as f64);
    println!(
        "{alerts} alerts, on all routes: {delivered} delivered, {abandoned} reported as abandoned, {answered_first} \
         answered before their turn, {lost_with_full_disk} lost to a kill on a full disk."
    );
    caregivers.iter().for_each(|caregiver| println!("{caregiver}"));
    let public = world.phone.server(caregiver::PUBLIC_HOST);
    println!("The most messages in a day on the limited server: {:?}.", public.used.values().max());
    let refused = public.refused;
    assert!(faults.is_empty(), "{faults:#?}\nafter:\n{}", world.history());
    assert_eq!(refused, 0, "the daily allowance ran out");
    let met: BTreeMap<_, _> =
        Trouble::ALL.iter().map(|trouble| (trouble, world.counts.contains_key(trouble))).collect();
    assert!(met.values().all(|&met| met) && delivered > 0, "too short to prove anything: {met:?}");
    assert!(caregivers.iter().all(Caregiver::was_put_to_the_test), "nobody needed telling");
}
