import Foundation
import XCTest

@testable import Heedful

#if canImport(FoundationNetworking)
import FoundationNetworking
#endif

private func environment(_ name: String) -> String {
    guard let value = ProcessInfo.processInfo.environment[name] else { fatalError("run this through make test-swift") }
    return value
}

/// Real audio from the corpus, and what Rust makes of it. `make mobile-reference` writes them.
enum Reference {
    static let folder = environment("HEEDFUL_REFERENCE")
    static let audio = file("16000.pcm")
    static let format = PcmFormat(sampleRate: 16_000, encoding: .i16Le)
    /// Start and end in milliseconds.
    static let episodes = String(decoding: file("episodes.txt"), as: UTF8.self).split(separator: "\n")
        .map { $0.split(separator: " ").compactMap { Int($0) } }
    /// The audio's last seconds, which are a quiet room.
    static let quiet = audio.suffix(64_000)

    static func file(_ name: String) -> Data {
        guard let data = FileManager.default.contents(atPath: "\(folder)/\(name)") else { fatalError("no \(name)") }
        return data
    }
}

let ntfyServer = environment("HEEDFUL_NTFY_SERVER")

/// What a second phone would have been sent.
func messages(at topic: String) async throws -> String {
    let url = try XCTUnwrap(URL(string: "\(topic)/json?poll=1"))
    return String(decoding: try await URLSession(configuration: .ephemeral).data(from: url).0, as: UTF8.self)
}

/// A room's sound, which is never the same twice.
func hiss(samples: Int) -> Data { (0..<samples).map { _ in Int16.random(in: -50...50) }.withUnsafeBytes { Data($0) } }

func scratchFolder() -> URL { FileManager.default.temporaryDirectory.appendingPathComponent("heedful-\(UUID())") }

struct GaveUp: Error { let waitingFor: String }

/// Waits until there is a value. The deadline is for a heavily loaded machine.
@discardableResult
func eventually<Value: Sendable>(
    _ what: String, isolation: isolated (any Actor)? = #isolation, _ value: () async throws -> Value?
) async throws -> Value {
    let deadline = ContinuousClock.now + .seconds(120)
    while .now < deadline {
        if let value = try await value() { return value }
        try await Task.sleep(for: .milliseconds(20))
    }
    throw GaveUp(waitingFor: what)
}

func until(
    _ what: String, isolation: isolated (any Actor)? = #isolation, _ holds: () async throws -> Bool
) async throws {
    try await eventually(what) { try await holds() ? true : nil }
}

/// A microphone that the test feeds and breaks.
final class FakeMicrophone: Microphone {
    let isRealTime = true
    let failure = Locked<SessionError?>(nil)
    let sink = Locked<AudioSink?>(nil)
    let counts = Locked((opened: 0, open: 0, released: 0))

    func open(_ sink: AudioSink) throws -> () -> Void {
        if let failure = failure.value { throw failure }
        self.sink.value = sink
        counts.update { ($0.opened, $0.open) = ($0.opened + 1, $0.open + 1) }
        return { self.counts.update { $0.open -= 1 } }
    }

    func release() { counts.update { $0.released += 1 } }

    /// The ring holds 32 s, so a call may bring up to the end of the first cry and lose nothing.
    func feed(_ audio: Data) { sink.value?.write(audio, format: Reference.format) }

    func cry() { feed(Reference.audio.prefix((Reference.episodes[0][1] + 3000) * 32)) }

    func signal(_ signal: AudioSink.Signal) { sink.value?.signal(signal) }
}

final class FakePlatform: Platform {
    let input = FakeMicrophone()
    let notices = Locked([NoticeTopic: Notice]())
    let facts = Locked((microphoneAllowed: true, canNotify: true, batteryPercent: Int32?.none, allowingSounds: true))
    let inForeground = Locked(true)
    let awake = Locked(0)
    let muted = Locked(false)

    var isInForeground: Bool { inForeground.value }
    var canNotify: Bool { facts.value.canNotify }
    var isMuted: Bool { muted.value }
    var batteryPercent: Int32? { facts.value.batteryPercent }

    func askForMicrophone() async -> Bool { facts.value.microphoneAllowed }
    func askToNotify() async {}
    func play(_ pcm: Data) { input.feed(pcm + hiss(samples: 64_000)) }
    func allowSounds(_ allowed: Bool) { facts.update { $0.allowingSounds = allowed } }
    func show(_ notice: Notice) { notices.update { $0[notice.topic] = notice } }
    func withdraw(_ topic: NoticeTopic) { notices.update { $0[topic] = nil } }

    func keepingAwake(_ work: @Sendable () async -> Void) async {
        awake.update { $0 += 1 }
        await work()
        awake.update { $0 -= 1 }
    }

    func microphone(allowingSounds: Bool) -> any Microphone {
        facts.update { $0.allowingSounds = allowingSounds }
        return input
    }

    @discardableResult
    func notice(_ topic: NoticeTopic) async throws -> Notice {
        try await eventually("a notification about \(topic)") { notices.value[topic] }
    }
}
