//! Sets `lacks = "…"` for the corpus and for each program that is missing, so that the tests which need it are reported as
//! ignored. In CI nothing may be missing, so there they run, and fail.

use std::env;
use std::path::{Path, PathBuf};

const PROGRAMS: [&str; 3] = ["ffmpeg", "ntfy", "pulseaudio"];

fn main() {
    println!("cargo::rustc-check-cfg=cfg(lacks, values(any()))");
    println!("cargo::rerun-if-env-changed=HEEDFUL_CORPUS");
    let corpus = Path::new("..").join(env::var_os("HEEDFUL_CORPUS").unwrap_or("../shared/corpus".into()));
    look_for("corpus", [corpus.join("manifest.csv")]);
    let path = env::var_os("PATH").unwrap_or_default();
    for program in PROGRAMS {
        look_for(program, env::split_paths(&path).map(|folder| folder.join(program)));
    }
}

fn look_for(name: &str, places: impl IntoIterator<Item = PathBuf>) {
    let found = places.into_iter().find(|file| file.is_file());
    if found.is_none() && env::var_os("CI").is_none() {
        println!("cargo::rustc-cfg=lacks=\"{name}\"");
    }
    // Cargo takes a file that does not exist to have changed, so what is missing is looked for at every build.
    println!("cargo::rerun-if-changed={}", found.unwrap_or(name.into()).display());
}
