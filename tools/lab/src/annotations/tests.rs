use proptest::prelude::*;

use super::*;
use crate::sheet::tests::{damaged, seeded_cases, utf16};

const LONG: &str = r#"File type = "ooTextFile"
Object class = "TextGrid"

xmin = 0
xmax = 4
tiers? <exists>
size = 2
item []:
    item [1]:
        class = "IntervalTier"
        name = "Child"
        xmin = 0
        xmax = 4
        intervals: size = 3
        intervals [1]:
            xmin = 0
            xmax = 5e-1
            text = " "
        intervals [2]:
            xmin = 0.5
            xmax = 2
            text = "cry"
        intervals [3]:
            xmin = 2
            xmax = 4
            text = "says ""nö!"" [2]
xmin = 3"
    item [2]:
        class = "TextTier"
        name = "bell"
        xmin = 0
        xmax = 4
        points: size = 1
        points [1]:
            number = 1.25
            mark = "ring"
"#;

const SHORT: &str = r#"File type = "ooTextFile"
Object class = "TextGrid"

0 4 <exists> 2 ! 2 "tiers"
"IntervalTier" "Child" 0 4 3
0 0.5 ""
0,5 2 "cry"
2 4 "says ""nö!"" [2]
xmin = 3"
"TextTier" "bell" 0 4 1
1.25 "ring""#;

const AUDACITY: &str =
    "3.000000\t3.000000\t\"point\n0.500000\t2.000000\tloud cry\n\\\t100.0\t4000.0\n4.000000\t5.000000\t\n";

fn read(bytes: impl AsRef<[u8]>) -> Result<Annotations, String> {
    read_for("visit.wav", bytes)
}

pub(crate) fn read_for(recording: &str, bytes: impl AsRef<[u8]>) -> Result<Annotations, String> {
    Annotations::parse(Path::new("a"), bytes.as_ref(), Path::new(recording)).map_err(|error| error.to_string())
}

fn intervals(tier: &Tier) -> Vec<(Range<f64>, &str)> {
    tier.intervals.iter().map(|interval| (interval.seconds.clone(), interval.label.as_str())).collect()
}

#[test]
fn both_forms_of_textgrid_read_alike_in_every_encoding() {
    for text in [LONG, SHORT] {
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        for bytes in [text.into(), windows.into(), utf16(text, u16::to_le_bytes), utf16(text, u16::to_be_bytes)] {
            let grid = read(bytes).unwrap();
            let child = [(0.5..2.0, "cry"), (2.0..4.0, "says \"nö!\" [2]\nxmin = 3")];
            assert_eq!(intervals(grid.tier("child").unwrap()), child);
            assert_eq!(intervals(grid.tier("bell").unwrap()), [(1.25..1.25, "ring")]);
        }
    }
    assert_eq!(read(LONG).unwrap().tiers[1].intervals[0].line, 35);
}

#[test]
fn unknown_tier_lists_the_tiers() {
    let error = read(LONG).unwrap().tier("mother").unwrap_err().to_string();
    assert_eq!(error, r#"a: no tier is named "mother"; its tiers are "Child", "bell""#);
}

#[test]
fn audacity_labels_keep_points_and_blank_labels_but_not_frequencies() {
    let expected = [(0.5..2.0, "loud cry"), (3.0..3.0, "\"point"), (4.0..5.0, "")];
    assert_eq!(intervals(&read(AUDACITY).unwrap().tiers[0]), expected);
    assert_eq!(read("").unwrap().tiers[0].intervals, []);
}

#[test]
fn audacity_labels_survive_a_spreadsheet() {
    for text in [
        "0,500000\t2,000000\tloud cry\r\n",
        "Labels of Monday\nStart;End;Label\n;;\n0,5;2;loud cry;\n",
        "\"0,5\",2,\"loud cry\"",
        "\"0.5\"\t\"2\"\t\"loud cry\"",
        "0.5, 2, loud cry",
        "0.5  2 loud cry",
    ] {
        assert_eq!(intervals(&read(text).unwrap().tiers[0]), [(0.5..2.0, "loud cry")], "{text}");
    }
}

#[test]
fn errors_name_the_line_and_the_cause() {
    let cases = [
        (LONG.replace("xmax = 2\n", "xmax = 2x\n"), "a, line 21: \"2x\" is not a number"),
        (
            LONG.replace("xmax = 2\n", "xmax = 0.1\n"),
            "a, line 20: the interval ends at 0.1 s, before it starts at 0.5 s",
        ),
        (LONG.replace("\"cry\"", "\"cry"), "a, line 22: a quotation mark here is not closed"),
        (LONG.replace("size = 3", "size = 2"), "a, line 24: expected \"IntervalTier\" or \"TextTier\", but found 2"),
        (LONG.replace("size = 2", "size = 1"), "a, line 29: there are more tiers or intervals"),
        (LONG.replace("size = 1", "size = 1e18"), "a, line 37: expected a time, but found the end of the file"),
        (LONG.replace("\"TextGrid\"", "\"Pitch 1\""), "a: this is not a TextGrid"),
        ("1\t2\tcry\n\nsoon\tlater\tcry\n".into(), "a, line 3: expected a start and an end"),
        ("l.5\t2\tcry\n3\t4\tcry\n".into(), "a, line 1: expected a start and an end"),
        ("#VALUE!\t2\tcry\n3\t4\tcry\n".into(), "a, line 1: expected a start and an end"),
        ("1,5,2,5,cry\n".into(), "a, line 1: expected a start and an end"),
        ("Notes on the session\n".into(), "a, line 1: expected a start and an end"),
    ];
    for (text, expected) in cases {
        let error = read(text).unwrap_err();
        assert!(error.starts_with(expected), "{error}");
    }
}

#[test]
fn holes_are_cut_out_of_a_span() {
    let holes = [0.0..2.0, 3.0..6.0, 4.0..5.0, 7.0..7.0, 9.0..12.0, 20.0..21.0];
    assert_eq!(outside(1.0..10.0, &holes), [2.0..3.0, 6.0..9.0]);
    assert_eq!(outside(3.5..5.5, &holes), []);
}

pub(crate) const ELAN: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<ANNOTATION_DOCUMENT FORMAT="3.0">
<HEADER TIME_UNITS="milliseconds"><MEDIA_DESCRIPTOR MEDIA_URL="visit.mp4" TIME_ORIGIN="500"/></HEADER>
<TIME_ORDER>
  <TIME_SLOT TIME_SLOT_ID="t1" TIME_VALUE="1000"/><TIME_SLOT TIME_SLOT_ID="t2" TIME_VALUE="1500"/>
  <TIME_SLOT TIME_SLOT_ID="t3"/><TIME_SLOT TIME_SLOT_ID="t4" TIME_VALUE="2000"/>
</TIME_ORDER>
<TIER TIER_ID="CHI"><ANNOTATION>
  <ALIGNABLE_ANNOTATION ANNOTATION_ID="a1" TIME_SLOT_REF1="t1" TIME_SLOT_REF2="t4">
  <ANNOTATION_VALUE>0.</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION></TIER>
<TIER TIER_ID="vcm@CHI" PARENT_REF="CHI"><ANNOTATION><REF_ANNOTATION ANNOTATION_ID="a2" ANNOTATION_REF="a1">
  <ANNOTATION_VALUE>cry &amp; fuss</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION></TIER>
<TIER TIER_ID="FA1">
  <ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a3" TIME_SLOT_REF1="t2" TIME_SLOT_REF2="t3">
  <ANNOTATION_VALUE>there</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>
  <ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a4" TIME_SLOT_REF1="t3" TIME_SLOT_REF2="t4">
  <ANNOTATION_VALUE>now</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION></TIER>
</ANNOTATION_DOCUMENT>"#;

fn tiers_of(text: &str) -> Result<Vec<Tier>, String> {
    read(text).map(|annotations| annotations.tiers)
}

#[test]
fn elan_times_follow_references_and_the_medias_origin() {
    let tiers = tiers_of(ELAN).unwrap();
    let found: Vec<_> =
        tiers.iter().flat_map(|tier| &tier.intervals).map(|i| (i.seconds.clone(), &*i.label, i.line)).collect();
    assert_eq!(found, [(1.5..2.5, "0.", 9), (1.5..2.5, "cry & fuss", 11), (2.0..2.5, "there now", 16)]);
    let circular = tiers_of(&ELAN.replace("ANNOTATION_REF=\"a1\"", "ANNOTATION_REF=\"a2\""));
    assert_eq!(circular, Err("a, line 11: the annotation refers to something that is missing".into()));
    assert!(tiers_of(&ELAN[..400]).unwrap_err().contains("its XML is broken"));
}

#[test]
fn what_is_written_reads_back() {
    let interval = |seconds, label: &str| Interval { seconds, label: label.into(), line: 0 };
    let intervals = [interval(0.0..1.25, "a \"b\""), interval(1.25..2.0, "é"), interval(3.0..3.5, "c")];
    let recording = Path::new("my <visit>.wav");
    for text in [to_textgrid("child", &intervals, 4.0), to_elan("child", &intervals, recording)] {
        let read = tiers_of(&text).unwrap().remove(0).intervals;
        assert_eq!(read.into_iter().map(|i| Interval { line: 0, ..i }).collect::<Vec<_>>(), intervals);
    }
    let labels = read_for("my <visit>.wav", to_rttm(recording, &intervals[1..])).unwrap().labels(&[]).unwrap();
    assert_eq!(labels.into_iter().map(|i| Interval { line: 0, ..i }).collect::<Vec<_>>(), intervals[1..]);
}

#[test]
fn elan_takes_the_origin_of_the_recording_that_is_analysed() {
    let second = r#"<MEDIA_DESCRIPTOR MEDIA_URL="file:///C:/My%20data/Zo%C3%AB%201.wav" TIME_ORIGIN="2000"/></HEADER>"#;
    let text = ELAN.replace("</HEADER>", second);
    let start = |recording| read_for(recording, &text).map(|read| read.tiers[0].intervals[0].seconds.start);
    assert_eq!(["visit.mp4", "visit.flac", "day/Zoe\u{308} 1.WAV"].map(start), [Ok(1.5), Ok(1.5), Ok(3.0)]);
    assert!(start("other.wav").unwrap_err().contains("in ELAN, link it"));
}

#[test]
fn an_annotation_without_times_stops_only_the_use_of_its_own_tier() {
    let read = read(ELAN.replace(r#""t2" TIME_VALUE="1500""#, r#""t2""#)).unwrap();
    assert_eq!(read.labels(&["CHI".into()]).unwrap().len(), 1);
    let error = read.labels(&["FA1".into()]).unwrap_err().to_string();
    assert_eq!(error, "a, line 14: an annotation of \"FA1\" has no time; in ELAN, align it or delete it");
}

pub(crate) const LENA: &str = r#"<?xml version="1.0"?><!DOCTYPE ITS SYSTEM "its.dtd">
<ITS><ProcessingUnit><Recording num="1"><Conversation>
<Segment spkr="FAN" startTime="PT0.00S" endTime="PT1.00S"/>
<Segment spkr="CHN" startTime="PT1.00S" endTime="PT4.00S" startUtt1="PT1.25S" endUtt1="PT2.00S"
  startCry1="PT2.50S" endCry1="PT3.00S" startCry2="PT3.50S" endCry2="PT4.00S"/>
</Conversation></Recording><Recording num="2"><Pause>
<Segment spkr="SIL" startTime="PT4.00S" endTime="PT40000.00S"/><Segment spkr="CHN" startTime="PT40000S" endTime="PT40001S"/>
</Pause></Recording></ProcessingUnit></ITS>"#;

#[test]
fn lena_gives_a_tier_for_each_speaker_and_the_childs_cries() {
    let read = read(LENA).unwrap();
    let child = [(1.25..2.0, "utterance"), (2.5..3.0, "cry"), (3.5..4.0, "cry"), (40_000.0..40_001.0, "")];
    assert_eq!((intervals(read.tier("CHN").unwrap()), read.tiers.len()), (child.into(), 3));
}

pub(crate) const RTTM: &str = ";; two days
SPEAKER visit 1 1.0 1.0 <NA> <NA> KCHI <NA> <NA>
SPEAKER visit 1 1.0 4.0 <NA> <NA> SPEECH <NA> <NA>
SPEAKER\tvisit\t1\t3.0\t0.5\t<NA>\t<NA>\tCHI\t<NA>
SPEAKER visit 1 4.0 1.0 <NA> <NA> FEM <NA> <NA>
SPEAKER day 2 1 7.5 1.5 <NA> <NA> KCHI <NA> <NA>
";

#[test]
fn rttm_gives_the_turns_of_one_recording() {
    let child =
        |recording| read_for(recording, RTTM).map(|read| read.tier("kchi").unwrap().intervals[0].seconds.clone());
    assert_eq!(["visit.wav", "home/Day 2.flac"].map(child), [Ok(1.0..2.0), Ok(7.5..9.0)]);
    assert_eq!(child("x.wav").unwrap_err(), "a: it has no lines for \"x\", but has for day_2, visit");
    assert!(read(RTTM.replace("0.5", "half")).unwrap_err().starts_with("a, line 4: expected SPEAKER"));
}

#[test]
fn lines_are_applied_only_to_the_recording_that_they_name() {
    let rttm = |name: &str| format!("SPEAKER {name} 1 1 1 <NA> <NA> KCHI <NA> <NA>\n");
    let table = |name: &str| format!("uid,start_time_s,duration_s,label\n{name},1,1,KCHI\n");
    for of in [rttm, table] {
        for name in ["visit", "Visit.flac", "C:\\data\\visit.wav", "<NA>"] {
            assert_eq!(intervals(&read(of(name)).unwrap().tiers[0]), [(1.0..2.0, "")], "{name}");
        }
        for name in ["child07_day2", "visit2", "visit.2"] {
            assert_eq!(read(of(name)).unwrap_err(), format!("a: it has no lines for \"visit\", but has for {name}"));
        }
    }
    let namesakes = "file,start,end\np1/visit.wav,1,2\np2/visit.wav,3,4\n";
    assert_eq!(intervals(&read_for("data/p2/visit.wav", namesakes).unwrap().tiers[0]), [(3.0..4.0, "")]);
    assert!(read_for("p3/visit.wav", namesakes).unwrap_err().contains("but has for p1/visit.wav, p2/visit.wav"));
}

#[test]
fn a_header_says_which_columns_are_the_times_and_in_what_unit() {
    for text in [
        "\tstart\tend\tlabel\n0\t0.25\t1.5\tbabble\n",
        "\"\",\"start\",\"end\",\"label\"\n\"1\",0.25,1.5,\"babble\"\n",
        "\"start\"\t\"end\"\t\"label\"\n\"1\"\t0.25\t1.5\t\"babble\"\n",
        "\u{feff}Visit 1\r\n\r\nNo.;Label;End (s);Start (s)\r\n;;;\r\n7;babble;1,5;0,25\r\n",
        "onset,duration,type\n0.25,1.25,babble\n",
        "startMs,endMs,Verhalten\n250,1500,babble\n",
        "segment_onset,segment_offset,speaker_type,vcm_type,raw_filename\n250,1500,CHI,babble,all.rttm\n",
        "Begin Time - hh:mm:ss.ms\tEnd Time - hh:mm:ss.ms\tannotation\n00:00:00.250\t00:00:01.500\tbabble\n",
        "tmin,tier,text,tmax\n0.25,child,babble,1.5\n",
    ] {
        assert_eq!(intervals(&read(text).unwrap().tiers[0]), [(0.25..1.5, "babble")], "{text}");
    }
    for (text, cause) in [
        ("start_min,end_min\n1,2\n", "give \"start_min\" in seconds or milliseconds"),
        ("start,end\n1,soon\n", "line 2: its end \"soon\" is not a number"),
        ("0\t0.25\t1.5\tbabble\n1\t2\t3\tcry\n", "line 1: the first of its three numbers may count the rows"),
        ("Nr Anfang Ende\n1 1.25 1.5\n", "line 2: the first of its three numbers may count the rows"),
    ] {
        assert!(read(text).unwrap_err().contains(cause), "{text}");
    }
    assert_eq!(intervals(&read("1.000000\t2.000000\t3\n").unwrap().tiers[0]), [(1.0..2.0, "3")]);
}

#[test]
fn a_folder_gives_a_table_only_if_it_holds_intervals() {
    let folder = tempfile::tempdir().unwrap();
    let files = [
        ("a_0_4000.csv", "segment_onset,segment_offset\n"),
        ("b.csv", "start,end\n"),
        ("c.csv", "pitch,level\n"),
        ("d.csv", "start,end\n"),
        ("d.txt", ""),
        ("e_1_2.csv", "start,end\n"),
    ];
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    let locator = Locator::new(folder.path(), []).unwrap();
    let found = ["a.wav", "b.wav", "c.wav", "d.wav", "e.wav"].map(|name| locator.find(Path::new(name)).ok());
    let expected = [Some("a_0_4000.csv"), Some("b.csv"), None, Some("d.txt"), None];
    assert_eq!(found, expected.map(|name| name.map(|name| folder.path().join(name))));
}

const TABLE: &str = "uid,start_time_s,duration_s,speaker,label\nvisit,1,2,CHI,cry\nday,0:03,1.5,MOT,\n";

#[test]
fn a_refusal_names_the_files_own_program() {
    let latin1 = |text: &str| [text.as_bytes(), b"\xe9"].concat();
    let cases = [
        (latin1(LONG), "in Praat"),
        (b"ooBinaryFile\x08TextGrid\0".to_vec(), "in Praat"),
        (latin1(ELAN), "in ELAN"),
        (LENA[..200].into(), "from LENA"),
        (b"SQLite format 3\0".to_vec(), "in Audacity"),
        (b"@UTF8\n@Begin\n".to_vec(), "in CLAN"),
    ];
    for (bytes, advice) in cases {
        let error = read(bytes).unwrap_err();
        assert!(error.contains(advice) && !error.contains("Excel"), "{error}");
    }
}

proptest! {
    #![proptest_config(seeded_cases())]

    #[test]
    fn damaged_annotations_never_panic(bytes in prop_oneof![damaged(LONG), damaged(SHORT), damaged(AUDACITY), damaged(ELAN), damaged(LENA), damaged(RTTM), damaged(TABLE)]) {
        for tier in read(bytes).map(|annotations| annotations.tiers).unwrap_or_default() {
            prop_assert!(tier.intervals.is_sorted_by_key(|interval| interval.seconds.start));
            for Interval { seconds, .. } in tier.intervals {
                prop_assert!(seconds.start.is_finite() && seconds.end.is_finite() && seconds.start <= seconds.end);
            }
        }
    }
}
