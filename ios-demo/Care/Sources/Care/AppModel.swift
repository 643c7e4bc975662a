import Foundation
import Heedful

/// Where the caregiver is, and what the last action has to say.
public struct AppState: Sendable {
    public var tab = AppTab.home
    public var stack: [Screen] = []
    public var message: String?
    public var sharedFile: URL?
    public var previewedFile: URL?
    /// The last start failed for want of permission.
    public var wasRefused = false
    /// The check on show has played its test cry, so the session's results are its own.
    public var hasPlayedCry = false
    /// Counts the switchings of the daily copy, which the session knows nothing of.
    public var copySwitched = 0
    /// Nil while the form holds no usable address.
    public var pairing: Pairing?
    public var form = PairingForm() {
        didSet { pairing = try? form.makePairing() }
    }

    public init() {}

    mutating func open(_ screen: Screen) {
        if case .pairing = screen { form = PairingForm() }
        hasPlayedCry = false
        stack.append(screen)
    }

    mutating func placed(firstRun: Bool) { (stack, hasPlayedCry) = (firstRun ? [.check(firstRun: true)] : [], false) }
}

/// Carries out each ``Event``. The app only makes its state observable, so all of this runs on Linux.
@MainActor
public protocol AppModel: AnyObject, Sendable {
    var care: Care { get }
    var state: AppState { get set }
}

extension AppModel {
    public func send(_ event: Event) { Task { await handle(event) } }

    public func handle(_ event: Event) async {
        do {
            try await carryOut(event)
        } catch SessionError.permissionDenied {
            state.wasRefused = true
        } catch {
            state.message = explain(error)
        }
    }

    private func carryOut(_ event: Event) async throws {
        switch event {
        case .open(let screen): state.open(screen)
        case .back: _ = state.stack.popLast()
        case .goHome: (state.stack, state.tab) = ([], .home)

        case .importFile(let picked):
            try await care.run { session in try withAccess(to: picked.get(), session.importTransfer) }
            state.open(.placement(firstRun: true))
        case .place(let withChild, let firstRun):
            if try await care.run({ try $0.place(withChild: withChild) }) { return state.placed(firstRun: firstRun) }
            state.open(.pairing(staysWithChild: withChild, firstRun: firstRun))
        case .editPairing(let form): if form != state.form { state.form = form }
        case .sendRingTest:
            let form = state.form
            let sent = try await care.session.testPairing(state.pairing ?? form.makePairing())
            // A test that was on its way during an edit counts for no other address.
            if state.form == form { state.pairing = sent }
        case .answerRingTest(let rang, let withChild, let firstRun):
            guard let asked = state.pairing else { return }
            let next = try await care.run { try $0.answerPairing(asked, rang: rang, staysWithChild: withChild) }
            if next == nil { state.placed(firstRun: firstRun) } else if state.pairing == asked { state.pairing = next }
        case .playTestCry:
            try await perform(.start)
            try await care.phone.playTestCry()
            state.hasPlayedCry = true
        case .checkDistance: try await care.run { try $0.checkDistance() }
        case .eraseSetup: try await care.run { try $0.eraseSetup() }

        case .perform(let action): try await perform(action)
        case .respond(let alert, let action):
            try await care.run { try $0.respond(action, to: alert.topic, alertId: alert.id, episodeId: alert.episode) }
        case .missedOne: state.message = try await care.run { try $0.missedOne() }
        case .playDemo: try await care.phone.playDemo()
        case .stop: await care.phone.stop()

        case .review(let id, let verdict): try await write { try $0.review(incidents: [id], verdict: verdict) }
        case .reviewUnsure(let id, let verdict): try await write { try $0.setVerdict(id: id, verdict: verdict) }
        case .toggleTag(let id, let kind, let chip):
            try await write { try $0.toggleTag(id: id, kind: kind, chip: chip) }
        case .setIntensity(let id, let level): try await write { try $0.setIntensity(id: id, intensity: level) }
        case .setText(let id, let text): try await write { try $0.setText(id: id, text: text) }
        case .addIncident(let start, let minutes, let isSilent):
            let id = try await write {
                try $0.addIncident(
                    start: start, utcOffsetSeconds: Int32(TimeZone.current.secondsFromGMT(for: start)),
                    duration: minutes.map { TimeInterval($0) * 60 }, silent: isSilent)
            }
            state.stack = [.incident(id)]
        case .correct(let id, let start, let minutes):
            try await write { try $0.saveTime(id: id, start: start, minutes: minutes) }
            state.stack.removeAll { $0 == .correction(id) }
        case .undoCorrection(let id):
            try await write { try $0.correctIncident(id: id, start: nil, duration: nil) }
            state.stack.removeAll { $0 == .correction(id) }
        case .erase(let id):
            state.stack.removeAll { $0 == .incident(id) }
            try await write { try $0.eraseIncident(id: id) }

        case .setDayNote(let day, let text): try await write { try $0.setDayNote(day: day, text: text) }
        case .beginPhase(let day, let name): try await write { try $0.beginPhase(firstDay: day, name: name) }
        case .endPhase(let day): try await write { try $0.endPhase(lastDay: day) }
        case .removePhase(let day): try await write { try $0.removePhase(day: day) }
        case .setAway(let away): try await write { try $0.setAway(utcOffsetSeconds: utcOffsetSeconds(), isAway: away) }
        case .markDays(let first, let last, let place):
            try await write { try $0.markDays(first: first.isoDay, last: last.isoDay, whereabouts: place) }
        case .saveWeek(let week, let always):
            try await write { try $0.saveWeek(utcOffsetSeconds: utcOffsetSeconds(), week: week, always: always) }
            state.message = words("presence-saved")
        case .viewReport(let wholeTime): state.previewedFile = try await care.reportFile(days(wholeTime))
        case .shareReport(let wholeTime): state.sharedFile = try await care.reportFile(days(wholeTime))
        case .shareTable(let wholeTime): state.sharedFile = try await care.tableFile(days(wholeTime))

        case .configure(let change): try await care.run { try $0.configure(change) }
        case .learn(let sound): _ = try await care.run { try $0.learn(sound) }
        case .testAlert: try await care.run { try $0.testAlert() }
        case .undoLesson: _ = try await care.run { try $0.storage.profile.undo() }
        case .forgetLessons: try await care.run { try $0.storage.profile.reset() }
        case .copyDaily(let picked):
            try await care.startDailyCopy(in: picked.get())
            state.copySwitched += 1
        case .stopDailyCopy:
            try await care.stopDailyCopy()
            state.copySwitched += 1
        case .merge(let picked):
            try await write { journal in try withAccess(to: picked.get()) { try journal.mergeFile(path: $0.path) } }
            state.message = words("settings-merged")
        case .exportFile: state.sharedFile = try await care.transferFile()
        case .eraseEverything:
            (state.stack, state.tab) = ([], .home)
            try await care.eraseEverything()
        }
    }

    private func perform(_ action: HomeAction) async throws {
        switch action {
        case .start:
            try await care.phone.start()
            state.wasRefused = false
        case .snooze: try await care.run { try $0.snooze() }
        case .endSnooze: try await care.run { try $0.snooze(for: 0) }
        case .retryMicrophone: care.session.retryMicrophone()
        case .stopDemo: await care.phone.stop()
        }
    }

    private func write<Value: Sendable>(_ call: @escaping @Sendable (Journal) throws -> Value) async throws -> Value {
        try await care.run { try call($0.storage.journal) }
    }

    private func days(_ wholeTime: Bool) -> DayRange {
        wholeTime
            ? DayRange() : DayRange(first: Date.now.addingTimeInterval(-29 * 86_400).isoDay, last: Date.now.isoDay)
    }
}
