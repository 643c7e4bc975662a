import Care
import Foundation
import XCTest

@testable import Heedful

final class CareTests: XCTestCase {
    let folder = scratchFolder()
    let platform = FakePlatform()
    lazy var care = Care(
        phone: HeedfulPhone(folder: folder.appendingPathComponent("own"), platform: platform),
        exports: folder.appendingPathComponent("exports"), dailyCopy: folder.appendingPathComponent("daily-copy"))

    override func tearDown() {
        care.session.close()
        try? FileManager.default.removeItem(at: folder)
    }

    func testAWatchThatWasCancelledCanBeBegunAgain() async throws {
        for look in [HomeLook.off, .starting] {
            let seen = Locked<HomeLook?>(nil)
            let watch = Task { [care] in await care.watch(every: 0.02, { $0.home }) { seen.value = try? $0.get().look }
            }
            try await until("\(look)") { seen.value == look }
            watch.cancel()
            await watch.value
            try await care.perform(.start)
        }
    }

    func testAMissedOneIsInHistoryEvenWhenNothingWasHeard() async throws {
        let sentence = try await care.missedOne()
        XCTAssert(sentence.hasPrefix("It is in History"), sentence)
        let journal = try care.session.storage.journal
        let history = try journal.history(utcOffsetSeconds: utcOffsetSeconds(), limit: 5)
        XCTAssertEqual(history.days.flatMap(\.incidents).map(\.verdict), [.missed])
        XCTAssertNil(try journal.insights(utcOffsetSeconds: utcOffsetSeconds()).falseAlerts)
        XCTAssertEqual(verdictChoices().map(\.verdict), [.right, .falseAlarm, .television, .someoneElse])
    }

    func testACryIsAnsweredReviewedReportedAndCarriedToANewPhone() async throws {
        let placed = try await care.place(withChild: false)
        XCTAssert(placed && care.session.readiness == .ready)
        try await care.perform(care.session.home.action)
        platform.input.cry()
        let card = try await eventually("the card") { care.session.home.alerts.first }
        try care.session.respond(card.answers[1].action, to: card.topic, alertId: card.id, episodeId: card.episode)
        try await until("the snooze") { care.session.home.action == .endSnooze }
        let journal = try care.session.storage.journal
        // An alert does not wait for a slow disk, so the incident may come after it.
        let id = try await eventually("the incident") {
            (try? journal.history(utcOffsetSeconds: utcOffsetSeconds(), limit: 5))?.days.first?.incidents.first?.id
        }
        try journal.toggleTag(id: id, kind: .helped, chip: TagChip(text: "a walk", isChosen: false))
        let report = try await care.reportFile(lastMonth())
        XCTAssert(try String(contentsOf: report, encoding: .utf8).contains("a walk"))

        let moved = folder.appendingPathComponent("moved")
        try FileManager.default.moveItem(at: try await care.transferFile(), to: moved)
        try await care.eraseEverything()
        XCTAssertEqual(care.session.readiness, .firstRun)
        try await care.run { try $0.importTransfer(from: moved) }
        XCTAssertEqual(try journal.incident(id: id).record.helped, ["a walk"])
    }

    func testASeenIncidentIsCorrectedCopiedEachDayAndMergedBackWithoutDoubling() async throws {
        let (journal, start) = (try care.session.storage.journal, Date.now.addingTimeInterval(-7 * 86_400))
        try await care.startDailyCopy(in: folder)
        XCTAssertEqual(try care.dailyCopy.state?.isDue, false)
        let id = try await care.addSeen(start, minutes: 20, isSilent: true)
        let page = try journal.incidentPage(utcOffsetSeconds: utcOffsetSeconds(), id: id)
        try journal.saveTime(id: id, start: page.start.time, minutes: page.minutes)
        XCTAssertFalse(try journal.incident(id: id).corrected)
        try journal.saveTime(id: id, start: page.start.time, minutes: 5)
        try journal.markDays(first: start.isoDay, last: start.isoDay, whereabouts: .away)

        let yesterday = [FileAttributeKey.modificationDate: Date.now.addingTimeInterval(-86_400)]
        try FileManager.default.setAttributes(yesterday, ofItemAtPath: folder.appendingPathComponent("daily-copy").path)
        let copying = Task { [care] in await care.keepDailyCopy(checkingEvery: 0.02) }
        try await until("the next copy") { (try? care.dailyCopy.state?.isDue) == false }
        copying.cancel()
        try await care.eraseEverything()
        XCTAssertNil(try care.dailyCopy.state)
        for _ in 0..<2 { try await care.merge(folder.appendingPathComponent("heedful-copy.heedful")) }
        XCTAssertEqual(try journal.incidents(days: DayRange(), limit: 9).map(\.duration), [300])
        XCTAssertEqual(try journal.presencePage().marks.count, 1)
    }

    func testAPhoneStaysWithTheChildOnlyOnceASecondIsPaired() async throws {
        let placed = try await care.place(withChild: true)
        XCTAssert(!placed && care.session.readiness == .firstRun)
        let route = try pairing(server: ntfyServer, topic: randomTopic(), token: "", forIphone: true).route
        try await care.session.checkRoute(route)
        try await care.pair(route, staysWithChild: true)
        XCTAssertEqual(try care.session.setup.routes, [route])
    }

    func testAFailureNamesNoFile() {
        XCTAssertFalse(explain(HeedfulError.Storage(message: "cannot use /private/var")).contains("/"))
        XCTAssertEqual(explain(HeedfulError.BadRoute(message: "no access")), "No access.")
    }
}
