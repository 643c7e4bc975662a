//! The options that `listen` and `check` share: where the sound comes from.

use std::io::{self, IsTerminal};
use std::num::NonZeroU16;

use anyhow::{Result, ensure};
use heedful::ring::Format;
use heedful::session::Source;

#[derive(clap::Args)]
pub struct Input {
    /// The microphone: an id from `heedful devices`, or part of a name [default: the system's]
    #[arg(long, conflicts_with = "stdin")]
    pub device: Option<String>,
    /// Read mono 16-bit little-endian PCM, or a WAV stream, from standard input
    #[arg(long, requires = "rate")]
    pub stdin: bool,
    /// The sample rate of standard input, from 8000 to 192000. A WAV header overrides it
    #[arg(long, value_name = "HZ", requires = "stdin")]
    pub rate: Option<u32>,
    /// Take only this channel, counted from 1 [default: all together]
    #[arg(long, value_name = "N")]
    pub channel: Option<NonZeroU16>,
}

impl Input {
    pub fn source(&self) -> Result<Source> {
        let Some(rate) = self.rate else { return Ok(Source::Microphone) };
        ensure!(!io::stdin().is_terminal(), "--stdin reads audio from a pipe or a file, not from the keyboard");
        Format::mono(rate).validate()?;
        Ok(Source::Pipe)
    }
}
