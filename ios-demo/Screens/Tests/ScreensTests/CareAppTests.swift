import Foundation
import XCTest

@testable import Heedful
@testable import Screens

/// Uses the app as a caregiver would, by the words on its pages, over the real native library.
@Backstage
private struct Caregiver {
    let folder = scratchFolder()
    let platform = FakePlatform()
    let app: CareApp

    init() {
        let phone = HeedfulPhone(folder: folder.appendingPathComponent("data"), platform: platform)
        app = CareApp(phone: phone, exports: folder.appendingPathComponent("exports"))
    }

    var words: String { ([app.page().title] + app.page().rows.map(\.row.label)).joined(separator: "\n") }

    func sees(_ texts: String..., line: UInt = #line) {
        for text in texts { XCTAssert(words.contains(text), "no \"\(text)\" among:\n\(words)", line: line) }
    }

    func press(_ labels: String...) async throws {
        for label in labels {
            await app.act(try find(label) { if case .button(_, let press) = $0 { press } else { nil } })
        }
    }

    func type(_ label: String, _ text: String) async throws {
        let set = try find(label) { if case .field(_, _, _, _, let set) = $0 { set } else { nil } }
        await app.act { try set(text) }
    }

    func choose(_ label: String, _ option: String) throws {
        guard case .choice(_, let options, _, let choose) = try find(label, { $0 }) else { return XCTFail(label) }
        try choose(XCTUnwrap(options.firstIndex { $0.contains(option) }))
    }

    func find<Part>(_ label: String, _ part: (Row) -> Part?) throws -> Part {
        let rows = app.page().rows.map(\.row).filter { $0.label.contains(label) }
        return try XCTUnwrap(rows.compactMap(part).first, "no \"\(label)\" among:\n\(words)")
    }

    /// Presses a button that hands something to the system, and returns that.
    func share(_ label: String) async throws -> Data {
        try await press(label)
        switch await app.updates.first(where: { @Sendable _ in true }) {
        case .shareFile(let file), .preview(let file): return try Data(contentsOf: file)
        case .shareText(let text): return Data(text.utf8)
        default: throw GaveUp(waitingFor: label)
        }
    }

    func finishFirstRun() async throws { try await press("I understand", "It stays with me") }

    func hearCrying() async throws {
        try await finishFirstRun()
        try await press("Start listening")
        platform.input.cry()
        try await platform.notice(.protest)
    }
}

@Backstage
private func asCaregiver(_ test: @Backstage (Caregiver) async throws -> Void) async throws {
    let user = Caregiver()
    defer {
        user.app.session.close()
        try? FileManager.default.removeItem(at: user.folder)
    }
    try await test(user)
}

final class CareAppTests: XCTestCase {
    func testFirstRunSaysWhatIsKeptAndWhatTheLimitsAre() async throws {
        try await asCaregiver { user in
            user.sees("No audio is ever stored", "mostly from infants", "does not replace supervision")
            try await user.finishFirstRun()
            user.sees("Start listening")
        }
    }

    func testPhoneStaysWithTheChildOnlyOnceATestAlertHasArrivedAndIsThenSilent() async throws {
        try await asCaregiver { user in
            try await user.press("I understand", "It stays with my child")
            try await user.type("Server", "not an address")
            try await user.press("Send a test alert")
            user.sees("must begin with https://")
            try await user.type("Server", " \(ntfyServer)/ ")
            XCTAssertFalse(user.words.contains("Yes, it arrived"))
            try await user.press("Send a test alert")
            let topic = String(decoding: try await user.share("Share the topic"), as: UTF8.self)
            try await until("the test alert") { try await messages(at: topic).contains("Heedful test") }
            XCTAssertNil(try user.app.session.storage.savedSetup)
            try await user.press("Yes, it arrived", "Start listening", "Raise a test alert")
            let notice = try await user.platform.notice(.test)
            XCTAssertEqual(notice.loudness, .silent)
            try await user.press("Stop listening", "Settings", "Remove the second phone")
            user.sees("needs a route")
        }
    }

    func testRefusedMicrophoneIsExplainedWithTheWayToMendIt() async throws {
        try await asCaregiver { user in
            user.platform.facts.update { $0.microphoneAllowed = false }
            try await user.finishFirstRun()
            try await user.press("Start listening")
            user.sees("not allowed to use the microphone", "Open the system settings")
        }
    }

    func testHomeShowsTheMetersTheSnoozeWarningsAndDeafness() async throws {
        try await asCaregiver { user in
            try await user.hearCrying()
            try await user.press("Snooze")
            try await until("the snooze") { user.words.contains("End the snooze") }
            user.platform.facts.update { ($0.canNotify, $0.batteryPercent) = (false, 10) }
            user.platform.input.failure.value = .microphoneUnavailable("a call")
            user.platform.input.signal(.interrupted)
            try await until("deafness") { user.words.contains("Cannot hear: a call") }
            try await until("the warnings") { user.words.contains("battery is low") }
            user.sees("Sound level", "Protest score", "Notifications are off")
            XCTAssertEqual(Set(user.app.page().rows.map(\.key)).count, user.app.page().rows.count)
        }
    }

    func testDemoNotifiesAndLeavesTheHistoryEmpty() async throws {
        try await asCaregiver { user in
            try await user.finishFirstRun()
            try await user.press("Play demo scene")
            user.sees("Demo, with made-up sound")
            try await user.platform.notice(.demo)
            try await user.press("Stop the demo", "History")
            user.sees("No episodes")
        }
    }

    func testVerdictsTagsAndNotesReachTheReportAndTheExports() async throws {
        try await asCaregiver { user in
            try await user.hearCrying()
            try await user.press("Stop listening", "History", "Not reviewed")
            try user.choose("What was it?", "Someone else")
            user.app.back()
            try await user.press("It missed one")
            try user.choose("Which day?", "Yesterday")
            try await user.press("Add it")
            try await user.type("What came before", "drill, visitors,")
            try await user.type("Notes", "=1+1 🎧")
            user.app.back()
            user.sees("Added by you", "Someone else")
            user.app.back()
            try await user.press("Report and export")
            user.sees("Episodes: 0.")
            for label in ["View the report", "Share the report", "as CSV", "as JSON"] {
                let file = try await user.share(label)
                let text = String(decoding: file, as: UTF8.self)
                XCTAssert(text.contains("visitors") && text.contains("=1+1 🎧"), label)
                XCTAssertEqual(file.starts(with: [0xEF, 0xBB, 0xBF]), label == "as CSV")
            }
        }
    }

    func testSettingsAreSavedAndABadOneIsExplained() async throws {
        try await asCaregiver { user in
            try await user.finishFirstRun()
            try await user.press("Settings")
            try user.choose("Sensitivity", "High")
            if case .toggle(_, _, let set) = try user.find("Quiet hours", { $0 }) { try set(true) }
            if case .time(_, _, let set) = try user.find("From", { $0 }) { try set(20 * 60) }
            try await user.press("Your own messages")
            try await user.type("scream", "Ear defenders")
            try await user.type("goes on", String(repeating: "x", count: 501))
            user.sees("1 to 500 characters")
            let saved = try Session(folder: user.folder.appendingPathComponent("data")).setup.settings
            XCTAssertEqual(saved.sensitivity, .high)
            XCTAssertEqual(saved.quietHours, QuietHours(fromMinute: 20 * 60, untilMinute: 7 * 60))
            XCTAssertEqual(saved.messages, [.scream: "Ear defenders"])
        }
    }

    func testLessonIsListedAndCanBeUndone() async throws {
        try await asCaregiver { user in
            try await user.hearCrying()
            try await user.press("Teach Heedful", "The last minute held protest", "Learn from my verdicts")
            user.sees("no new verdicts", "his child's protest")
            try await user.press("Undo the last lesson")
            user.sees("Nothing yet")
        }
    }

    func testErasingEverythingLeavesNoNoteOnTheDiskAndReturnsToTheFirstRun() async throws {
        try await asCaregiver { user in
            try await user.hearCrying()
            try await user.press("Teach Heedful", "The last minute held protest")
            user.app.back()
            try await user.press("History", "Not reviewed")
            try await user.type("Notes", "a private topic")
            user.app.goHome()
            try await user.press("Report and export", "as JSON")
            let folder = user.folder.path
            func onDisk() throws -> Bool {
                try FileManager.default.subpathsOfDirectory(atPath: folder).contains {
                    FileManager.default.contents(atPath: "\(folder)/\($0)")?.range(of: Data("a private topic".utf8))
                        != nil
                }
            }
            XCTAssert(try onDisk())
            user.app.back()
            try await user.press("Settings", "Erase everything", "Erase it all")
            XCTAssertFalse(try onDisk() || user.app.session.state.isListening)
            XCTAssert(try user.platform.notices.value.isEmpty && user.app.session.storage.profile.lessons().isEmpty)
            user.sees("Welcome")
        }
    }

    func testDamagedFilesCanBeErasedFromTheApp() async throws {
        try await asCaregiver { user in
            try user.app.session.storage.prepared {}
            for name in ["setup.json", "journal.db"] {
                let text = String(repeating: "Not what it was. ", count: 50)
                try Data(text.utf8).write(to: user.folder.appendingPathComponent("data/\(name)"))
            }
            user.sees("damaged")
            try await user.press("Erase everything", "Erase it all")
            try await user.finishFirstRun()
            try await user.press("History")
            user.sees("No episodes")
        }
    }

    func testActionsRunInOrderAndEachDrawsAPage() async throws {
        try await asCaregiver { user in
            let serving = Task { await user.app.run() }
            user.app.send { user.app.open(Placement()) }
            user.app.send { user.app.back() }
            var titles: [String] = []
            for await case .draw(let page) in user.app.updates.prefix(2) { titles.append(page.title) }
            XCTAssertEqual(titles, ["Where will this phone be?", "Welcome to Heedful"])
            serving.cancel()
        }
    }
}
