//! The inner loops of Heedful, which the `heedful` crate exports.
//!
//! They are a crate of their own so that they can be compiled for speed, and all the rest for size. That is also why
//! some are never inlined: a loop takes on the optimization of its caller.

pub mod features;
pub mod product;
pub mod resample;
pub mod slices;
#[cfg(feature = "voice")]
pub mod voice;

/// Runs `work`, which must be inlined, in the widest vector instructions that the processor has. The bound makes a closure
/// `FnOnce` alone: any other is called through a shim, which is compiled without them.
#[inline(always)]
fn vectorized<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}
