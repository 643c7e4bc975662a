import Foundation

#if canImport(os)
import os
#endif

/// Performs what the core decides, in order and one at a time. Its state belongs to its lock.
final class Effects: @unchecked Sendable {
    /// Nil once the session is closed.
    let listeners = Locked<[UUID: AsyncStream<MonitorEvent>.Continuation]?>([:])

    private let core: SessionCore
    private let device: (any Device)?
    private let http: any HttpClient
    private let lock = NSRecursiveLock()
    private var wanted: (any Microphone)?
    private var opened: (any Microphone)?
    private var stream: Result<() -> Void, any Error>?

    init(core: SessionCore, device: (any Device)?, http: any HttpClient) {
        (self.core, self.device, self.http) = (core, device, http)
    }

    /// Starts a run. A failure to open `source` the first time reaches the caller.
    func start(_ source: any Microphone, model: Model, isDemo: Bool) throws -> Bool {
        try lock.withLock {
            readDevice()
            guard try core.start(model: model, realTime: source.isRealTime, demo: isDemo) else { return false }
            wanted = source
            performAll()
            _ = try stream?.get()
            return true
        }
    }

    func performAll() {
        lock.withLock { while let effect = core.nextEffect() { perform(effect) } }
    }

    func readDevice() {
        try? core.reportDevice(
            canNotify: device?.canNotify ?? true, isMuted: device?.isMuted ?? false,
            batteryPercent: device?.batteryPercent, utcOffsetSeconds: utcOffsetSeconds())
    }

    private func perform(_ effect: SessionEffect) {
        switch effect {
        case .keepPolling: spawn("heedful-session") { while self.core.awaitEffects() { self.performAll() } }
        case .openMicrophone(let sink, _): sink.report(fact: open(sink))
        case .closeMicrophone: close()
        case .releaseMicrophone: opened?.release()
        case .readDevice: readDevice()
        case .show(let notice): device?.show(notice)
        case .withdraw(let topic): device?.withdraw(topic)
        case .showActivity: break
        case .send(let request): http.send(request) { self.core.reportOutcome(ticket: request.ticket, outcome: $0) }
        case .tell(let event): for listener in (listeners.value ?? [:]).values { listener.yield(event) }
        case .log(let warning, let text): log(text, isWarning: warning)
        }
    }

    private func open(_ sink: AudioSink) -> MicrophoneFact {
        opened = wanted
        stream = opened.map { microphone in Result { try microphone.open(sink) } }
        return stream.map(MicrophoneFact.init(opening:)) ?? .opened
    }

    private func close() {
        guard case .success(let closeStream) = stream else { return }
        stream = nil
        closeStream()
    }

    private func log(_ text: String, isWarning: Bool) {
        #if canImport(os)
        Logger(subsystem: "org.heedful", category: "session")
            .log(level: isWarning ? .error : .info, "\(text, privacy: .public)")
        #endif
    }
}
