use proptest::prelude::*;
use tempfile::TempDir;

use super::*;
use crate::augment::{scale, white_noise};
use crate::seeded;
use crate::sheet::tests::{damaged, seeded_cases, utf16};

pub(crate) fn write_wav(path: &Path, samples: &[f32]) {
    let format = hound::SampleFormat::Int;
    let spec = hound::WavSpec { channels: 1, sample_rate: 16_000, bits_per_sample: 16, sample_format: format };
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let mut writer = hound::WavWriter::create(path, spec).unwrap();
    samples.iter().for_each(|sample| writer.write_sample((sample * 32768.0) as i16).unwrap());
    writer.finalize().unwrap();
}

/// A folder that holds `in`, the source, and will hold `out`.
struct Lab(TempDir);

impl Lab {
    /// With a recording of this length, each of another noise, for each name.
    fn with(seconds: f32, names: &[&str]) -> Self {
        let lab = Self(tempfile::tempdir().unwrap());
        names.iter().for_each(|name| lab.record(name, seconds));
        lab
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("in").join(name)
    }

    fn record(&self, name: &str, seconds: f32) {
        let mut noise = white_noise((seconds * 16_000.0) as usize, &mut seeded(1, name, 0));
        scale(&mut noise, 0.1);
        write_wav(&self.path(name), &noise);
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
        self.path(name)
    }

    /// An import of everything into `train`.
    fn import(&self) -> Import {
        Import { dev_percent: 0, test_percent: 0, ..self.splitting() }
    }

    fn splitting(&self) -> Import {
        Import::new(self.path(""), self.0.path().join("out"))
    }

    /// The error, once it is seen that nothing was left behind.
    fn refusal(&self, import: &Import) -> String {
        let error = import.run(&()).unwrap_err().to_string();
        assert_eq!(fs::read_dir(&self.0).unwrap().count(), 1);
        error
    }
}

fn run(import: &Import) -> (Corpus, String) {
    let summary = import.run(&()).unwrap().to_string();
    (Corpus::open(&import.output).unwrap(), summary)
}

/// Each clip's group, label, class and length.
fn listing(corpus: &Corpus) -> Vec<String> {
    let seconds = |clip| corpus.audio(clip).unwrap().len() as f32 / 16_000.0;
    corpus
        .clips
        .iter()
        .map(|clip| format!("{} {} {} {}", clip.group, clip.label, clip.class.name(), seconds(clip)))
        .collect()
}

fn left_out(corpus: &Corpus) -> String {
    fs::read_to_string(corpus.folder.join("left-out.csv")).unwrap()
}

fn mapping(entries: &[&str]) -> LabelMap {
    let mut map = LabelMap::default();
    entries
        .iter()
        .map(|entry| LabelMap::parse_entry(entry).unwrap())
        .for_each(|(label, meaning)| map.insert(&label, meaning));
    map
}

#[test]
fn folders_give_the_label_and_the_child() {
    let lab = Lab::with(0.5, &["Crying/a/1.wav", "Crying/take.wav", "speech/A/day/2.wav", "loose.wav"]);
    let (corpus, summary) = run(&lab.import());
    assert_eq!(listing(&corpus), ["a crying protest 0.5", "take crying protest 0.5", "a speech speech 0.5"]);
    assert!(left_out(&corpus).contains("loose.wav,it is in no label's folder") && summary.contains("--groups"));

    let lab = Lab::with(0.5, &["a/cry/1.wav", "b/music/1.wav"]);
    let (corpus, summary) = run(&Import { layout: Some(Layout::Children), ..lab.import() });
    assert_eq!(listing(&corpus), ["a cry protest 0.5", "b music music 0.5"]);
    assert!(!summary.contains("--groups"));
}

#[test]
fn unknown_labels_are_all_listed_and_never_guessed() {
    let lab = Lab::with(0.5, &["cry/1.wav", "crying-ish/2.wav", "crying-ish/3.wav", "=TV on/4.wav", "shout/5.wav"]);
    assert!(lab.refusal(&lab.import()).contains("\n  =tv_on (1)\n  crying_ish (2)\n"));
    let table =
        lab.write("map.csv", "Label;Class;Strength\nCrying ish;Protest;weak\n'=tv on;noise;\nshout;skip\ntypo;noise\n");
    let (corpus, summary) = run(&Import { labels: LabelMap::read(&table).unwrap(), ..lab.import() });
    let kinds: Vec<_> = corpus.clips.iter().map(|clip| (&*clip.label, clip.class, clip.strength)).collect();
    let weak = ("crying_ish", Class::Protest, Strength::Weak);
    assert_eq!(
        kinds,
        [("=tv_on", Class::Noise, Strength::Strong), ("cry", Class::Protest, Strength::Strong), weak, weak]
    );
    assert!(summary.contains("of your map: typo."));
    assert!(fs::read_to_string(corpus.folder.join("manifest.csv")).unwrap().contains(",'=tv_on,"));
    let torn = lab.write("torn.csv", "label,class\na,noise\nA,music\n");
    assert!(LabelMap::read(&torn).unwrap_err().to_string().contains("line 3: an earlier row"));
}

#[test]
fn labelled_stretches_are_cut_to_the_sample_and_protest_is_cut_out_of_the_rest() {
    let lab = Lab::with(8.0, &["visit.wav", "unmarked.wav"]);
    lab.write("visit.txt", "1\t4\tspeech\n2\t3\tcry\n2.2\t2.8\tmusic\n5\t5\tcry\n6\t6.5\t\n");
    let import = Import { unlabelled: Some("noise".into()), ..lab.import() };
    assert!(lab.refusal(&import).contains("unnamed (1)"));
    let (corpus, _) = run(&Import { labels: mapping(&["unnamed=skip"]), ..import });
    let labels: Vec<String> = listing(&corpus).iter().map(|line| line.splitn(3, ' ').last().unwrap().into()).collect();
    assert_eq!(labels, ["noise 0.75", "speech 1", "protest 1", "speech 1", "noise 0.5", "noise 0.5", "noise 1.25"]);
    let original = crate::audio::read_mono_16k(lab.path("visit.wav")).unwrap();
    assert_eq!(corpus.audio(&corpus.clips[2]).unwrap(), original[32_000..48_000]);
    for reason in
        ["unmarked.wav,it has no annotations", "throughout it,line 3: music", "a stretch\",line 4", "skipped,line 5"]
    {
        assert!(left_out(&corpus).contains(reason), "{reason}");
    }
}

#[test]
fn several_tiers_need_a_choice_and_namesakes_keep_their_own_annotations() {
    let grid = |label: &str| {
        let tiers =
            format!("\"IntervalTier\" \"Child\" 0 2 1 0 1 \"{label}\" \"IntervalTier\" \"Adult\" 0 2 1 1 2 \"speech\"");
        format!("\"ooTextFile\" \"TextGrid\" 0 2 <exists> 2 {tiers}")
    };
    let lab = Lab::with(2.0, &["audio/a/visit.wav", "audio/b/visit.wav", "audio/b/later.wav"]);
    lab.write("audio/a/visit.TextGrid", utf16(&grid("cry"), u16::to_be_bytes));
    lab.write("audio/a/visit.txt", "a transcript");
    lab.write("audio/b/visit.textgrid", grid("laugh"));
    lab.write("grids/later.TextGrid", grid("scream"));
    assert!(lab.refusal(&lab.import()).ends_with("choose with --tier; its tiers are \"Child\", \"Adult\""));
    let (corpus, _) = run(&Import { tiers: vec!["child".into()], ..lab.import() });
    assert_eq!(listing(&corpus), ["a cry protest 1", "b scream protest 1", "b laugh emotional_speech 1"]);
}

#[test]
fn unusable_recordings_stop_the_import_unless_they_may_be_skipped() {
    let lab = Lab::with(2.0, &["good.wav", "short.wav"]);
    lab.write("broken.wav", "not audio");
    for (name, labels) in
        [("good.txt", "1\t2.01\tcry"), ("broken.txt", "0\t1\tcry"), ("short.txt", "0\t1\tcry\n500\t1500\tcry")]
    {
        lab.write(name, labels);
    }
    let error = lab.refusal(&lab.import());
    assert!(
        error.contains("broken.wav: this is not an audio")
            && error.contains("lasts 2.0 s, but cry is marked from 500.0")
    );
    let (corpus, _) = run(&Import { skip_unreadable: true, ..lab.import() });
    assert_eq!(listing(&corpus), ["good cry protest 1"]);
    assert_eq!(fs::read_dir(corpus.folder.join("clips")).unwrap().count(), 1);
}

#[test]
fn copies_and_contradictions_are_left_out() {
    let lab = Lab::with(0.5, &["cry/a.wav", "cry/b.wav", "noise/c.wav"]);
    fs::copy(lab.path("cry/a.wav"), lab.path("cry/z.wav")).unwrap();
    fs::copy(lab.path("cry/b.wav"), lab.path("noise/y.wav")).unwrap();
    lab.record("cry/click.wav", 0.05);
    write_wav(&lab.path("cry/mute.wav"), &[0.0; 8_000]);
    let (corpus, _) = run(&lab.import());
    assert_eq!(listing(&corpus), ["a cry protest 0.5", "c noise noise 0.5"]);
    for reason in [
        "z.wav,it is a copy",
        "b.wav,the same sound",
        "y.wav,the same sound",
        "click.wav,it is under",
        "mute.wav,it is digital",
    ] {
        assert!(left_out(&corpus).contains(reason), "{reason}");
    }
}

const SEGMENTS: &str = "# Segments csv created Sun Mar  5 10:54:31 2017\n# num_ytids=6, num_segs=6\n\
    # YTID, start_seconds, end_seconds, positive_labels\n\
    --a_aaaaaaa, 30.000, 32.000, \"/m/09x0r,/t/dd00002\"\n\
    bbbbbbbbbbb, 3.000, 5.000, \"/m/01yrx,/m/0jbk,/t/dd00125\"\n\
    Ycccccccccc, 0.000, 2.000, \"/m/03qc9zr,/t/dd00135\"\n\
    ddddddddddd, 0.000, 2.000, \"/m/09x0r,/t/dd00135\"\n\
    eeeeeeeeeee, 0.000, 2.000, \"/m/0342h\"\n\
    fffffffffff, 0.000, 2.000, \"/m/04rlf\"\n";
const CLASSES: &str = "index,mid,display_name\n27,/m/015lz1,Singing\n72,/m/0jbk,Animal\n81,/m/01yrx,Cat\n137,/m/04rlf,Music\n\
    140,/m/0342h,Guitar\n283,/m/03m9d0z,Wind\n506,/t/dd00125,\"Inside, small room\"\n";

fn audioset() -> Lab {
    let lab =
        Lab::with(2.0, &["Y--a_aaaaaaa_30.000_32.000.wav", "Ycccccccccc.wav", "ddddddddddd.wav", "eeeeeeeeeee_0.wav"]);
    lab.record("A whole video [bbbbbbbbbbb].wav", 6.0);
    lab.write("eval_segments.csv", SEGMENTS);
    lab
}

#[test]
fn audioset_takes_cut_and_whole_audio_and_ranks_the_labels() {
    let lab = audioset();
    assert!(lab.refusal(&lab.import()).contains("  /m/01yrx (1)\n"));
    // In a list with other indices, such as YAMNet's, an index says nothing.
    lab.write("class_labels_indices.csv", CLASSES.replace("137", "132"));
    assert!(lab.refusal(&lab.import()).contains("  cat (1)\n"));
    lab.write("class_labels_indices.csv", CLASSES);
    let (corpus, summary) = run(&lab.import());
    let expected = [
        "youtube---a_aaaaaaa infant_cry protest 2",
        "youtube-bbbbbbbbbbb cat noise 2",
        "youtube-Ycccccccccc scream protest 2",
        "youtube-eeeeeeeeeee guitar music 2",
    ];
    assert_eq!(listing(&corpus), expected);
    assert_eq!([corpus.clips[0].strength, corpus.clips[2].strength], [Strength::Strong, Strength::Weak]);
    let video = crate::audio::read_mono_16k(lab.path("A whole video [bbbbbbbbbbb].wav")).unwrap();
    assert_eq!(corpus.audio(&corpus.clips[1]).unwrap(), video[48_000..80_000]);
    assert!(
        summary.contains("without audio here: 1.")
            && left_out(&corpus).contains("ddddddddddd.wav,its label is skipped")
    );
}

#[test]
fn audioset_list_survives_a_spreadsheet() {
    let lab = audioset();
    let saved = "# YTID; start_seconds; end_seconds; positive_labels\r\n--a_aaaaaaa;30;32,0;\" \"\"/m/09x0r\";\"/t/dd00002\"\"\";\r\n";
    lab.write("eval_segments.csv", saved);
    assert_eq!(listing(&run(&lab.import()).0), ["youtube---a_aaaaaaa infant_cry protest 2"]);
}

const RECANVO: &str = "Filename,Participant,Label\n1.wav,P01,dysregulation-sick\n2.wav,P01,selftalk\n3.wav,P02,help\n";

#[test]
fn recanvo_goes_by_its_table() {
    let lab = Lab::with(0.5, &["set/1.wav", "set/audio/2.WAV", "set/3.wav", "set/4.wav"]);
    lab.write("set/dataset_file_directory.csv", format!("{RECANVO}5.wav,P02,glee\n"));
    assert!(lab.refusal(&lab.import()).contains("5.wav: No such file"));
    lab.write("set/dataset_file_directory.csv", RECANVO);
    let (corpus, _) = run(&lab.import());
    assert_eq!(listing(&corpus), ["P01 dysregulation_sick protest 0.5", "P01 selftalk speech 0.5"]);
    assert!(
        left_out(&corpus).contains("3.wav,its label is skipped,help") && left_out(&corpus).contains("4.wav,the table")
    );
}

#[test]
fn table_of_groups_must_cover_every_recording() {
    let lab = Lab::with(0.5, &["cry/1.wav", "cry/2.wav", "noise/3.wav"]);
    let import = Import { groups: Some(lab.write("groups.csv", "path,group\ncry\\1.wav,a\n")), ..lab.import() };
    assert!(lab.refusal(&import).contains("2.wav\n"));
    lab.write("groups.csv", "path,group,age\ncry\\1.wav,a,4\n2,b\nNoise/,a,4\n");
    let found: Vec<_> = run(&import).0.clips.iter().map(|clip| format!("{}{}", clip.group, clip.age)).collect();
    assert_eq!(found, ["a4", "b", "a4"]);
}

#[test]
fn names_that_differ_only_in_their_spaces_are_one_child() {
    let lab = children(6);
    let names = ["child 1", "Child\u{a0} 1", "child1", "child\u{200b} 1", "child 2", "child 3"];
    let rows: String =
        names.iter().zip(0..).map(|(name, n)| format!("cry/c{n},{name}\nspeech/c{n},{name}\n")).collect();
    let groups = Some(lab.write("groups.csv", format!("path,group\n{rows}")));
    for seed in 0..8 {
        let output = lab.0.path().join(seed.to_string());
        let clips = run(&Import { groups: groups.clone(), seed, output, ..lab.splitting() }).0.clips;
        let own: Vec<Split> = clips.iter().filter(|clip| clip.group == "child 1").map(|clip| clip.split).collect();
        assert_eq!(own, [own[0]; 8]);
    }
}

fn children(count: usize) -> Lab {
    let names: Vec<String> =
        (0..count).flat_map(|n| [format!("cry/c{n}/1.wav"), format!("speech/c{n}/1.wav")]).collect();
    Lab::with(0.2, &names.iter().map(String::as_str).collect::<Vec<_>>())
}

#[test]
fn splits_have_their_shares_and_follow_the_seed() {
    let lab = children(20);
    let splits = |name: &str, seed| {
        let import = Import {
            output: lab.0.path().join(name),
            seed,
            pinned: vec![("C3".into(), Split::Test)],
            ..lab.splitting()
        };
        run(&import).0.clips.into_iter().map(|clip| (clip.group, clip.split)).collect::<Vec<_>>()
    };
    let first = splits("a", 1);
    assert_eq!(split::SPLITS.map(|split| first.iter().filter(|clip| clip.1 == split).count()), [28, 6, 6]);
    assert!(first.contains(&("c3".into(), Split::Test)));
    assert_eq!(first, splits("b", 1));
    assert_ne!(first, splits("c", 2));
}

#[test]
fn scarce_protest_goes_to_train_and_dev_first() {
    let lab = children(1);
    (0..9).for_each(|n| lab.record(&format!("speech/{n}.wav"), 0.2));
    assert!(lab.refusal(&lab.splitting()).contains("groups with protest: 1 of 10"));
    lab.record("cry/long.wav", 3.0);
    let (corpus, summary) = run(&lab.splitting());
    assert!(
        corpus.split(Split::Train).is_ok()
            && corpus.split(Split::Dev).is_ok()
            && summary.contains("test cannot be used")
    );
    assert!(corpus.clips.iter().any(|clip| (&*clip.group, clip.split) == ("long", Split::Train)));
}

#[test]
fn corpus_that_is_taken_in_keeps_its_splits_and_rooms() {
    let (old, new) = (children(4), Lab::with(0.3, &["scream/c0/2.wav", "scream/c1/2.wav", "scream/c2/2.wav"]));
    let (first, _) = run(&old.splitting());
    write_wav(&first.folder.join("rooms/train/hall.wav"), &[0.5, 0.25]);
    let import = Import { with: vec![first.folder.clone()], ..new.splitting() };
    let elsewhere = split::SPLITS.into_iter().find(|split| *split != first.clips[0].split).unwrap();
    assert!(new.refusal(&Import { pinned: vec![("c0".into(), elsewhere)], ..import.clone() }).contains("is in both"));
    let (joined, _) = run(&import);
    assert_eq!(listing(&joined)[3..], listing(&first));
    assert!(joined.clips[3..].iter().zip(&first.clips).all(|(copy, clip)| copy.split == clip.split));
    assert_eq!(joined.rooms(Split::Train).unwrap(), [[0.5, 0.25]]);
}

#[test]
fn nothing_that_exists_is_replaced() {
    let lab = children(1);
    let file = lab.write("notes.doc", "mine");
    for output in [file.clone(), lab.path("cry"), lab.path("")] {
        assert!(lab.refusal(&Import { output, ..lab.import() }).contains("exists; name a new folder"));
    }
    assert_eq!(fs::read_to_string(file).unwrap(), "mine");
    fs::create_dir(lab.import().output).unwrap();
    assert_eq!(run(&lab.import()).0.clips.len(), 2);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, ..seeded_cases() })]

    #[test]
    fn damaged_sources_never_panic_and_give_a_whole_corpus_or_none(
        (name, bytes) in prop_oneof![
            damaged(SEGMENTS).prop_map(|bytes| ("eval_segments.csv", bytes)),
            damaged(RECANVO).prop_map(|bytes| ("dataset_file_directory.csv", bytes)),
            damaged("0\t0.2\tcry\n0.1\t0.3\tspeech\n").prop_map(|bytes| ("1.txt", bytes)),
        ],
    ) {
        let lab = Lab::with(0.3, &["1.wav", "2.wav", "--a_aaaaaaa.wav"]);
        lab.write(name, bytes);
        let import = lab.import();
        match import.run(&()) {
            Ok(_) => prop_assert!(!listing(&Corpus::open(&import.output).unwrap()).is_empty()),
            Err(_) => prop_assert_eq!(fs::read_dir(&lab.0).unwrap().count(), 1),
        }
    }
}
