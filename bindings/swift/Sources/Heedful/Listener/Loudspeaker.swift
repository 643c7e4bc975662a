import Foundation

/// Plays mono 16-bit PCM at 16 kHz, one sound at a time.
protocol Loudspeaker: Sendable {
    func play(_ pcm: Data, repeating: Bool)
    func stop()
}

/// Mono 16-bit PCM at 16 kHz as a WAV file.
func waveFile(_ pcm: Data) -> Data {
    func numbers(_ values: UInt32...) -> Data { values.map(\.littleEndian).withUnsafeBytes { Data($0) } }
    let size = UInt32(pcm.count)
    // After the size of the format: PCM and one channel; the rate; bytes a second; bytes a frame and bits.
    let format = numbers(16, 0x1_0001, 16_000, 32_000, 0x10_0002)
    let parts = [
        Data("RIFF".utf8), numbers(size + 36), Data("WAVEfmt ".utf8), format, Data("data".utf8), numbers(size),
    ]
    return Data(parts.joined()) + pcm
}
