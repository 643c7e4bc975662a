//! Draws pitch and formants on the spectrogram.

use std::num::NonZeroU16;
use std::ops::Range;
use std::path::Path;

use heedful::resample::SAMPLE_RATE;
use heedful::voice::{FRAME_SECONDS, Measure, Vocalization};

use crate::audio::{self, AudioError};
use crate::picture::{Canvas, Colour, FAINT, INK};

/// The longest stretch in one picture.
pub const PICTURE_SECONDS: f64 = 10.0;
const PLOT: Range<i32> = 72..1160;
const SPECTROGRAM: Range<i32> = 64..624;
const TOP_HZ: f32 = SAMPLE_RATE as f32 / 2.0;
const TRACKS: [(Measure, Colour); 5] = [
    (Measure::F0, [0, 114, 178]),
    (Measure::F1, [213, 60, 0]),
    (Measure::F2, [230, 159, 0]),
    (Measure::F3, [0, 158, 115]),
    (Measure::F4, [204, 121, 167]),
];
const VOCALIZATION: Colour = [86, 180, 233];

/// A PNG of a stretch of the recording, with those of `vocalizations` that lie in it.
pub fn picture(
    path: &Path,
    channel: Option<NonZeroU16>,
    seconds: Range<f64>,
    vocalizations: &[Vocalization],
) -> Result<Vec<u8>, AudioError> {
    let sample = |seconds: f64| (seconds * f64::from(SAMPLE_RATE)) as usize;
    let sound = audio::excerpt(path, channel, sample(seconds.start)..sample(seconds.end))?;
    let x_of = |at: f64| PLOT.start + ((at - seconds.start) / (seconds.end - seconds.start) * PLOT.len() as f64) as i32;
    let y_of = |hz: f32| SPECTROGRAM.end - (hz / TOP_HZ * SPECTROGRAM.len() as f32) as i32;

    let mut canvas = Canvas::new(1200, 670);
    canvas.spectrogram(&sound, PLOT, SPECTROGRAM, |y| (SPECTROGRAM.end as f32 - y) / SPECTROGRAM.len() as f32 * TOP_HZ);
    (0..=8).for_each(|khz| canvas.label_left(PLOT.start, y_of(1000.0 * khz as f32), &(1000 * khz).to_string()));
    canvas.text(PLOT.start - 30, SPECTROGRAM.start - 24, "Hz", FAINT);
    canvas.time_axis(PLOT, &[SPECTROGRAM.end], &seconds);

    for vocalization in vocalizations {
        let [start, end] =
            [vocalization.seconds().start, vocalization.seconds().end].map(|at| x_of(at).clamp(PLOT.start, PLOT.end));
        canvas.fill(start..end, SPECTROGRAM.start - 10..SPECTROGRAM.start - 3, VOCALIZATION, 1.0);
        for (frame, index) in vocalization.frames.iter().zip(vocalization.first_frame..) {
            let x = x_of((index as f64 + 0.5) * FRAME_SECONDS);
            for (measure, colour) in TRACKS.into_iter().filter(|_| PLOT.contains(&x)) {
                frame
                    .get(measure)
                    .map(y_of)
                    .into_iter()
                    .for_each(|y| canvas.fill(x - 2..x + 2, y - 2..y + 2, colour, 1.0));
            }
        }
    }
    let mut x = PLOT.start;
    let legend = TRACKS.map(|(measure, colour)| (measure.name().to_uppercase(), colour));
    for (name, colour) in legend.into_iter().chain([("vocalization".into(), VOCALIZATION)]) {
        canvas.fill(x..x + 20, 20..28, colour, 1.0);
        x = canvas.text(x + 28, 24, &name, INK) + 28;
    }
    Ok(canvas.to_png())
}
