//! Every other container and codec, through the `ffmpeg` program. Times are those that a player shows.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Command, Stdio};

use serde::Deserialize;
use tempfile::NamedTempFile;

use super::watched::{Watched, patience_seconds};
use super::{Cause, Reading};

/// Containers that hold their own sound. Playlists are left out, since they make FFmpeg open other files.
const CONTAINERS: &str = "aac,ac3,aiff,amr,amrnb,amrwb,ape,asf,au,avi,caf,dss,dts,dv,eac3,flac,flv,gsm,loas,matroska,mov,\
                          mp3,mpc,mpeg,mpegts,mxf,nistsphere,ogg,rm,truehd,tta,voc,w64,wav,wv";
/// Fills gaps in the timestamps with silence, and logs the time of the first sample. `first_pts` would put in the
/// silence before that sample again whenever the channels or the rate change, so we put it in ourselves.
const FILTERS: &str = "asplit[all][first];[first]atrim=end_sample=1,ashowinfo,anullsink;[all]aresample=async=1";
const FRAMES_AT_ONCE: usize = 4096;

/// Some of what `ffprobe` says of a file. It gives its numbers as text.
#[derive(Default, Deserialize)]
struct Probe {
    #[serde(default)]
    streams: Vec<Entry>,
    #[serde(default)]
    format: Entry,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    index: usize,
    codec_type: String,
    format_name: String,
    start_time: String,
    duration: String,
    disposition: Disposition,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Disposition {
    default: u8,
    attached_pic: u8,
}

/// The track that a player would play.
#[derive(Default)]
struct Track {
    /// Absent for a pipe, which cannot be probed, so that FFmpeg chooses.
    index: Option<usize>,
    container: String,
    start_seconds: f64,
    end_seconds: Option<f64>,
}

pub(super) struct Ffmpeg {
    child: Watched,
    log: NamedTempFile,
    track: Track,
}

fn program(name: &str) -> Command {
    let mut command = Command::new(name);
    command.args(["-hide_banner", "-protocol_whitelist", "file,pipe", "-format_whitelist", CONTAINERS]);
    command.env("AV_LOG_FORCE_NOCOLOR", "1").env_remove("FFREPORT").stdin(Stdio::null());
    command
}

fn not_started(error: io::Error) -> Cause {
    if error.kind() == io::ErrorKind::NotFound { Cause::NoFfmpeg } else { error.into() }
}

/// Without the scheme, a name with a colon would be taken for an address.
fn address(path: &Path) -> OsString {
    ["file:".as_ref(), path.as_os_str()].into_iter().collect()
}

impl Track {
    fn of(path: &Path) -> Result<Self, Cause> {
        let entries =
            "stream=index,codec_type,start_time,duration:stream_disposition:format=format_name,start_time,duration";
        let mut command = program("ffprobe");
        command.args(["-v", "warning", "-of", "json", "-show_entries", entries]).arg(address(path));
        let (log, mut json) = (NamedTempFile::new()?, Vec::new());
        let mut probe = Watched::spawn(command.stderr(log.reopen()?), patience_seconds()?).map_err(not_started)?;
        probe.read_to_end(&mut json)?;
        let (status, log) = (probe.wait()?, std::fs::read(log.path())?);
        let log = String::from_utf8_lossy(&log);
        match status.code() {
            Some(0) => {}
            None => return Err(Cause::Interrupted),
            _ if log.contains("moov atom not found") => return Err(Cause::Unfinished),
            _ if log.contains("not on whitelist") => return Err(Cause::NotAudio("its format holds no sound".into())),
            _ => return Err(Cause::NotAudio(log.trim_end().rsplit(": ").next().unwrap_or_default().to_lowercase())),
        }
        let Probe { streams, format } = serde_json::from_slice(&json).map_err(io::Error::other)?;
        let audio = streams.iter().filter(|stream| stream.codec_type == "audio");
        let stream = audio.min_by_key(|stream| stream.disposition.default == 0).ok_or(Cause::NoAudioTrack)?;
        let seconds = |text: &str| text.parse::<f64>().ok();
        let start = seconds(&stream.start_time).zip(seconds(&format.start_time)).map_or(0.0, |(own, all)| own - all);
        // A track that declares no length is given that of the whole file, which may be the picture's.
        let tracks = streams.iter().filter(|stream| stream.disposition.attached_pic == 0).count();
        let is_guessed =
            log.contains("Estimating duration from bitrate") || tracks > 1 && stream.duration == format.duration;
        let length = seconds(&stream.duration).filter(|_| !is_guessed);
        let end_seconds = length.map(|length| start + length);
        Ok(Self { index: Some(stream.index), container: format.format_name, start_seconds: start, end_seconds })
    }
}

impl Ffmpeg {
    /// With the length that its header declares. `understated` says that it is WAVE with more sound than that.
    pub fn open(path: &Path, file: File, understated: bool) -> Result<(Self, Option<f64>), Cause> {
        let (mut command, log) = (program("ffmpeg"), NamedTempFile::new()?);
        command.args(["-nostdin", "-nostats", "-v", "level+info", "-threads", "1", "-filter_threads", "1"]);
        command.args(if understated { &["-ignore_length", "1"][..] } else { &[] });
        let track = if file.metadata()?.is_file() {
            command.arg("-i").arg(address(path));
            Track::of(path)?
        } else {
            command.args(["-i", "pipe:0"]).stdin(file);
            Track::default()
        };
        command.args(track.index.iter().flat_map(|index| ["-map".into(), format!("0:{index}")]));
        // Sun's format, whose short header gives the rate and the channels.
        command.args([
            "-af",
            FILTERS,
            "-map_metadata",
            "-1",
            "-c:a",
            "pcm_f32be",
            "-f",
            "au",
            "-flush_packets",
            "0",
            "-",
        ]);
        // Whoever writes into a pipe may pause for any time.
        let patience = if track.index.is_some() { patience_seconds()? } else { u64::MAX };
        let child = Watched::spawn(command.stderr(log.reopen()?), patience).map_err(not_started)?;
        let seconds = track.end_seconds.filter(|_| !understated);
        Ok((Self { child, log, track }, seconds))
    }

    pub fn read(&mut self, reading: &mut Reading) -> Result<(), Cause> {
        let mut bytes = Vec::new();
        if self.next(24, &mut bytes)? {
            let [_, length, _, _, rate, channels] =
                [0, 1, 2, 3, 4, 5].map(|at| u32::from_be_bytes(bytes.as_chunks().0[at]));
            self.next((length as usize).saturating_sub(24), &mut bytes)?;
            let (mut planes, mut is_first) = (vec![Vec::new(); channels as usize], true);
            loop {
                let is_full = self.next(4 * FRAMES_AT_ONCE * planes.len(), &mut bytes)?;
                if std::mem::take(&mut is_first) && reading.give_silence(self.start_seconds()?, rate)?.is_break() {
                    return Ok(());
                }
                for (channel, plane) in planes.iter_mut().enumerate() {
                    let frames = bytes.as_chunks().0.chunks_exact(channels as usize);
                    plane.clear();
                    plane.extend(frames.map(|frame| f32::from_be_bytes(frame[channel])));
                }
                if reading.give(&planes, rate)?.is_break() {
                    return Ok(());
                } else if !is_full {
                    break;
                }
            }
        }
        // FFmpeg answers a signal with 255.
        let code = self.child.wait()?.code().filter(|code| *code != 255).ok_or(Cause::Interrupted)?;
        match self.first_error(code != 0)? {
            Some(error) if code != 0 => reading.state.failure = Some(error),
            Some(error) if error.contains("ended prematurely") || error.contains("partial file") => {
                reading.state.failure = Some(error);
            }
            error => reading.state.fault = error,
        }
        Ok(())
    }

    /// Whether there were so many bytes.
    fn next(&mut self, count: usize, bytes: &mut Vec<u8>) -> io::Result<bool> {
        bytes.clear();
        Ok(self.child.by_ref().take(count as u64).read_to_end(bytes)? == count)
    }

    fn log_lines(&self) -> io::Result<impl Iterator<Item = String>> {
        let lines = BufReader::new(self.log.reopen()?).split(b'\n').map_while(Result::ok);
        Ok(lines.map(|line| String::from_utf8_lossy(&line).into_owned()))
    }

    /// `ffprobe` misses a start that lies far into the file, and `ffmpeg` takes a transport stream's for zero.
    fn start_seconds(&self) -> io::Result<f64> {
        let first = self.log_lines()?.find(|line| line.starts_with("[Parsed_ashowinfo")).unwrap_or_default();
        let logged = first.split_once("pts_time:").and_then(|(_, rest)| rest.split(' ').next()?.parse().ok());
        Ok(self.track.start_seconds.max(logged.unwrap_or(0.0)))
    }

    /// Before decoding begins, FFmpeg also complains of the picture, so there only the container's errors count.
    fn first_error(&self, has_failed: bool) -> io::Result<Option<String>> {
        let (container, mut counts) = (format!("[{} @", self.track.container), has_failed);
        Ok(self.log_lines()?.find_map(|line| {
            counts |= line.starts_with("[info] Stream mapping:");
            let (_, error) = line.split_once("[error] ").or_else(|| line.split_once("[fatal] "))?;
            (counts || line.starts_with(&container)).then(|| error.trim().to_owned())
        }))
    }
}
