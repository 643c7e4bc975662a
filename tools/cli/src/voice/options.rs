//! How recordings are analysed, for `voice`, `features`, `study` and `classify`.

use heedful::voice::{Settings, Voice};
use heedful_lab::voice::{Analysis, Selection};

use crate::options::{Channel, one_of};

#[derive(clap::Args)]
pub struct AnalysisOptions {
    /// Whose voice it is, which sets where formants are looked for
    #[arg(long, default_value = "toddler", value_parser = one_of::<Voice>(&["toddler", "child", "adult"]))]
    voice: Voice,
    /// The energy threshold, such as -45 [default: it follows the noise floor]
    #[arg(long, value_name = "DBFS", allow_negative_numbers = true)]
    threshold: Option<f32>,
    /// Do not subtract the noise spectrum
    #[arg(long)]
    no_noise_subtraction: bool,
    #[command(flatten)]
    voices: Voices,
    /// Keep only these types of vocalization, such as babble,speech
    #[arg(long = "type", value_name = "TYPE", value_delimiter = ',', help_heading = "Annotations")]
    types: Vec<String>,
    #[command(flatten)]
    channel: Channel,
    #[command(flatten)]
    tiers: TierOptions,
}

#[derive(clap::Args)]
pub struct Voices {
    /// Measure all sound in recordings without annotations, and not only what sounds like a child
    #[arg(long, visible_alias = "child-only")]
    pub all_voices: bool,
}

#[derive(clap::Args)]
pub struct TierOptions {
    /// The child's tier [default: the only one, or one named like child or CHI]
    #[arg(long, value_name = "NAME", help_heading = "Annotations")]
    tier: Option<String>,
    /// Another speaker's tier, beside those named like mother or FAN; may be repeated
    #[arg(long, value_name = "NAME", help_heading = "Annotations")]
    adult_tier: Vec<String>,
    /// The remaining tiers or columns hold no other speaker
    #[arg(long, help_heading = "Annotations")]
    ignore_other_tiers: bool,
}

impl AnalysisOptions {
    pub fn analysis(self) -> anyhow::Result<Analysis> {
        let settings =
            Settings { voice: self.voice, subtract_noise: !self.no_noise_subtraction, threshold_dbfs: self.threshold };
        settings.validate()?;
        let selection = Selection { types: self.types, ..self.tiers.selection() };
        Ok(Analysis { settings, selection, all_voices: self.voices.all_voices, channel: self.channel.channel })
    }
}

impl TierOptions {
    pub fn selection(self) -> Selection {
        let Self { tier, adult_tier: adult_tiers, ignore_other_tiers } = self;
        Selection { tier, adult_tiers, ignore_other_tiers, types: Vec::new() }
    }
}
