//! Sets `cfg(ffi)` where the whole Kotlin and Swift SDK is built, so that each of its types need not name two features.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(ffi)");
    if cfg!(all(feature = "uniffi", not(feature = "uniffi-listener-only"))) {
        println!("cargo::rustc-cfg=ffi");
    }
}
