use super::*;
use crate::annotations::tests::{LENA, RTTM, read_for};

/// The child's intervals as `start-end type`, and the adults' starts.
fn speakers(text: &str, selection: &Selection) -> Result<(Vec<String>, Vec<f64>), String> {
    let annotations = read_for("visit.wav", text).unwrap();
    let Speakers { child, others, .. } = selection.apply(&annotations).map_err(|error| error.cause)?;
    let child = child.iter().map(|i| format!("{}-{} {}", i.seconds.start, i.seconds.end, i.label)).collect();
    Ok((child, others.spans().iter().map(|other| other.start).collect()))
}

fn grid(names: &[&str]) -> String {
    let tier = |(name, at): (&&str, usize)| format!("\"IntervalTier\" \"{name}\" 0 9 1 {at} {at}.5 \"Babble\"\n");
    let tiers: String = names.iter().zip(1..).map(tier).collect();
    format!("File type = \"ooTextFile\"\n\"TextGrid\" 0 9 <exists> {}\n{tiers}", names.len())
}

#[test]
fn tiers_with_usual_names_need_no_options() {
    let found = speakers(&grid(&["Mother", "CHI", "FA1", "adult speech"]), &Selection::default());
    assert_eq!(found, Ok((vec!["2-2.5 babble".into()], vec![1.0, 3.0, 4.0])));
    assert_eq!(speakers(&grid(&["syllables"]), &Selection::default()), Ok((vec!["1-1.5 babble".into()], vec![])));
}

#[test]
fn a_tier_that_may_be_an_adults_is_not_passed_over() {
    let text = grid(&["child", "second speaker"]);
    assert!(speakers(&text, &Selection::default()).unwrap_err().starts_with("is \"second speaker\" an adult's tier?"));
    let named = Selection { adult_tiers: vec!["Second Speaker".into()], ..Selection::default() };
    assert_eq!(speakers(&text, &named).unwrap().1, [2.0]);
    assert!(speakers(&grid(&["child", "second speaker", "Vater"]), &named).unwrap_err().starts_with("is \"Vater\""));
    assert_eq!(speakers(&text, &Selection { ignore_other_tiers: true, ..Selection::default() }).unwrap().1, [0.0; 0]);
}

#[test]
fn an_unknown_tier_is_an_error_that_lists_the_tiers() {
    let (text, none) = (grid(&["a", "b"]), Selection::default);
    let cases = [
        (Selection { tier: Some("kid".into()), ..none() }, "no tier is named \"kid\""),
        (Selection { tier: Some("a".into()), adult_tiers: vec!["c".into()], ..none() }, "no tier is named \"c\""),
        (none(), "name the child's tier with --tier"),
    ];
    for (selection, cause) in cases {
        assert_eq!(speakers(&text, &selection), Err(format!("{cause}; its tiers are \"a\", \"b\"")));
    }
}

#[test]
fn labels_name_their_speakers_and_types() {
    let text = "1\t2\tCry\n2\t3\tmother\n3\t4\tchild: babble\n4\t5\tMOT:hello\n5\t6\tma\n6\t7\tba:ba\n";
    let (child, adults) = speakers(text, &Selection::default()).unwrap();
    assert_eq!((child.join(", "), adults), ("1-2 cry, 3-4 babble, 5-6 ma, 6-7 ba:ba".into(), vec![2.0, 4.0]));
    let babble = Selection { types: vec!["BABBLE".into()], ..Selection::default() };
    assert_eq!(speakers(text, &babble).unwrap().0, ["3-4 babble"]);
}

#[test]
fn the_usual_codes_pick_the_child_out() {
    let of = |text: &str| speakers(text, &Selection::default());
    assert_eq!(
        of("1\t2\tCHI\n3\t4\tMOT\n5\t6\tfat\n7\t8\tcry\n"),
        Ok((vec!["1-2 ".into(), "7-8 cry".into()], vec![3.0, 5.0]))
    );
    assert!(of("1\t2\tCHI\n3\t4\tMutter\n").unwrap_err().starts_with("is \"Mutter\" an adult's tier?"));
    assert_eq!(of(&grid(&["CHI", "UC1", "MA2", "EE1", "SIS"])).unwrap().1, [2.0, 3.0, 4.0, 5.0]);
    assert_eq!(of(RTTM), Ok((vec!["1-2 ".into()], vec![3.0, 4.0])));
    assert_eq!(of(LENA).map(|(child, others)| (child.len(), others)), Ok((4, vec![0.0, 4.0])));
}

/// The child from 1 to 2 s and someone else from 3 to 4 s, in each way of writing it.
fn dialects(child: &str, other: &str) -> Vec<String> {
    let both = |header: &str, row: &str| {
        let row = |who: &str, start: u32| {
            let times = [("START", start), ("END", start + 1)];
            times.iter().fold(row.replace("WHO", who), |row, (name, time)| row.replace(name, &time.to_string()))
        };
        format!("{header}{}\n{}\n", row(child, 1), row(other, 3))
    };
    vec![
        both("", "START\tEND\tWHO\tlook here"),
        both("", "START\tEND\tlook here\tWHO"),
        both("", "START;END;0,9;WHO"),
        both("", "START,END,WHO,look"),
        both("", "START END WHO look here"),
        both("", "START\tEND\tlook (WHO)"),
        both("Sprecher;Start;End;Label\n", "WHO;START;END;look"),
        both("start,end,participant,addressee,speaker\n", "START,END,p01,child,WHO"),
        both("start,end,tier,participant\n", "START,END,default,WHO"),
        both("uid,start_time_s,duration_s,label\n", "visit,START,1,WHO"),
        both("segment_onset,segment_offset,speaker_type\n0,9000,NA\n", "START000,END000,WHO"),
        both("", "SPEAKER visit 1 START 1 <NA> WHO <NA>"),
        both("", "SPEAKER visit 1 START 1 <NA> WHO 0.9"),
        both("", "SPEAKER visit 1 START 1 <NA> <NA> WHO 0.9 <NA>"),
        both("", "SPEAKER visit 1 START 1 look <NA> WHO <NA>"),
        both("", "SPEAKER visit 1 START 1 WHO"),
    ]
}

fn starts(text: &str, selection: &Selection) -> Result<(Vec<String>, Vec<f64>), String> {
    speakers(text, selection).map(|(child, others)| (child.iter().map(|it| it[..3].into()).collect(), others))
}

#[test]
fn another_speaker_is_never_the_child_in_any_column_or_dialect() {
    let wide = "Begin Time - ss.msec\tEnd Time - ss.msec\tCHI\tMOT\n1\t2\tba\t\n3\t4\t\tbaby\n".to_owned();
    for text in [dialects("CHI", "MOT"), dialects("KCHI", "FA1"), vec![wide]].concat() {
        assert_eq!(starts(&text, &Selection::default()), Ok((vec!["1-2".into()], vec![3.0])), "{text}");
    }
    // Names that mean nothing to Heedful are asked about. Within a label they cannot be told from what was said.
    let has_column = |text: &String| ["Kind look", "(Kind)", "label\nvisit"].iter().all(|it| !text.contains(it));
    for text in dialects("Kind", "Mutter").into_iter().filter(has_column) {
        assert!(starts(&text, &Selection::default()).is_err(), "{text}");
    }
    let numbered =
        "SPEAKER visit 1 1 1 <NA> <NA> Speaker 1 <NA> <NA>\nSPEAKER visit 1 3 1 <NA> <NA> Speaker 2 <NA> <NA>";
    assert!(starts(numbered, &Selection::default()).unwrap_err().ends_with("\"Speaker 1\", \"Speaker 2\""));
    let elsewhere = "uid,start_time_s,duration_s,label\nother,1,1,KCHI\nvisit,1,1,UNK\n";
    assert!(starts(elsewhere, &Selection::default()).unwrap_err().starts_with("is \"UNK\" an adult's tier?"));
    let anyone = "SPEAKER visit 1 1 1 <NA> <NA> speech <NA>";
    assert!(starts(anyone, &Selection::default()).unwrap_err().starts_with("it names no speaker"));
}

#[test]
fn a_recording_in_which_only_others_are_heard_has_no_vocalizations() {
    let shared = RTTM.replace("visit 1 1.0 1.0", "other 1 1.0 1.0").replace("SPEECH", "MAL");
    let whole = [grid(&["mother"]), RTTM.replace("KCHI", "MAL"), LENA.replace("CHN", "CXN"), shared];
    for text in [dialects("FEM", "MAL"), dialects("MOT", "MOT"), whole.into()].concat() {
        for tier in [None, Some("KCHI".into())] {
            let found = speakers(&text, &Selection { tier, ..Selection::default() });
            assert!(
                found.as_ref().is_ok_and(|(child, others)| child.is_empty() && !others.is_empty()),
                "{text}: {found:?}"
            );
        }
    }
    let away = Selection { adult_tiers: vec!["Vater".into()], ..Selection::default() };
    assert_eq!(starts(RTTM, &away).unwrap().0, ["1-2"]);
}

#[test]
fn vocal_maturity_labels_are_the_key_childs_types() {
    let line = |(name, start)| format!("SPEAKER visit 1 {start} 1 <NA> <NA> {name} 0.8 <NA>\n");
    let text: String =
        ["CNS", "NCS", "CRY", "OTH", "CHI", "FEM"].into_iter().zip([1, 2, 3, 4, 6, 8]).map(line).collect();
    let (child, others) = speakers(&text, &Selection::default()).unwrap();
    assert_eq!((child.join(", "), others), ("1-2 cns, 2-3 ncs, 3-4 cry, 4-5 oth".into(), vec![6.0, 8.0]));
}

#[test]
fn elans_dependent_tiers_give_types() {
    let text = crate::annotations::tests::ELAN;
    assert_eq!(speakers(text, &Selection::default()), Ok((vec!["1.5-2.5 0.".into()], vec![2.0])));
    let types = Selection { tier: Some("vcm@CHI".into()), ..Selection::default() };
    assert_eq!(speakers(text, &types), Ok((vec!["1.5-2.5 cry & fuss".into()], vec![2.0])));
}

#[test]
fn numbers_keep_six_digits_and_cannot_be_read_as_thousands() {
    let written = [0.0, 412.345_67, 1250.0, -0.000_123_456_78, 2e7].map(|value| significant(Some(value)));
    assert_eq!(written, ["0", "412.3457", "1250.00", "-0.000123457", "20000000"]);
}
