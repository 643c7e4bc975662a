import Foundation
import XCTest

@testable import Heedful

final class ListenerTests: XCTestCase {
    func testRecordingGivesRustsEpisodes() async throws {
        var found: [[Int]] = []
        for try await case .episodeEnded(let episode) in Listener(Recording(Reference.audio, format: Reference.format))
            .events()
        {
            found.append([episode.start, episode.end].map { Int(($0 * 1000).rounded()) })
        }
        XCTAssertEqual(found, Reference.episodes)
    }

    func testQuickStartTellsOfACryAndOfALostMicrophoneUntilItIsCancelled() async throws {
        let (microphone, told) = (FakeMicrophone(), Locked([String]()))
        let task = Task { try await quickStart(microphone, told) }
        try await until("the microphone") { microphone.counts.value.open == 1 }
        microphone.cry()
        try await until("the cry") { told.value.starts(with: ["Listening", "A child may need you"]) }
        microphone.signal(.lost)
        try await until("another opening") { told.value.last == "Cannot hear" && microphone.counts.value.opened > 1 }
        try await until("that it hears again") {
            microphone.feed(hiss(samples: 320))
            return told.value.last == "Listening"
        }
        task.cancel()
        try await until("the release") { microphone.counts.value.released == 1 }
        XCTAssertEqual(microphone.counts.value.open, 0)
    }

    func testFirstFailureToOpenIsThrown() async {
        let microphone = FakeMicrophone()
        microphone.failure.value = .permissionDenied
        let result = await Task { try await quickStart(microphone, Locked([])) }.result
        XCTAssertThrowsError(try result.get()) { XCTAssertEqual($0 as? SessionError, .permissionDenied) }
    }

    func testDroppingTheStreamReleasesTheMicrophone() async throws {
        let microphone = FakeMicrophone()
        for try await _ in Listener(microphone).events() { break }
        try await until("the release") { microphone.counts.value.released == 1 }
    }
}

private func quickStart(_ microphone: FakeMicrophone, _ told: Locked<[String]>) async throws {
    try await listen(to: microphone) { text in told.update { $0.append(text) } }
}
