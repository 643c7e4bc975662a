use std::fmt::Write;

use proptest::prelude::*;
use rand::RngExt;
use rand::seq::SliceRandom;
use rand_distr::StandardNormal;

use super::figures::auc;
use super::folds::{FOLDS, deal};
use super::kernel::{Example, Kernel, Vote, counts};
use super::validation::{Validation, examples, permute};
use super::*;
use crate::seeded;
use crate::sheet::tests::{damaged, seeded_cases, utf16};
use crate::voice::Analysis;

fn read(bytes: impl AsRef<[u8]>) -> Result<Cohort, String> {
    read_with(&Source::default(), bytes)
}

fn read_with(source: &Source, bytes: impl AsRef<[u8]>) -> Result<Cohort, String> {
    let file = TextFile::decode(Path::new("t.csv"), bytes.as_ref()).map_err(|error| error.to_string())?;
    source.parse(file, &()).map_err(|error| error.to_string())
}

/// 43 participants with random labels and 100 noise features, of which `x37` is `effect` higher for the positive ones.
fn noise(seed: u64, rows_each: usize, effect: f64) -> Cohort {
    let mut rng = seeded(seed, "test", 0);
    let mut labels: Vec<bool> = (0..43).map(|index| index < 23).collect();
    labels.shuffle(&mut rng);
    let mut text = (0..100).fold("participant,label".to_owned(), |header, column| format!("{header},x{column}"));
    for (participant, positive) in labels.into_iter().enumerate() {
        let mut own: Vec<f64> = (0..100).map(|_| rng.sample(StandardNormal)).collect();
        own[37] += effect * f64::from(positive);
        for _ in 0..rows_each {
            write!(text, "\np{participant},{}", if positive { "case" } else { "control" }).unwrap();
            own.iter().for_each(|value| write!(text, ",{:.4}", value + 0.01 * rng.random::<f64>()).unwrap());
        }
    }
    read_with(&naming(&["x*"]), text).unwrap()
}

fn naming(features: &[&str]) -> Source {
    Source { feature_columns: features.iter().map(ToString::to_string).collect(), ..Source::default() }
}

fn example<T>(participant: usize, positive: bool, values: Vec<T>) -> Example<T> {
    Example { participant, positive, values }
}

#[test]
fn the_svm_and_the_auc_agree_with_scikit_learn() {
    let reference: serde_json::Value = serde_json::from_str(include_str!("sklearn.json")).unwrap();
    let rows: Vec<Vec<f32>> = serde_json::from_value(reference["rows"].clone()).unwrap();
    let positive: Vec<bool> = serde_json::from_value(reference["positive"].clone()).unwrap();
    let count = reference["train"].as_u64().unwrap() as usize;
    let mut train: Vec<_> = (0..count).map(|row| example(row, positive[row], rows[row].clone())).collect();
    for (fit, first) in reference["fits"].as_array().unwrap().iter().zip([false, true].into_iter().cycle()) {
        // LIBSVM's sign can depend on which label it meets first.
        train.sort_by_key(|example| example.positive != first);
        let kernel = svm::Grid::new(&train).fit(fit["cost"].as_f64().unwrap(), fit["gamma"].as_f64().unwrap() as f32);
        let expected: Vec<f64> = serde_json::from_value(fit["scores"].clone()).unwrap();
        for (row, expected) in rows[count..].iter().zip(&expected) {
            let score = kernel.score(&kernel.distances(row));
            assert!((score - expected).abs() < 0.003 && score.signum() == expected.signum(), "{score}, {expected}");
        }
        assert!((auc(&expected, &positive[count..]) - fit["auc"].as_f64().unwrap()).abs() < 1e-12);
    }
}

#[test]
fn the_pnn_follows_the_papers_formula() {
    // Widths 1 and 2; (0, 0) and (2, 0) are positive, and (1, 4) is not. At (1, 2), apart from their common factor,
    // f(positive) = (exp(-1/2 - 4/8) + exp(-1/2 - 4/8)) / 2 and f(other) = exp(-4/8).
    let rows = vec![vec![0.0, 0.0], vec![2.0, 0.0], vec![1.0, 4.0]];
    let kernel =
        Kernel { weights: vec![0.5, 0.125], rows, vote: Vote::Densities { positive: vec![true, true, false] } };
    let score = |at: [f32; 2]| kernel.score(&kernel.distances(&at));
    assert!((score([1.0, 2.0]) + 0.5).abs() < 1e-6);
    // At (0, 0): (1 + exp(-2)) / 2 = 0.567668 against exp(-1/2 - 2) = 0.082085.
    assert!((score([0.0, 0.0]) - (0.567_668f64 / 0.082_085).ln()).abs() < 1e-5);
    assert!(score([0.0, -500.0]).is_finite() && score([0.0, -500.0]) > 0.0);
}

#[test]
fn the_widths_slopes_agree_with_finite_differences() {
    let mut rng = seeded(1, "test", 0);
    let rows: Vec<_> = (0..14)
        .map(|row| example(row * 2 / 3, row % 2 == 0, (0..3).map(|_| rng.random_range(-1.0..1.0)).collect()))
        .collect();
    let weights = [0.5, 2.0, 1.0];
    for (column, slope) in pnn::LeftOut::new(&rows).loss(&weights).1.into_iter().enumerate() {
        let loss = |by: f32| {
            pnn::LeftOut::new(&rows)
                .loss(&std::array::from_fn::<_, 3, _>(|c| weights[c] + by * f32::from(c == column)))
                .0
        };
        assert!(((loss(0.01) - loss(-0.01)) / 0.02 - slope).abs() < 0.005, "{column}: {slope}");
    }
}

#[test]
fn random_labels_give_chance_even_with_many_rows_for_each_participant() {
    for rows_each in [1, 8] {
        let reports: Vec<Report> =
            (0..20).map(|seed| Study { seed, permutations: 0 }.run(&noise(seed, rows_each, 0.0), &())).collect();
        for index in 0..2 {
            let mean = reports.iter().map(|report| report.results[index].figures.accuracy).sum::<f64>() / 20.0;
            println!("{} with {rows_each} rows each: mean accuracy {mean:.3}", reports[0].results[index].classifier);
            // One accuracy has a standard deviation of about 0.1, so this is three standard errors.
            assert!((mean - 0.5).abs() < 0.07, "{mean}");
        }
    }
}

#[test]
fn a_planted_effect_is_found_and_ranked_first() {
    for seed in 0..3 {
        for outcome in
            (Study { seed, permutations: if seed == 0 { 19 } else { 0 } }).run(&noise(seed, 1, 4.0), &()).results
        {
            println!("{}: {:?}", outcome.classifier, outcome.figures);
            assert_eq!(outcome.importance[0].feature, "x37");
            if outcome.classifier == Classifier::Pnn {
                assert!(
                    outcome.figures.accuracy > 0.85 && outcome.p_value_of_best.is_none_or(|p| p == 0.05),
                    "{outcome:?}"
                );
            }
        }
    }
}

#[test]
fn a_folds_machine_knows_nothing_of_its_test_rows() {
    let cohort = noise(1, 1, 1.0);
    let rows = examples(&cohort, &[0, 1, 37], &cohort.positives());
    for classifier in [Classifier::Pnn, Classifier::Svm] {
        let (before, mut changed) = (Validation::run(classifier, &rows, None, 1), rows.clone());
        changed
            .iter_mut()
            .zip(&before.folds)
            .filter(|(_, fold)| **fold == 3)
            .for_each(|(row, _)| row.values = vec![1e6, f64::NAN, -9.0]);
        let after = Validation::run(classifier, &changed, None, 1);
        assert!((0..FOLDS).all(|fold| (after.machines[fold] == before.machines[fold]) == (fold == 3)));
    }
}

#[test]
fn folds_and_permutations_go_by_participant() {
    // Ten with both labels, twenty others and ten positive ones.
    let rows: Vec<_> = (0..50)
        .map(|row| if row < 20 { example(row / 2, row % 2 == 1, vec![0]) } else { example(row, row >= 40, vec![0]) })
        .collect();
    let (participants, positives): (Vec<_>, Vec<_>) = rows.iter().map(|row| (row.participant, row.positive)).unzip();
    let folds = deal(&rows, FOLDS, &mut seeded(1, "test", 0));
    assert!(folds[..20].chunks(2).all(|pair| pair[0] == pair[1]));
    assert!(
        (0..FOLDS).all(|fold| counts((0..50).filter(|row| folds[*row] == fold).map(|row| positives[row])) == [3, 2])
    );

    let permuted = permute(&participants, &positives, None, &mut seeded(1, "test", 0));
    assert!(permuted[..20].chunks(2).all(|pair| pair[0] != pair[1]) && permuted[..20] != positives[..20]);
    assert!(counts(permuted[20..].iter().copied()) == [20, 10] && permuted[20..] != positives[20..]);
}

#[test]
fn figures_count_ties_as_half_and_keep_an_interval_when_perfect() {
    let figures =
        Figures::of(&[2.0, 1.0, -1.0, 1.0, -1.0, -2.0, -3.0], &[true, true, true, false, false, false, false]);
    assert_eq!(
        [figures.accuracy, figures.sensitivity, figures.specificity, figures.auc],
        [5.0 / 7.0, 2.0 / 3.0, 0.75, 10.0 / 12.0]
    );
    let positives: Vec<bool> = (0..20).map(|row| row < 10).collect();
    let [low, high] =
        Figures::of(&positives.iter().map(|p| f64::from(*p)).collect::<Vec<_>>(), &positives).auc_interval;
    assert!((0.75..0.85).contains(&low) && high == 1.0, "{low}");
}

const CLEAN: &str = "participant,label,f0_mean,f0_sd,h4_mean,energy_sd,site
a,ASD,410.5,31,-3.25,0.5,north\nb,ASD,420,32,,0.25,north\nc,ASD,430,33,1.125,0.5,south\nd,ASD,440,34,2,0.5,north
e,ASD,450,35,3,0.75,south\nf,TD,360,36,4,0.5,north\ng,TD,370,37,5,0.5,south\nh,TD,380,38,6,0.5,north
i,TD,390,39,7,0.5,north\nj,TD,400,40,8,0.5,south\nj,TD,402,42,8,0.5,south\n";

#[test]
fn a_table_gives_one_cohort_however_it_was_saved() {
    let cohort = read(CLEAN).unwrap();
    assert_eq!((&*cohort.groups[1].label, cohort.groups[0].participants, cohort.values[9][0]), ("asd", 5, 401.0));
    assert_eq!(cohort.sets(), [FeatureSet::Fc1, FeatureSet::Fc2]);
    assert_eq!([true, false].map(|level| cohort.columns(FeatureSet::Fc2, level)), [vec![0, 1, 2, 3], vec![0, 1]]);
    let european =
        format!("\u{feff}Study 2\r\n\r\n{}", CLEAN.replace(',', ";").replace('.', ",").replace('\n', "\r\n;;;\r\n"));
    let others = [european, CLEAN.to_uppercase(), CLEAN.replace(",,", ",NA,").replace("j,TD,402", "J, td ,402")];
    for bytes in others.map(String::into_bytes).into_iter().chain([utf16(CLEAN, u16::to_le_bytes)]) {
        let other = read(bytes).unwrap();
        assert_eq!((other.to_csv(), other.notes), (cohort.to_csv(), cohort.notes.clone()));
    }
    let accented = CLEAN.replace("j,TD,400", "é,TD,400").replace("j,TD", "e\u{301},TD");
    assert_eq!(read(accented).unwrap().groups[0].participants, 5);
    for other in ["j1", "j\u{a0} 1", "j\u{200b}1"] {
        let spaced = CLEAN.replace("j,TD,400", "j 1,TD,400").replace("j,TD", &format!("{other},T D"));
        assert_eq!(read(spaced).unwrap().groups[0].participants, 5);
    }
    assert_eq!(read(cohort.to_csv()).unwrap().to_csv(), cohort.to_csv());
}

#[test]
fn a_table_that_cannot_make_a_study_says_why() {
    let cases = [
        (CLEAN.replace("ASD", "TD"), "there is a single class, \"td\""),
        (CLEAN.replace("a,ASD", "b,ASD"), "too few participants: there are 9"),
        (CLEAN.replace("a,ASD", "a,TD"), "too few participants: 4 are labelled \"asd\""),
        (CLEAN.replace("a,ASD", "a,ADS"), "there are 3 labels"),
        (CLEAN.replace("420", "420 Hz"), "line 3: its f0_mean \"420 Hz\" is not a number"),
        ("path,participant,label\ngone.wav,a,b".into(), "line 2: gone.wav: No such file"),
    ];
    for (text, cause) in cases {
        let error = read(text).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn the_positive_label_is_clear_or_asked_for() {
    let positive =
        |a: &str, b: &str| read(CLEAN.replace("ASD", a).replace("TD", b)).map(|cohort| cohort.groups[1].label.clone());
    for (case, other) in
        [("autistic", "non-autistic"), ("asd", "sibling"), ("pain", "no pain"), ("1", "0"), ("adhd", "typical")]
    {
        assert_eq!([positive(case, other), positive(other, case)], [Ok(case.into()), Ok(case.into())]);
    }
    for (a, b) in [("a", "b"), ("1", "2"), ("td", "control"), ("north", "south")] {
        assert!(positive(a, b).unwrap_err().contains("Name it with --positive"), "{a}, {b}");
    }
}

/// 60 participants at three sites, numbered group by group. Cases are older. `pitch` follows age, and `own` the label.
fn with_background(own: f64) -> String {
    let (mut text, mut rng) =
        ("participant,label,subject_id,Kennung,SiteCode,age,sex,pitch,own".to_owned(), seeded(1, "test", 0));
    for number in 0..60 {
        let (case, [a, b, c]) = (f64::from(number < 30), [0; 3].map(|_| rng.sample::<f64, _>(StandardNormal)));
        let (label, age, sex) =
            (["control", "case"][case as usize], 30.0 + 6.0 * case + 3.0 * a, ["F", "m"][number % 2]);
        let (site, pitch, own) = (1 + number % 3, 400.0 - 3.0 * age + 3.0 * b, c + own * case);
        write!(text, "\np{number},{label},{number}.5,{},{site},{age:.4},{sex},{pitch:.4},{own:.4}", 1000 + 7 * number)
            .unwrap();
    }
    text
}

#[test]
fn identifiers_and_background_are_no_features_unless_named() {
    let cohort = read_with(&naming(&["pitch"]), with_background(0.0)).unwrap();
    assert_eq!(cohort.notes[0], "These columns are used as features: pitch, own.");
    assert!(cohort.notes[1].contains("subject_id, kennung, sitecode, age, sex"), "{:?}", cohort.notes);
    let named = naming(&["kennung", "pitch"]);
    assert_eq!(read_with(&named, with_background(0.0)).unwrap().features, ["kennung", "pitch", "own"]);
}

/// 30 participants, of whom the odd ones are cases. `pitch` is noise around 400, and `cell` fills the last column.
fn with_column(pitch: &str, last: &str, cell: impl Fn(usize, f64) -> String) -> String {
    let mut rng = seeded(1, "test", 0);
    let row = |n: usize| {
        let [a, b] = [0; 2].map(|_| rng.sample::<f64, _>(StandardNormal));
        format!("p{n},{},{:.2},{}\n", ["td", "asd"][n % 2], 400.0 + 30.0 * a, cell(n, b))
    };
    format!("participant,label,{pitch},{last}\n{}", (0..30).map(row).collect::<String>())
}

#[test]
fn a_clinical_score_under_any_name_is_no_feature_unless_asked_for() {
    let higher: fn(usize, f64) -> String = |n, noise| format!("{:.2}", 20.0 + 8.0 * (n % 2) as f64 + 2.0 * noise);
    let lower = |n, noise| format!("{:.2}", 90.0 - 30.0 * (n % 2) as f64 + 8.0 * noise);
    let of_cases_only = |n, noise: f64| if n % 2 == 1 { format!("{noise:.2}") } else { String::new() };
    for cell in [higher, lower, of_cases_only] {
        for name in ["CARS_total", "Vineland mean", "A1", "xyz"] {
            let beside_own = with_column("f0_mean", name, cell);
            let cohort = read(&beside_own).unwrap();
            assert!(cohort.features == ["f0_mean"] && cohort.notes[0].contains(&key(name)), "{:?}", cohort.notes);
            assert_eq!(read_with(&naming(&[name]), beside_own).unwrap().features.len(), 2);

            let foreign = with_column("pitch", name, cell);
            let error = read(&foreign).unwrap_err();
            assert!(error.contains(&format!("as a clinical score would: {} (AUC", key(name))), "{error}");
            assert_eq!(read_with(&naming(&[name]), &foreign).unwrap().features.len(), 2);
            let ignoring = Source { ignored_columns: vec![name.into()], ..Source::default() };
            assert_eq!(read_with(&ignoring, foreign).unwrap().features, ["pitch"]);
        }
    }
}

#[test]
fn a_code_for_a_missing_value_is_never_a_number() {
    let table = |name: &str, (mean, sd): (f64, f64), code: &str| {
        let cell = |n, noise| if n == 3 || n == 8 { code.into() } else { format!("{:.2}", mean + sd * noise) };
        with_column("cpp_mean", name, cell)
    };
    let source = |name: &str, missing: &[&str]| Source {
        missing: missing.iter().map(ToString::to_string).collect(),
        ..if name == "age" { Source { covariates: vec![name.into()], ..Source::default() } } else { naming(&[name]) }
    };
    let cases = [
        ("f0_mean", (400.0, 30.0), &["-999", "-999.0", "-1", "0", "999", "9999", "-12345"][..]),
        ("pitch", (900.0, 250.0), &["-99", "-1", "99999"]),
        ("pitch", (400.0, 30.0), &["0"]),
        ("h1h2_mean", (0.0, 3.0), &["-999", "99", "-888"]),
        ("f0_sd", (40.0, 9.0), &["-2"]),
        ("age", (30.0, 4.0), &["99", "-9"]),
    ];
    for (name, spread, codes) in cases {
        let empty = read_with(&source(name, &[]), table(name, spread, "")).unwrap().to_csv();
        for code in codes {
            let read = |missing: &[&str]| read_with(&source(name, missing), table(name, spread, code));
            let error = read(&[]).unwrap_err();
            assert!(error.contains(&format!("line 5: its {name} ")) && error.contains("on line 5, 10)"), "{error}");
            assert_eq!(read(&[code]).unwrap().to_csv(), empty);
            assert_ne!(read(&["none"]).unwrap().to_csv(), empty);
        }
    }
    for (name, spread, value) in
        [("f0_mean", (900.0, 90.0), "999"), ("shr_mean", (0.5, 0.01), "0"), ("x", (0.0, 1.0), "-1")]
    {
        assert!(read_with(&source(name, &[]), table(name, spread, value)).is_ok(), "{name}");
    }
}

#[test]
fn the_voice_adds_only_what_the_covariates_lack() {
    let source = Source { covariates: ["age", "sex", "sitecode"].map(Into::into).into(), ..naming(&["pitch", "own"]) };
    let added = |own| {
        let report = Study { seed: 1, permutations: 0 }.run(&read_with(&source, with_background(own)).unwrap(), &());
        assert!(report.results.iter().all(|it| it.figures.auc > 0.75) && report.to_text().contains("adds to age, sex"));
        report.covariates.unwrap()
    };
    let (nothing, much) = (added(0.0), added(4.0));
    assert!(
        nothing.alone.auc > 0.8 && nothing.with_voice.iter().all(|it| it.auc_gain_interval[0] <= 0.0),
        "{nothing:?}"
    );
    assert!(much.with_voice.iter().all(|it| it.auc_gain_interval[0] > 0.0), "{much:?}");

    let text = with_background(0.0);
    let european =
        format!("\u{feff}{}", text.replace(',', ";").replace('.', ",").replace('\n', "\r\n").replace(";F;", "; f ;"));
    let cohort = read_with(&source, &text).unwrap();
    assert_eq!(read_with(&source, european).unwrap(), cohort);
    assert_eq!(read_with(&source, cohort.to_csv()).unwrap().to_csv(), cohort.to_csv());
}

#[test]
fn each_site_can_be_a_fold() {
    let by = |column: &str| {
        read_with(&Source { folds_by: Some(column.into()), ..naming(&["pitch", "own"]) }, with_background(4.0))
    };
    let cohort = by("SiteCode").unwrap();
    let (sites, positives) = (cohort.sites().unwrap(), cohort.positives());
    assert!(
        cohort.people.iter().zip(sites).all(|(who, site)| who.participant[1..].parse::<usize>().unwrap() % 3 == *site)
    );
    let report = Study { seed: 1, permutations: 2 }.run(&cohort, &());
    assert!(report.to_text().contains("3 folds, one for each sitecode") && report.results[0].figures.auc > 0.9);
    let permuted = permute(&cohort.participants(), &positives, Some(sites), &mut seeded(1, "test", 0));
    assert!(
        permuted != positives
            && (0..3).all(|site| (0..60).filter(|row| sites[*row] == site && permuted[*row]).count() == 10)
    );
    assert!(by("label").unwrap_err().contains("without the label \"case\", 0 are labelled \"case\""));
}

#[test]
fn labels_stay_text_in_the_page_and_the_table() {
    let cohort = read(CLEAN.replace("ASD", "=<script>")).unwrap();
    let page = Study { seed: 1, permutations: 2 }.run(&cohort, &()).to_html();
    assert!(page.contains("=&lt;script&gt;") && !page.contains("<script") && page.contains(NOTICE));
    assert!(String::from_utf8(cohort.to_csv()).unwrap().contains("a,'=<script>,"));
}

fn saved() -> String {
    let cohort = read(CLEAN).unwrap();
    let saved = Saved::fit(
        &Study { permutations: 0, ..Study::default() }.run(&cohort, &()),
        &cohort,
        &Analysis::default(),
        (Classifier::Svm, FeatureSet::Fc3),
        false,
    );
    serde_json::to_string(&saved).unwrap()
}

fn open(text: impl AsRef<[u8]>) -> Result<Saved, String> {
    TextFile::decode(Path::new("c"), text.as_ref()).and_then(|file| Saved::parse(&file)).map_err(|error| error.cause)
}

#[test]
fn a_saved_classifier_is_refused_if_it_is_newer_damaged_or_foreign() {
    assert_eq!(open(saved()).unwrap().place(&Default::default()), None);
    let mut first_release: serde_json::Value = serde_json::from_str(&saved()).unwrap();
    first_release.as_object_mut().unwrap().remove("provenance").unwrap();
    assert_eq!(open(first_release.to_string()).unwrap().labels, ["td", "asd"]);
    assert!(open(saved().replace("\"version\":1", "\"version\":2")).unwrap_err().contains("needs a newer Heedful"));
    assert!(open(saved().replace("\"weights\":[", "\"weights\":[1,")).unwrap_err().contains("damaged"));
    assert!(open(saved().replace("f0_sd", "mfcc_1")).unwrap_err().contains("needs \"mfcc_1\""));
}

const MANIFEST: &str = "path,participant,label,annotations\nCargo.toml,a,x,child-only\nsrc/lib.rs,b,y,Cargo.toml\n";

proptest! {
    #![proptest_config(seeded_cases())]

    #[test]
    fn damaged_studies_never_panic(bytes in prop_oneof![damaged(CLEAN), damaged(MANIFEST)]) {
        if let Ok(cohort) = read(bytes) {
            let outcome = Study::default().outcome(&cohort, Classifier::Pnn, FeatureSet::All, true).unwrap();
            prop_assert!((0.0..=1.0).contains(&outcome.figures.auc) && outcome.importance.iter().all(|i| i.score_drop.is_finite()));
        }
    }

    #[test]
    fn damaged_classifiers_never_panic(bytes in damaged(saved().leak())) {
        prop_assert!(open(bytes).map_or(true, |saved| saved.place(&Default::default()).is_none()));
    }
}
