import Foundation
import XCTest

@testable import Heedful

/// As iOS does, it refuses to start an engine in the background.
private final class FakeAudio: AudioSystem, AudioEngine {
    let facts = Locked((inForeground: true, running: false, starts: 0, taps: 0))
    let observer = Locked<(@Sendable (AudioSink.Signal) -> Void)?>(nil)

    var isInForeground: Bool { facts.value.inForeground }
    var isRunning: Bool { facts.value.running }

    func makeEngine() throws -> any AudioEngine { self }
    func stop() { facts.update { $0.running = false } }
    func deactivate() {}

    func run(into sink: AudioSink) throws {
        try facts.update {
            guard $0.running || $0.inForeground else { throw SessionError.microphoneUnavailable("in the background") }
            ($0.running, $0.starts, $0.taps) = (true, $0.starts + ($0.running ? 0 : 1), $0.taps + 1)
        }
    }

    func observe(_ signal: @escaping @Sendable (AudioSink.Signal) -> Void) -> @Sendable () -> Void {
        observer.value = signal
        return { self.observer.value = nil }
    }
}

final class BackgroundTests: SessionCase {
    func testARunningEngineAndTheObserversAreKeptInTheBackground() async throws {
        let audio = FakeAudio()
        try session.start(EngineMicrophone(system: audio))
        audio.facts.update { $0.inForeground = false }
        audio.observer.value?(.changed)
        try await until("a second opening") { audio.facts.value.taps > 1 }
        XCTAssert(audio.isRunning && audio.facts.value.starts == 1)

        audio.stop()
        audio.observer.value?(.lost)
        try await until("deafness") { session.state.status?.hears == false }
        XCTAssertNotNil(audio.observer.value)
        audio.facts.update { $0.inForeground = true }
        try await until("a new engine") { audio.isRunning }
        session.stop()
        XCTAssert(!audio.isRunning && audio.observer.value == nil)
    }

    func testALockedPhoneThatGoesDeafTellsTheSecondPhoneWhileItIsKeptAwake() async throws {
        let topic = "\(ntfyServer)/\(try randomTopic())"
        try session.configure { ($0.routes, $0.settings.deafAfterSeconds) = ([Route(kind: .ntfy, url: topic)], 600) }
        try await phone.start()
        platform.inForeground.value = false
        microphone.signal(.interrupted)
        try await until("the alert") { try await messages(at: topic).contains("cannot hear") }
        XCTAssertGreaterThan(platform.awake.value, 0)
    }

    func testSoundsComeBackWhenThePhoneNoLongerStaysWithTheChild() async throws {
        let route = Route(kind: .ntfy, url: "\(ntfyServer)/\(try randomTopic())")
        try session.configure { ($0.routes, $0.staysWithChild) = ([route], true) }
        try await phone.start()
        XCTAssertFalse(platform.facts.value.allowingSounds)
        try session.configure { $0.staysWithChild = false }
        XCTAssert(platform.facts.value.allowingSounds)
    }
}
