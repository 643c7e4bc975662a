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
    assert!(speakers(&grid(&["mother"]), &none()).is_err());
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
    assert!(of(&RTTM.replace("KCHI", "MAL")).unwrap_err().starts_with("name the child's tier"));
    assert_eq!(of(LENA).map(|(child, others)| (child.len(), others)), Ok((4, vec![0.0, 4.0])));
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
