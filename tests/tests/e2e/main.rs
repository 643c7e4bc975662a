//! End-to-end tests across crates.

mod archive;
mod corpus;
mod crash;
mod detect;
mod explain;
mod formats;
mod incidents;
mod journal;
mod listen;
mod model;
mod monitor;
mod notify;
mod profile;
mod provenance;
mod session;
mod train;
mod voice;
