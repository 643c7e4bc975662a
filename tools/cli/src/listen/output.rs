//! Standard output and standard error, each behind a thread, so that neither can stall or end the listening.

use std::io::{self, Write};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use crossbeam_channel::Sender;
use indicatif::{ProgressBar, ProgressStyle};
use log::{LevelFilter, Metadata, Record};

/// Weeks of events, in some megabytes. Beyond it lines are dropped.
const MOST_WAITING: usize = 50_000;

/// The live meter, which shows only on a terminal. Lines are printed around it.
pub static METER: LazyLock<ProgressBar> = LazyLock::new(|| {
    ProgressBar::no_length().with_style(ProgressStyle::with_template("{wide_msg}").expect("the template is valid"))
});
pub static STDOUT: LazyLock<Lines> = LazyLock::new(|| Lines::start(print_event));
pub static STDERR: LazyLock<Lines> = LazyLock::new(|| Lines::start(|line| drop(write_line(io::stderr(), line))));
/// A line was lost for another reason than that its reader had gone.
pub static STDOUT_FAILED: AtomicBool = AtomicBool::new(false);

enum Job {
    Line(String),
    Flush(Sender<()>),
}

pub struct Lines(Sender<Job>);

impl Lines {
    fn start(print: fn(&str)) -> Self {
        let (jobs, inbox) = crossbeam_channel::unbounded();
        thread::spawn(move || {
            for job in inbox {
                match job {
                    Job::Line(line) => print(&line),
                    Job::Flush(done) => drop(done),
                }
            }
        });
        Self(jobs)
    }

    /// Returns `false` if too many lines wait, so that this one is dropped.
    pub fn print(&self, line: String) -> bool {
        self.0.len() < MOST_WAITING && self.0.send(Job::Line(line)).is_ok()
    }

    /// Waits until all has been printed, or for `limit`.
    pub fn flush(&self, limit: Duration) {
        let (done, wait) = crossbeam_channel::bounded::<()>(0);
        let _ = self.0.send(Job::Flush(done));
        let _ = wait.recv_timeout(limit);
    }
}

/// Tries every line, since a full disk may have room again.
fn print_event(line: &str) {
    static TOLD: AtomicBool = AtomicBool::new(false);
    let Err(error) = write_line(io::stdout(), line) else { return };
    STDOUT_FAILED.fetch_or(error.kind() != io::ErrorKind::BrokenPipe, Ordering::Relaxed);
    if !TOLD.swap(true, Ordering::Relaxed) {
        STDERR.print(format!("heedful: cannot print events: {error}. Listening, alerts and the journal go on."));
    }
}

fn write_line(mut stream: impl Write, line: &str) -> io::Result<()> {
    let mut write = || stream.write_all(format!("{line}\n").as_bytes());
    // Suspending takes the meter's lock, which a blocked stream must not hold against the other.
    if METER.is_hidden() { write() } else { METER.suspend(write) }
}

/// Prints the library's log.
pub fn be_verbose() {
    struct Verbose;
    impl log::Log for Verbose {
        /// Only Heedful's own lines are known to hold no secret: the HTTP client logs URLs.
        fn enabled(&self, metadata: &Metadata<'_>) -> bool {
            metadata.target().starts_with("heedful")
        }

        fn log(&self, record: &Record<'_>) {
            if self.enabled(record.metadata()) {
                let time = jiff::ZonedDateTime::now().strftime("%H:%M:%S%.3f");
                STDERR.print(format!("{time} {:5} {}", record.level(), record.args()));
            }
        }

        fn flush(&self) {}
    }
    if log::set_logger(&Verbose).is_ok() {
        log::set_max_level(LevelFilter::Debug);
    }
}
