import Foundation
import XCTest

@testable import Heedful

/// Each fact reaches the core, and each effect the platform. What the core makes of them is tested in Rust.
final class EffectsTests: SessionCase {
    func testDeniedPermissionFailsTheStartAndALaterStartWorks() async throws {
        platform.facts.update { $0.microphoneAllowed = false }
        await refuses("permissionDenied", "not allowed") { try await phone.start() }
        microphone.failure.value = .permissionDenied
        await refuses("permissionDenied", "not allowed") { try session.start(microphone) }
        XCTAssert(session.state.status == nil && session.state.warnings.isEmpty)
        platform.facts.update { $0.microphoneAllowed = true }
        microphone.failure.value = nil
        try await hearCrying()
    }

    func testCallRaisesTheDeafnessAlertAndItsEndRebuildsTheEngine() async throws {
        try session.configure { $0.settings.deafAfterSeconds = 1 }
        try await phone.start()
        try await awaitHealth(.listening)
        let during = microphone.sink.value
        microphone.failure.value = .microphoneUnavailable("a call")
        during?.signal(.interrupted)
        try await awaitHealth(.microphoneSilenced)
        try await until("the alert") { platform.notices.value[.hearing]?.text.contains("a call") == true }

        microphone.failure.value = nil
        during?.signal(.changed)
        try await until("a new engine") { microphone.sink.value !== during }
        // The old one has no say any more.
        during?.signal(.interrupted)
        try await awaitHealth(.listening)
        XCTAssertEqual(microphone.counts.value.open, 1)
        XCTAssertEqual(microphone.counts.value.released, 0)
        try await hearCrying()
    }

    func testLostMicrophoneIsTriedUntilItWorksAndARevokedPermissionIsNamed() async throws {
        try await phone.start()
        microphone.failure.value = .permissionDenied
        microphone.signal(.lost)
        try await awaitHealth(.microphoneLost)
        try await until("the warning") { session.state.warnings == [.microphoneDenied] }
        microphone.failure.value = nil
        session.retryMicrophone()
        try await awaitHealth(.listening)
        XCTAssertEqual(session.state.warnings, [])
    }

    func testButtonReachesTheJournalAndRemovesItsNotification() async throws {
        let notice = try await hearCrying()
        XCTAssertEqual(NoticeTopic(identifier: notice.topic.identifier), .protest)
        try await press(.notAProtest, on: notice)
        XCTAssertNil(platform.notices.value[.protest])
        await phone.stop()
        XCTAssertEqual(try session.storage.journal.episode(id: notice.alert?.episode ?? "").verdict, .falseAlarm)
    }

    func testTelevisionIsOfferedOnTheAlertAndReachesTheJournal() async throws {
        let notice = try await hearCrying()
        // iOS finds a notification's buttons by their number.
        XCTAssertEqual(notice.actions, NoticeAction.allCases)
        try await press(.television, on: notice)
        await phone.stop()
        XCTAssertEqual(try session.storage.journal.episode(id: notice.alert?.episode ?? "").verdict, .television)
    }

    func testDeviceIsRead() async throws {
        platform.facts.update { ($0.canNotify, $0.batteryPercent) = (false, 15) }
        try await phone.start()
        XCTAssertEqual(session.state.warnings, [.cannotNotify, .batteryLow])
        let notice = try await platform.notice(.batteryLow)
        XCTAssertEqual(notice.text, Warning.batteryLow.text)
    }

    func testNotificationWaitsInCaseTheAppIsKilledAndATapResumes() async throws {
        try await phone.start()
        let waiting = try await platform.notice(.interrupted)
        XCTAssertEqual(waiting.delay, 60)
        XCTAssertEqual(Session(folder: folder).state.warnings, [.interrupted])
        await phone.stop()
        XCTAssertEqual(platform.notices.value, [:])
        XCTAssertEqual(Session(folder: folder).state.warnings, [])
        try await press(nil, on: waiting)
        XCTAssert(session.state.isListening)
    }
}
