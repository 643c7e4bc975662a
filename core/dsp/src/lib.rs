//! The inner loops of Heedful, which the `heedful` crate exports.
//!
//! They are a crate of their own so that they can be compiled for speed, and all the rest for size. That is also why
//! some are never inlined: a loop takes on the optimization of its caller.

pub mod features;
pub mod product;
pub mod resample;
pub mod slices;
pub mod voice;
