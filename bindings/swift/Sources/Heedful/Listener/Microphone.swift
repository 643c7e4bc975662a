import Foundation

/// Where a ``Listener`` or a session gets its audio. It is opened again whenever it fails.
public protocol Microphone: Sendable {
    /// False for a recording, whose writes wait for room so that nothing is lost. It is opened only once.
    var isRealTime: Bool { get }

    /// Begins to write into `sink`, from a thread of its own, and returns the call that ends that.
    func open(_ sink: AudioSink) throws -> () -> Void

    /// The run is over, so what was kept between openings can be given up.
    func release()
}

extension Microphone {
    public var isRealTime: Bool { true }
    public func release() {}
}

extension MicrophoneFact {
    /// What the core is told of an opening.
    init(opening: Result<() -> Void, any Error>) {
        switch opening {
        case .success: self = .opened
        case .failure(let error): self = error as? SessionError == .permissionDenied ? .denied : .unavailable
        }
    }
}

extension AudioSink {
    /// What can befall a microphone.
    public enum Signal: Sendable {
        /// A call, Siri or another app has taken it.
        case interrupted
        /// It must be built anew: an interruption has ended, the route has changed, or media services were reset.
        case changed
        /// It has broken.
        case lost
        /// The recording is over, which stops the session.
        case finished
    }

    /// Takes audio, whose format may differ from the last. One that is not supported counts as a lost microphone.
    public func write(_ audio: Data, format: PcmFormat) {
        let isFloat = format.encoding == .f32Le
        writeAs(audio: audio, sampleRate: format.sampleRate, channels: format.channels, isFloat: isFloat)
    }

    /// Tells the session what has happened. It does not wait.
    public func signal(_ signal: Signal) {
        switch signal {
        case .interrupted: report(fact: .silenced)
        case .changed: report(fact: .changed)
        case .lost: report(fact: .lost)
        case .finished: report(fact: .ended)
        }
    }
}

/// Audio from memory, in a microphone's place.
public struct Recording: Microphone {
    public let isRealTime = false
    private let audio: Data
    private let format: PcmFormat
    private let paced: Bool

    /// Unless it is `paced`, it plays as fast as it can be scored.
    public init(_ audio: Data, format: PcmFormat, paced: Bool = false) {
        (self.audio, self.format, self.paced) = (audio, format, paced)
    }

    /// The synthesized scene: a quiet room, speech, and after 8 s a cry. It lasts 19 s.
    public static func demo(paced: Bool = true) throws -> Recording {
        Recording(try demoScene(), format: PcmFormat(sampleRate: 16_000, encoding: .i16Le), paced: paced)
    }

    public func open(_ sink: AudioSink) throws -> () -> Void {
        let tenth = Int(format.sampleRate) / 10 * Int(format.channels) * (format.encoding == .i16Le ? 2 : 4)
        // Here, so that a format that is not supported is an error and not a lost microphone.
        try sink.setFormat(format: format)
        let (closed, player) = (DispatchSemaphore(value: 0), DispatchGroup())
        spawn("heedful-player", in: player) {
            for start in stride(from: audio.startIndex, to: audio.endIndex, by: tenth) {
                if closed.wait(timeout: .now() + (paced ? 0.1 : 0)) == .success { return }
                sink.write(audio[start...].prefix(tenth), format: format)
            }
            sink.signal(.finished)
        }
        return {
            closed.signal()
            player.wait()
        }
    }
}
