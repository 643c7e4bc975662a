use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// The same cases on every run.
pub(crate) fn seeded_cases() -> ProptestConfig {
    ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

/// `sample`, with a few stretches replaced by what matters to a parser, or by any bytes.
pub(crate) fn damaged(sample: &'static str) -> impl Strategy<Value = Vec<u8>> {
    let pieces = vec![
        "", "\"", "\"\"", ",", ";", "\t", "\n", "\r", " ", "#", "!", "[", "]", "<", "=", "\\", "'", "-", ".", "é",
        "\u{feff}", "1e999", "1e18", "-1", "nan", "1,234",
    ];
    let piece = prop_oneof![
        9 => prop::sample::select(pieces).prop_map(|piece| piece.as_bytes().to_vec()),
        1 => prop::collection::vec(any::<u8>(), 0..4),
    ];
    prop::collection::vec((any::<prop::sample::Index>(), 0..6usize, piece), 0..5).prop_map(move |edits| {
        let mut bytes = sample.as_bytes().to_vec();
        for (at, length, piece) in edits {
            let start = at.index(bytes.len() + 1);
            bytes.splice(start..bytes.len().min(start + length), piece);
        }
        bytes
    })
}

pub(crate) fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    std::iter::once(0xfeff).chain(text.encode_utf16()).flat_map(to_bytes).collect()
}

fn read(bytes: impl AsRef<[u8]>) -> Result<Vec<(String, f64)>, String> {
    let read = || -> Result<_, TextError> {
        let file = TextFile::decode(Path::new("t.csv"), bytes.as_ref())?;
        let (sheet, [name, seconds]) = Sheet::parse(file, ["child_name", "seconds"])?;
        sheet.rows().map(|row| row.and_then(|row| Ok((row.text(name)?.into(), row.number(seconds)?)))).collect()
    };
    read().map_err(|error| error.to_string())
}

const CLEAN: &str = "child_name,seconds\n\"Zoë, 4\",1.5\n-b,20\n";

#[test]
fn every_way_of_saving_gives_the_same_rows() {
    let texts = [
        CLEAN,
        "\u{feff}child_name,seconds\r\n\"Zoë, 4\",1.5\r\n-b,20",
        "child_name,seconds\r\"Zoë, 4\",\"1,5\"\r'-b,2e1\r",
        "sep=;\nSeconds;Child Name;\n1,5;Zoë, 4;\n;;\n20;-b;\n",
        "A 5\" title, with commas\n\n\"Exported\tyesterday\nCHILD-NAME\t seconds \tnote\nZoë, 4\t1.5\t\"two\nlines\"\n  \n-b\t20\n",
        "# child_name, seconds\n \"Zoë, 4\", \"1.5\"\n# a comment\nchild_name, seconds\n-b, 20,,\n",
        "child_name|seconds\nZoë, 4|1.5\n-b|20\n",
    ];
    let encoded = [utf16(CLEAN, u16::to_le_bytes), utf16(CLEAN, u16::to_be_bytes)];
    for bytes in texts.map(|text| text.as_bytes().to_vec()).into_iter().chain(encoded) {
        assert_eq!(read(&bytes), Ok(vec![("Zoë, 4".into(), 1.5), ("-b".into(), 20.0)]), "{}", bytes.escape_ascii());
    }
}

#[test]
fn errors_name_the_line_and_the_cause() {
    let cases: [(&[u8], &str); 11] = [
        (b"", "t.csv: the file is empty"),
        (b"a,b\n", "t.csv: no line names the columns child_name, seconds"),
        (b"Title\nchild;seconds\n", "t.csv, line 2: the header lacks child_name; it has child, seconds"),
        (b"child_name,seconds,Seconds\n", "t.csv, line 1: two columns are named \"seconds\""),
        (
            b"Title\r\nchild_name,seconds\r\n\r\n\"a\r\nb\",1\r\n\r\n\r\n,2\r\n",
            "t.csv, line 8: its child_name is empty",
        ),
        (b"child_name,seconds\na,1,5\n", "t.csv, line 2: the row has more cells than the header's 2"),
        (b"child_name,seconds\na,3 s\n", "t.csv, line 2: its seconds \"3 s\" is not a number"),
        (b"child_name,seconds\na,inf\n", "t.csv, line 2: its seconds \"inf\" is not a number"),
        (b"child_name,seconds,note\na,1,\"oops\nb,2,\n", "t.csv, line 2: a quotation mark opens here"),
        (b"child_name,seconds,note\na,1,\"oops\nb,2,\"fine\"\n", "t.csv, line 2: a quotation mark opens here"),
        (b"child_name,seconds\nZo\xeb,1\n", "t.csv, line 2: this is not UTF-8 text"),
    ];
    for (bytes, expected) in cases {
        let error = read(bytes).unwrap_err();
        assert!(error.starts_with(expected), "{error}");
    }
}

#[test]
fn three_decimals_are_read_only_where_the_table_shows_its_decimal_mark() {
    let first = |delimiter: char, cells: [&str; 2]| {
        let text =
            format!("child_name{delimiter}seconds\na{delimiter}\"{}\"\nb{delimiter}\"{}\"\n", cells[0], cells[1]);
        read(text).map(|rows| rows[0].1)
    };
    for (delimiter, cells) in
        [(',', ["1.234", "7"]), (';', ["1,234", "7"]), (';', ["1.234", "0.5"]), ('\t', ["1,234", "0,5"])]
    {
        assert_eq!(first(delimiter, cells), Ok(1.234), "{cells:?}");
    }
    for (delimiter, cells) in
        [(',', ["1,234", "7"]), (';', ["1.234", "7"]), (';', ["1,234", "0.5"]), ('\t', ["1.234", "0,5"])]
    {
        assert!(first(delimiter, cells).unwrap_err().contains("could be a fraction or thousands"), "{cells:?}");
    }
    assert!(first(';', ["1.234,5", "7"]).unwrap_err().contains("thousands separators"));
}

proptest! {
    #![proptest_config(seeded_cases())]

    #[test]
    fn damaged_tables_never_panic(bytes in damaged(CLEAN)) {
        match read(&bytes) {
            Ok(rows) => prop_assert!(rows.iter().all(|(name, seconds)| !name.is_empty() && seconds.is_finite())),
            Err(error) => prop_assert!(error.starts_with("t.csv")),
        }
    }

    #[test]
    fn what_csv_writes_is_read_back(
        names in prop::collection::vec("[aé=\"#][a ,;|\t\n\"#]{0,6}[b\"]", 0..5),
        delimiter in prop::sample::select(DELIMITERS.to_vec()),
    ) {
        let mut writer = csv::WriterBuilder::new().delimiter(delimiter).from_writer(Vec::new());
        writer.write_record(["child_name", "seconds"]).unwrap();
        names.iter().for_each(|name| writer.write_record([&heedful::journal::inert(name.clone()), "2"]).unwrap());
        let expected = names.into_iter().map(|name| (name, 2.0)).collect();
        prop_assert_eq!(read(writer.into_inner().unwrap()), Ok(expected));
    }
}

#[test]
fn a_line_of_too_many_cells_is_refused() {
    let row = |cells: usize| read(format!("child_name,seconds\na,1{}\n", ",".repeat(cells - 2)));
    assert_eq!(row(16_384), Ok(vec![("a".into(), 1.0)]));
    assert_eq!(row(16_385).unwrap_err(), "t.csv, line 2: the line has more than 16384 cells, which is the limit");
}
