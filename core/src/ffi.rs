//! What the derived Kotlin and Swift types need.
//!
//! A type derives its form under `cfg(ffi)`, or under the feature `uniffi` if the listener has it too. Its doc comments
//! become theirs. Functions and objects can be exported only by `heedful-ffi`, since their symbols hold the crate's name.

/// UniFFI asks `module_path!` which component a type belongs to, and would make each crate a Kotlin package and a Swift
/// module of its own. This one hides the standard macro, so that all types join the bindings' component.
macro_rules! module_path {
    () => {
        "heedful_ffi"
    };
}

/// UniFFI's derives look for this at the root of the crate.
pub struct UniFfiTag;

/// The forms of the fields that UniFFI does not know.
#[cfg(ffi)]
mod fields {
    use std::collections::{BTreeMap, HashMap};
    use std::time::SystemTime;

    use jiff::civil::Time;

    use crate::Uid;
    use crate::alerts::{QuietHours, Stage};
    use crate::precursor::{Ambient, Sounds};

    uniffi::custom_type!(Uid, String);

    type PointInTime = jiff::Timestamp;
    uniffi::custom_type!(PointInTime, SystemTime, {
        remote,
        // Every system that Heedful runs on holds all of jiff's range.
        lower: |time| time.try_into().unwrap_or(SystemTime::UNIX_EPOCH),
        try_lift: |time| Ok(time.try_into()?),
    });

    type IsoDate = jiff::civil::Date;
    uniffi::custom_type!(IsoDate, String, {
        remote,
        lower: |date| date.to_string(),
        try_lift: |text| Ok(text.parse()?),
    });

    // A failure here would reach the app as an error that it cannot name, so the settings' own check refuses the minute.
    type MinuteOfDay = Time;
    uniffi::custom_type!(MinuteOfDay, i32, {
        remote,
        lower: |time| match time {
            QuietHours::NO_TIME => -1,
            time => i32::from(time.hour()) * 60 + i32::from(time.minute()),
        },
        try_lift: |minute| Ok(match minute {
            0..1440 => Time::new((minute / 60) as i8, (minute % 60) as i8, 0, 0)?,
            _ => QuietHours::NO_TIME,
        }),
    });

    type StageTexts = BTreeMap<Stage, String>;
    uniffi::custom_type!(StageTexts, HashMap<Stage, String>, {
        remote,
        lower: |texts| texts.into_iter().collect(),
        try_lift: |texts| Ok(texts.into_iter().collect()),
    });

    type AmbientSounds = Sounds;
    uniffi::custom_type!(AmbientSounds, Vec<Ambient>, {
        lower: |sounds| sounds.iter().collect(),
        try_lift: |sounds| Ok(sounds.into_iter().collect()),
    });
}
