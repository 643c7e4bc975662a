//! A program whose output is read, and which is given up on once it has been silent for too long.

use std::io::{self, Cursor, Read};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError};

const VARIABLE: &str = "HEEDFUL_FFMPEG_TIMEOUT";
const DEFAULT_SECONDS: u64 = 60;
const PIECE_BYTES: usize = 1 << 16;

/// Time is counted in short waits, so that a computer that slept does not wake up out of patience.
pub(super) struct Watched {
    child: Child,
    pieces: Receiver<io::Result<Vec<u8>>>,
    piece: Cursor<Vec<u8>>,
    patience_seconds: u64,
}

/// How long a program that reads a file may be silent.
pub(super) fn patience_seconds() -> io::Result<u64> {
    let Ok(text) = std::env::var(VARIABLE) else { return Ok(DEFAULT_SECONDS) };
    let seconds = text.parse().ok().filter(|seconds| *seconds > 0);
    seconds.ok_or_else(|| io::Error::other(format!("{VARIABLE} must be a number of seconds, not {text:?}")))
}

impl Watched {
    pub fn spawn(command: &mut Command, patience_seconds: u64) -> io::Result<Self> {
        let mut child = command.stdout(Stdio::piped()).spawn()?;
        let (mut output, (sender, pieces)) =
            (child.stdout.take().expect("it was piped"), crossbeam_channel::bounded(1));
        std::thread::spawn(move || {
            let mut piece = vec![0; PIECE_BYTES];
            loop {
                let sent = match output.read(&mut piece) {
                    Ok(0) => return,
                    Ok(count) => sender.send(Ok(piece[..count].to_vec())),
                    Err(error) => sender.send(Err(error)),
                };
                if sent.is_err() {
                    return;
                }
            }
        });
        Ok(Self { child, pieces, piece: Cursor::default(), patience_seconds })
    }

    pub fn wait(&mut self) -> io::Result<ExitStatus> {
        for _ in 0..self.patience_seconds.saturating_mul(1000) {
            match self.child.try_wait()? {
                Some(status) => return Ok(status),
                None => std::thread::sleep(Duration::from_millis(1)),
            }
        }
        Err(self.timed_out())
    }

    fn next_piece(&self) -> io::Result<Vec<u8>> {
        for _ in 0..self.patience_seconds {
            match self.pieces.recv_timeout(Duration::from_secs(1)) {
                Ok(piece) => return piece,
                Err(RecvTimeoutError::Disconnected) => return Ok(Vec::new()),
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
        Err(self.timed_out())
    }

    fn timed_out(&self) -> io::Error {
        let seconds = self.patience_seconds;
        io::Error::new(
            io::ErrorKind::TimedOut,
            format!("FFmpeg gave nothing for {seconds} s; {VARIABLE} sets that limit"),
        )
    }
}

impl Read for Watched {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.piece.position() == self.piece.get_ref().len() as u64 {
            self.piece = Cursor::new(self.next_piece()?);
        }
        self.piece.read(buffer)
    }
}

impl Drop for Watched {
    /// A program that waits for a lost disk may not even end when it is killed.
    fn drop(&mut self) {
        self.patience_seconds = 1;
        let _ = (self.child.kill(), self.wait());
    }
}
