//! Picks the moments of a stretch of sound that are worth learning: those that are most like protest.
//!
//! In protest these are the cries, not the pauses or the comforting. In other sound they are what could raise an alarm.

use std::collections::HashSet;
use std::time::Duration;

use super::scale::Scale;
use super::{Example, Heard, Sound, Source};
use crate::episode::{Evidence, Rule, STEP};
use crate::sound::SoundClass;

const MOMENT_STEPS: usize = 8;
/// The most moments that a lesson uses, and the most that it sets aside.
const MOST_MOMENTS: usize = 128;
/// Moments this close, 2 s, are taken for the same sound.
const SAME_SOUND_STEPS: usize = 50;
/// A step below this is silence, not a quiet room.
const SILENT_DBFS: f32 = -90.0;
const LEAST_SOUND: Duration = Duration::from_millis(500);
/// Protest is learned from moments within this many units of its best, or of the threshold if that is lower.
const MISSED_RANGE: f32 = 0.5;
/// Sound that is surely of these classes is no scream or cry that the model has taken for something else.
const NO_CRY: [SoundClass; 6] = [
    SoundClass::Speech,
    SoundClass::Appliance,
    SoundClass::Clatter,
    SoundClass::Traffic,
    SoundClass::Quiet,
    SoundClass::Other,
];
const LEAST_VOICE: f32 = 0.3;
const LOUDEST_RANGE_DB: f32 = 8.0;
/// Protest that the network doubts must stand this far above the quietest tenth of its stretch, or it is the room's own tone.
const ABOVE_THE_ROOM_DB: f32 = 3.0;

/// Why a stretch of sound gave no example.
#[derive(Debug, Clone, Copy)]
pub enum NothingToLearn {
    /// It was too short, or silent.
    Silence,
    /// It was taught as protest, but no moment of it comes near that.
    NoProtest,
}

/// The examples that `heard` gives of this kind of sound. The most protest-like come first.
pub fn examples<Id: Copy>(sound: Sound, heard: &[Heard], scale: &Scale) -> Result<Vec<Example<Id>>, NothingToLearn> {
    let sounding = heard.iter().flat_map(Heard::steps).filter(|step| step.evidence.level_dbfs > SILENT_DBFS);
    let values: Vec<Vec<f32>> = heard.iter().map(|heard| window_values(heard, heard.model.parts().rule)).collect();
    // Persistence lingers into the pauses, so moments are ranked without it.
    let alone =
        |heard: &Heard| window_values(heard, Rule { persistence: 0.0, crying: 0.0, ..heard.model.parts().rule });
    let ranks: Vec<Vec<f32>> = heard.iter().map(alone).collect();
    let moments_of = |part: usize| (MOMENT_STEPS - 1..values[part].len()).map(move |step| (part, step));
    let mut moments: Vec<(usize, usize)> = (0..heard.len()).flat_map(moments_of).collect();
    if moments.is_empty() || STEP * (sounding.count() as u32) < LEAST_SOUND {
        return Err(NothingToLearn::Silence);
    }
    let value = |(part, step): (usize, usize)| ranks[part][step];
    moments.sort_by(|a, b| value(*b).total_cmp(&value(*a)));
    let protest = sound == Sound::Protest;
    if protest {
        let level = |moment: &(usize, usize)| mean(heard, *moment, &|step| step.level_dbfs);
        let mut levels: Vec<f32> = moments.iter().map(level).collect();
        let room = *levels.select_nth_unstable_by(moments.len() / 10, f32::total_cmp).1;
        moments.retain(|moment| value(*moment) > 0.0 || level(moment) >= room + ABOVE_THE_ROOM_DB);
    }
    let best = value(*moments.first().ok_or(NothingToLearn::NoProtest)?);
    // Where the model hears little, only the best moments stand for the protest: the rest may be talk.
    let floor = scale.faintest_protest().max(best.min(scale.medium) - MISSED_RANGE * scale.unit);
    if protest && best < floor {
        moments = loudest_voice(heard, moments);
    } else if protest {
        moments.retain(|moment| value(*moment) >= floor);
    }

    let highest = |values: &[f32]| values.iter().copied().fold(f32::MIN, f32::max);
    let peaks: Vec<f32> = values.iter().map(|values| highest(values)).collect();
    let (mut chosen, mut taken, mut counts) = (Vec::new(), HashSet::new(), [0; 2]);
    for (part, step) in moments {
        let around = step.saturating_sub(SAME_SOUND_STEPS)..values[part].len().min(step + SAME_SOUND_STEPS + 1);
        let peak = if protest { peaks[part] } else { highest(&values[part][around]) };
        let count = &mut counts[usize::from(!protest && peak >= scale.sure)];
        if *count < MOST_MOMENTS && !taken.contains(&(part, step)) {
            *count += 1;
            taken.extend([(part, step - 1), (part, step + 1)]);
            chosen.push(example(&heard[part], step, protest, peak));
        }
    }
    if chosen.is_empty() { Err(NothingToLearn::NoProtest) } else { Ok(chosen) }
}

/// Of protest that the model has missed outright: the moments that are about as loud as the loudest that may be a voice.
fn loudest_voice(heard: &[Heard], mut moments: Vec<(usize, usize)>) -> Vec<(usize, usize)> {
    let voice = |step: &Evidence| {
        SoundClass::ALL.iter().filter(|class| !NO_CRY.contains(class)).map(|class| step.classes[*class]).sum()
    };
    moments.retain(|moment| mean(heard, *moment, &voice) >= LEAST_VOICE);
    let level = |moment: &(usize, usize)| mean(heard, *moment, &|step| step.level_dbfs);
    let loudest = moments.iter().map(level).fold(f32::MIN, f32::max);
    moments.retain(|moment| level(moment) >= loudest - LOUDEST_RANGE_DB);
    moments
}

fn mean(heard: &[Heard], (part, step): (usize, usize), of: &dyn Fn(&Evidence) -> f32) -> f32 {
    let window = heard[part].steps.range(step + 1 - MOMENT_STEPS..=step);
    window.map(|step| of(&step.evidence)).sum::<f32>() / MOMENT_STEPS as f32
}

fn window_values(heard: &Heard, rule: Rule) -> Vec<f32> {
    let steps: Vec<Evidence> = heard.steps().map(|step| step.evidence).collect();
    (1..=steps.len()).map(|end| rule.pool(&steps[..end])).collect()
}

fn example<Id: Copy>(heard: &Heard, last: usize, protest: bool, peak: f32) -> Example<Id> {
    let source = heard.origin.map_or(Source::Recording, |(origin, utc_offset_seconds)| Source::Live {
        time: origin.checked_add(heard.steps[last].at).unwrap_or(jiff::Timestamp::MAX),
        utc_offset_seconds,
    });
    Example::new(protest, source, peak, &heard.voice(last + 1))
}
