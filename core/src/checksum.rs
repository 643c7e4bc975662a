//! Names a file by its content, a piece at a time.

use std::io::{self, BufRead, BufReader, Read};

use sha2::{Digest, Sha256};

/// The SHA-256 of all that `bytes` gives.
pub fn sha256(bytes: impl Read) -> io::Result<[u8; 32]> {
    let (mut bytes, mut hash) = (BufReader::new(bytes), Sha256::new());
    while !bytes.fill_buf()?.is_empty() {
        hash.update(bytes.buffer());
        bytes.consume(bytes.buffer().len());
    }
    Ok(hash.finalize().into())
}
