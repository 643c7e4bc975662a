use jiff::civil::{DateTime, Weekday, date, time};

use super::Whereabouts::{Away, Home};
use super::*;

fn march(day: i8, hour: i8) -> DateTime {
    date(2026, 3, day).at(hour, 0, 0, 0)
}

#[test]
fn marks_and_the_switch_override_the_schedule_of_their_time() {
    let (_folder, mut journal) = journal();
    let of = |journal: &Journal, times: &[(i8, i8)]| -> Vec<_> {
        times.iter().map(|&(day, hour)| journal.whereabouts(march(day, hour)).unwrap()).collect()
    };
    let absence = |weekday, from, until| Absence { weekday, from: time(from, 0, 0, 0), until: time(until, 0, 0, 0) };
    let week = [absence(Weekday::Monday, 9, 15), absence(Weekday::Friday, 18, 10)];
    journal.set_schedule(Some(date(2026, 3, 2)), &week).unwrap();
    assert_eq!(of(&journal, &[(1, 10), (2, 8), (2, 9), (2, 15)]), [None, Some(Home), Some(Away), Some(Home)]);
    assert_eq!(of(&journal, &[(6, 23), (7, 9), (7, 10)]), [Away, Away, Home].map(Some));

    journal.set_schedule(Some(date(2026, 3, 16)), &[]).unwrap();
    journal.mark_presence(march(8, 0)..march(12, 0), Some(Away)).unwrap();
    journal.mark_presence(march(9, 0)..march(10, 0), Some(Home)).unwrap();
    assert_eq!(of(&journal, &[(8, 5), (9, 10), (11, 23), (12, 0), (16, 10)]), [Away, Home, Away, Home, Home].map(Some));
    journal.mark_presence(march(9, 0)..march(11, 0), None).unwrap();
    assert_eq!(of(&journal, &[(9, 10), (10, 10), (11, 10)]), [Away, Home, Away].map(Some));

    journal.set_away(march(20, 8), true).unwrap();
    assert_eq!(of(&journal, &[(20, 7), (29, 0)]), [Home, Away].map(Some));
    journal.set_away(march(21, 8), false).unwrap();
    assert_eq!(of(&journal, &[(21, 7), (21, 8)]), [Away, Home].map(Some));
    assert_eq!(journal.schedules().unwrap()[0], (Some(date(2026, 3, 2)), week.into()));
    assert!(journal.mark_presence(march(9, 0)..march(9, 0), None).is_err());
}
