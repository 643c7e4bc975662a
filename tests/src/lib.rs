//! What the end-to-end tests share: the built command, the corpus of real audio, and a simulated phone.

mod phone;
mod servers;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

pub use phone::Phone;
pub use servers::{Message, Server, Subscriber};

/// The root of the checkout.
pub fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the tests crate lies inside the workspace")
}

/// The `heedful` command, built first if it is out of date.
pub fn heedful() -> Command {
    static BINARY: OnceLock<PathBuf> = OnceLock::new();
    Command::new(BINARY.get_or_init(|| {
        // The same selection of packages as `cargo test --workspace`, so that no dependency is built twice.
        let build = Command::new(env!("CARGO"))
            .args(["build", "--workspace", "--bins", "--tests", "--message-format=json-render-diagnostics"])
            .current_dir(workspace())
            .output()
            .expect("cargo runs");
        assert!(build.status.success(), "{}", String::from_utf8_lossy(&build.stderr));
        serde_json::Deserializer::from_slice(&build.stdout)
            .into_iter::<serde_json::Value>()
            .flatten()
            .filter(|artifact| artifact["target"]["name"] == "heedful" && artifact["profile"]["test"] == false)
            .find_map(|artifact| artifact["executable"].as_str().map(PathBuf::from))
            .expect("cargo built the heedful command")
    }))
}

/// The corpus folder, from `HEEDFUL_CORPUS`. A test that calls this is ignored if the build script finds none.
pub fn corpus() -> PathBuf {
    let folder = workspace().join(std::env::var_os("HEEDFUL_CORPUS").unwrap_or("../shared/corpus".into()));
    assert!(folder.join("manifest.csv").is_file(), "no corpus at {}; set HEEDFUL_CORPUS", folder.display());
    folder
}

/// Writes mono 16-bit PCM.
pub fn write_wav(path: impl AsRef<Path>, audio: &[f32], sample_rate: u32) {
    let spec =
        hound::WavSpec { channels: 1, sample_rate, bits_per_sample: 16, sample_format: hound::SampleFormat::Int };
    let mut file = hound::WavWriter::create(path, spec).expect("the file can be made");
    audio.iter().try_for_each(|sample| file.write_sample((sample * 32_767.0) as i16)).expect("the file can be written");
    file.finalize().expect("the file can be finished");
}

/// 16 kHz audio at a higher rate, by band-limited interpolation that shares nothing with the product's resampler.
pub fn upsample(audio: &[f32], rate: u32) -> Vec<f32> {
    const REACH: isize = 24;
    // 16 kHz and a usual rate meet again within a few hundred samples, so the kernels repeat.
    let period = (1..=rate).find(|n| n * 16_000 % rate == 0).expect("they meet after a second") as usize;
    let position = |n: usize| n as f64 * 16_000.0 / f64::from(rate);
    let tap = |distance: f64| {
        let angle = std::f64::consts::PI * distance + 1e-12;
        (angle.sin() / angle * (0.5 + 0.5 * (angle / (REACH + 1) as f64).cos())) as f32
    };
    let kernel = |n| (-REACH..=REACH).map(|offset| tap(offset as f64 - position(n).fract())).collect::<Vec<f32>>();
    let kernels: Vec<Vec<f32>> = (0..period).map(kernel).collect();
    let padded = [&[0.0; REACH as usize], audio, &[0.0; REACH as usize]].concat();
    let sample =
        |n: usize| heedful::features::dot(&kernels[n % period], &padded[position(n) as usize..][..=2 * REACH as usize]);
    (0..audio.len() * rate as usize / 16_000).map(sample).collect()
}
