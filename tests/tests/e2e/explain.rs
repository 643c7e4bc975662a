//! `heedful explain`, with the default model on the synthesized scene.

use std::fs;

use heedful::synth;
use serde_json::Value;

use crate::corpus::{run, write_wav};

#[test]
fn picture_is_of_the_cry_and_replaces_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, explain) = (folder.path(), "explain scene.wav --seconds 1 --samples 200");
    write_wav(&folder.join("scene.wav"), &synth::demo_scene(), 16_000, 1);
    let explanation: Value = serde_json::from_str(&run(folder, &format!("{explain} --format json")).unwrap()).unwrap();
    let [start, end] = ["start", "end"].map(|edge| explanation["seconds"][edge].as_f64().unwrap());
    assert!(start < synth::DEMO_CRY.end.as_secs_f64() && end > synth::DEMO_CRY.start.as_secs_f64(), "{start} {end}");
    let regions = explanation["regions"].as_array().unwrap();
    assert!(regions.iter().map(|region| region["weight"].as_f64().unwrap()).sum::<f64>() > 0.0);
    assert_eq!((regions.len(), explanation["steps"].as_array().unwrap().len()), (80, 25));
    let picture = fs::read(folder.join("scene-explained.png")).unwrap();
    assert_eq!(png::Decoder::new(std::io::Cursor::new(&picture)).read_info().unwrap().info().width, 1000);

    assert!(run(folder, explain).unwrap_err().contains("scene-explained.png exists"));
    assert!(run(folder, "explain scene.wav -o scene.wav --force").unwrap_err().contains("should end in .png"));
    assert!(run(folder, "explain scene.wav --at 1:00 --force").unwrap_err().contains("the recording lasts 19.0 s"));
    assert_eq!(fs::read(folder.join("scene-explained.png")).unwrap(), picture);
}

#[test]
fn silence_has_no_regions_and_a_click_is_too_short() {
    let folder = tempfile::tempdir().unwrap();
    write_wav(&folder.path().join("silence.wav"), &[0.0; 4_800], 8_000, 2);
    let text = run(folder.path(), "explain silence.wav --samples 200").unwrap();
    assert!(
        text.contains("of 0:00.0 to 0:00.6.") && text.contains("too low") && text.contains("No single region"),
        "{text}"
    );
    write_wav(&folder.path().join("click.wav"), &[0.5; 800], 8_000, 1);
    assert!(run(folder.path(), "explain click.wav").unwrap_err().contains("click.wav: the recording lasts 0.10 s"));
}
