//! How a profile learns: which moments of sound become examples, and what the examples add to the decision.
//!
//! `heedful::Profile` keeps the examples in a file, as lessons.

mod choose;
mod example;
mod heard;
mod likeness;
mod scale;
mod shift;

use std::ops::Deref;
use std::sync::Arc;

pub use self::choose::{NothingToLearn, examples};
pub use self::example::{Example, Sound, Source};
pub use self::heard::{Heard, Step};
pub use self::likeness::Likeness;
pub use self::scale::Scale;
pub use self::shift::{MOST_DROP, Shift, lost_per_unit};
use crate::Model;
use crate::episode::Adjustment;

/// What [`Detector::set_profile`](crate::Detector::set_profile) takes. `heedful::Profile` is one.
pub trait Lessons {
    /// Why they do not apply.
    type Error;

    /// What they add to the decision of `model`, if anything.
    fn adjustment_for(&self, model: &Model) -> Result<Option<Arc<dyn Adjustment>>, Self::Error>;
}

impl<Pointer: Deref<Target: Lessons>> Lessons for Pointer {
    type Error = <Pointer::Target as Lessons>::Error;

    fn adjustment_for(&self, model: &Model) -> Result<Option<Arc<dyn Adjustment>>, Self::Error> {
        Pointer::Target::adjustment_for(self, model)
    }
}
