import Foundation
import XCTest

@testable import Care
@testable import Heedful

@MainActor
private final class App: AppModel {
    let care: Care
    var state = AppState()

    nonisolated init(care: Care) { self.care = care }

    /// Carries the events out, none of which may fail.
    @discardableResult
    func does(_ events: Event..., line: UInt = #line) async -> AppState {
        for event in events { await handle(event) }
        XCTAssertNil(state.message, line: line)
        return state
    }

    /// Carries an event out, and dismisses what it has to say.
    func answer(to event: Event) async -> String {
        await handle(event)
        defer { state.message = nil }
        return state.message ?? ""
    }
}

/// Keeps what a view would show.
private final class Shown<Value: Sendable>: Sendable {
    private let latest = Locked<Value?>(nil)

    init(_ updates: Updates<Value>) {
        Task { [latest] in for await next in updates { latest.value = try? next.get() } }
    }

    @discardableResult
    func until(_ what: String, _ holds: (Value) -> Bool) async throws -> Value {
        try await eventually(what) { latest.value.flatMap { holds($0) ? $0 : nil } }
    }
}

final class CareTests: XCTestCase {
    let folder = scratchFolder()
    let platform = FakePlatform()
    lazy var care = Care(
        phone: HeedfulPhone(folder: folder.appendingPathComponent("own"), platform: platform),
        exports: folder.appendingPathComponent("exports"), dailyCopy: folder.appendingPathComponent("daily-copy"))
    private lazy var app = App(care: care)

    override func tearDown() {
        care.session.close()
        try? FileManager.default.removeItem(at: folder)
    }

    func testAMissedOneIsInHistoryEvenWhenNothingWasHeard() async throws {
        let history = Shown(care.history(limit: 5))
        try await history.until("an empty history") { $0.days.isEmpty }
        let sentence = await app.answer(to: .missedOne)
        XCTAssert(sentence.hasPrefix("It is in History"), sentence)
        try await history.until("the incident") { $0.days.flatMap(\.incidents).map(\.verdict) == [.missed] }
        try await Shown(care.insights()).until("the insights") { $0.falseAlerts == nil }
        XCTAssertEqual(verdictChoices().map(\.verdict), [.right, .falseAlarm, .television, .someoneElse])
    }

    func testACryIsAnsweredReviewedReportedAndCarriedToANewPhone() async throws {
        let (home, history, readiness) = (Shown(care.home()), Shown(care.history(limit: 5)), Shown(care.readiness()))
        let placed = await app.does(.place(withChild: false, firstRun: true), .perform(care.session.home.action))
        XCTAssertEqual(placed.stack, [.check(firstRun: true)])
        try await readiness.until("the setup") { $0 == .ready }
        platform.input.cry()
        let card = try await home.until("the card") { !$0.alerts.isEmpty }.alerts[0]
        await app.does(.respond(card, card.answers[1].action))
        try await until("the snooze") { care.session.home.action == .endSnooze }
        try await home.until("the snooze on Home") { $0.action == .endSnooze }
        let id = try await history.until("the incident") { !$0.days.isEmpty }.days[0].incidents[0].id
        let tag = TagChip(text: "a walk", isChosen: false)
        let report = await app.does(.toggleTag(incident: id, .helped, tag), .shareReport(wholeTime: false)).sharedFile
        XCTAssert(try String(contentsOf: XCTUnwrap(report), encoding: .utf8).contains("a walk"))

        let (exported, moved) = (await app.does(.exportFile).sharedFile, folder.appendingPathComponent("moved"))
        try FileManager.default.moveItem(at: XCTUnwrap(exported), to: moved)
        await app.does(.eraseEverything)
        try await readiness.until("the first run") { $0 == .firstRun }
        try await history.until("an empty history") { $0.days.isEmpty }
        await app.does(.importFile(.success(moved)))
        try await history.until("the old history") { $0.days.first?.incidents[0].tags == ["a walk"] }
    }

    func testASeenIncidentIsCorrectedCopiedEachDayAndMergedBackWithoutDoubling() async throws {
        let (journal, start) = (try care.session.storage.journal, Date.now.addingTimeInterval(-7 * 86_400))
        let added = await app.does(.copyDaily(to: .success(folder)), .addIncident(start, minutes: 20, isSilent: true))
        XCTAssertEqual(try care.dailyCopy.state?.isDue, false)
        guard case .incident(let id) = added.stack.last else { return XCTFail("\(added.stack)") }
        let page = try journal.incidentPage(utcOffsetSeconds: utcOffsetSeconds(), id: id)
        let saved = await app.does(
            .open(.correction(id)), .correct(incident: id, page.start.time, minutes: page.minutes))
        XCTAssert(try !journal.incident(id: id).corrected && saved.stack == added.stack)
        await app.does(.correct(incident: id, page.start.time, minutes: 5), .markDays(first: start, last: start, .away))

        let yesterday = [FileAttributeKey.modificationDate: Date.now.addingTimeInterval(-86_400)]
        try FileManager.default.setAttributes(yesterday, ofItemAtPath: folder.appendingPathComponent("daily-copy").path)
        let copying = Task { [care] in await care.keepDailyCopy() }
        try await until("the next copy") { (try? care.dailyCopy.state?.isDue) == false }
        copying.cancel()
        await copying.value
        await app.does(.eraseEverything)
        XCTAssertNil(try care.dailyCopy.state)
        for _ in 0..<2 {
            let answer = await app.answer(to: .merge(.success(folder.appendingPathComponent("heedful-copy.heedful"))))
            XCTAssertEqual(answer, words("settings-merged"))
        }
        XCTAssertEqual(try journal.incidents(days: DayRange(), limit: 9).map(\.duration), [300])
        XCTAssertEqual(try journal.presencePage().marks.count, 1)
    }

    func testTheLastThingTypedIsTheLastThingSaved() async throws {
        let (app, day) = (app, Date.now.isoDay)
        await MainActor.run { for count in 1...50 { app.send(.setDayNote(day: day, "\(count)")) } }
        await app.does(.setAway(true))
        XCTAssertEqual(try care.session.storage.journal.dayPage(day: day).note, "50")
    }

    func testAPhoneStaysWithTheChildOnlyOnceBothTestsHaveRungOnASecond() async throws {
        let asked = await app.does(.place(withChild: true, firstRun: false))
        XCTAssertEqual(asked.stack, [.pairing(staysWithChild: true, firstRun: false)])
        var form = asked.form
        (form.hasOwnServer, form.server) = (true, ntfyServer)
        let answer = { Event.answerRingTest(rang: $0, staysWithChild: true, firstRun: false) }
        let silent = await app.does(.editPairing(form), .sendRingTest, answer(true), .sendRingTest, answer(false))
        XCTAssert(silent.pairing?.problem != nil && care.session.readiness == .firstRun)
        let paired = await app.does(.sendRingTest, answer(true), .sendRingTest, answer(true))
        XCTAssert(paired.stack.isEmpty && !platform.facts.value.allowingSounds)
        XCTAssertEqual(try care.session.setup.routes, [try form.makePairing().route])
    }

    func testARefusedMicrophoneIsShownUntilAStartWorksAndThenBothChecksArePushed() async throws {
        platform.facts.update { $0.microphoneAllowed = false }
        let refused = await app.does(.playTestCry)
        platform.facts.update { $0.microphoneAllowed = true }
        let played = await app.does(.playTestCry)
        XCTAssert(refused.wasRefused && !refused.hasPlayedCry && !played.wasRefused && played.hasPlayedCry)
        let checks = Shown(care.checks(hasPlayedCry: true))
        try await checks.until("the cry's result") { $0.cry != .waiting && $0.distance == nil }
        await app.does(.checkDistance, .stop)
        try await checks.until("the end of the other check") { $0.distance == .notHeard }
    }

    func testThePreviewsHaveStates() throws {
        let samples = try Samples()
        XCTAssert(samples.incident.card.tags == ["headphones"] && samples.day.phases.count == 1)
    }

    func testAFailureNamesNoFile() {
        XCTAssertFalse(explain(HeedfulError.Storage(message: "cannot use /private/var")).contains("/"))
        XCTAssertEqual(explain(HeedfulError.BadRoute(message: "no access")), "No access.")
    }
}
