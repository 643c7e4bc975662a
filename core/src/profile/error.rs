//! Why a profile could not be opened, taught or changed.

use std::io;
use std::path::PathBuf;

use super::FORMAT_VERSION;

/// Why a call on a [`Profile`](super::Profile) failed. The call changed nothing.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ProfileError {
    /// The path holds something else.
    #[error("{0} is not a Heedful profile; it was left untouched")]
    NotAProfile(PathBuf),
    /// A later release wrote the profile.
    #[error(
        "{path} is from a newer Heedful (profile version {found}; this release reads up to {FORMAT_VERSION}); \
         update Heedful, or reset the profile"
    )]
    Newer {
        /// The profile's file.
        path: PathBuf,
        /// Its format version.
        found: u64,
    },
    /// The file is a profile, but has been cut short or changed.
    #[error("the profile {path} is damaged ({cause}); reset it and teach it again")]
    Damaged {
        /// The profile's file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// The file or its folder cannot be reached.
    #[error("cannot use the profile {path}: {cause}")]
    File {
        /// The profile's file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// The profile was opened for one model, and the sound or the detector belongs to another.
    #[error("the profile was opened for another model")]
    OtherModel,
    /// The model lacks the samples of its training sound against which lessons are held.
    #[error("this model cannot learn, because it carries too few anchors; train it for longer")]
    CannotLearn,
    /// The sound was too short, or the microphone was muted.
    #[error("{}", crate::text::say!("lesson-nothing-heard"))]
    NothingHeard,
    /// The sound was taught as protest, but no moment of it comes near that.
    #[error("{}", crate::text::say!("lesson-no-protest"))]
    NoProtest,
    /// There is nothing to undo.
    #[error("the profile has no lessons")]
    Empty,
    /// No lesson has this id.
    #[error("the profile has no lesson {0}")]
    NoSuchLesson(crate::Uid),
}
