import Foundation

/// One `AVAudioEngine`.
protocol AudioEngine: Sendable {
    var isRunning: Bool { get }
    /// Sends its audio to `sink` from now on, and starts it unless it runs.
    func run(into sink: AudioSink) throws
    func stop()
}

/// The system's audio session.
protocol AudioSystem: Sendable {
    var isInForeground: Bool { get }
    /// Activates the session, and gives an engine that does not run yet.
    func makeEngine() throws -> any AudioEngine
    /// Passes on interruptions and changes of route, until the returned call.
    func observe(_ signal: @escaping @Sendable (AudioSink.Signal) -> Void) -> @Sendable () -> Void
    func deactivate()
}

/// iOS lets a recording go on in the background, but not start there. So an engine that still runs is kept from one
/// opening to the next, and so are the observers, since the end of a call may come between two openings.
final class EngineMicrophone: Microphone {
    private let system: any AudioSystem
    private let engine = Locked<(any AudioEngine)?>(nil)
    private let sink = Locked<AudioSink?>(nil)
    private let endObserving = Locked<(@Sendable () -> Void)?>(nil)

    init(system: any AudioSystem) { self.system = system }

    func open(_ next: AudioSink) throws -> () -> Void {
        sink.value = next
        if endObserving.value == nil { endObserving.value = system.observe { [sink] in sink.value?.signal($0) } }
        if engine.value?.isRunning != true || system.isInForeground {
            stopEngine()
            engine.value = try system.makeEngine()
        }
        try engine.value?.run(into: next)
        // The session ignores what is written to a sink that it has closed.
        return {}
    }

    func release() {
        endObserving.value?()
        (endObserving.value, sink.value) = (nil, nil)
        stopEngine()
        system.deactivate()
    }

    private func stopEngine() {
        engine.value?.stop()
        engine.value = nil
    }
}
