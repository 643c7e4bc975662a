#if DEBUG
import Foundation
import Heedful

/// States for previews, which Rust makes from a scratch journal.
public struct Samples: Sendable {
    public let off: HomeState
    public let history: HistoryState
    public let incident: IncidentPage
    public let day: DayPage
    public let presence: PresencePage
    public let insights: InsightsState
    public let form = PairingForm()

    public var heard: HomeState {
        let answers = NoticeAction.allCases.map { AlertAnswer(action: $0, label: actionLabel(action: $0)) }
        let alert = AlertCard(
            topic: .protest, id: "", episode: nil, time: "Alert at 17:42", title: "Crying heard",
            text: "Your child may need you.", answers: answers)
        var home = off
        (home.look, home.title, home.detail) = (.heard, words("home-heard"), words("home-heard-now"))
        (home.level, home.action, home.isListening, home.alerts) = (0.9, .snooze, true, [alert])
        return home
    }

    public init() throws {
        let folder = FileManager.default.temporaryDirectory.appendingPathComponent("samples-\(UUID())")
        let (session, offset) = (Session(folder: folder), utcOffsetSeconds())
        defer {
            session.close()
            try? FileManager.default.removeItem(at: folder)
        }
        let journal = try session.storage.journal
        let id = try journal.addIncident(start: .now - 600, utcOffsetSeconds: offset, duration: 180, silent: false)
        try journal.toggleTag(id: id, kind: .helped, chip: TagChip(text: "headphones", isChosen: false))
        try journal.beginPhase(firstDay: Date.now.isoDay, name: "New school")
        off = session.home
        history = try journal.history(utcOffsetSeconds: offset, limit: 5)
        incident = try journal.incidentPage(utcOffsetSeconds: offset, id: id)
        day = try journal.dayPage(day: Date.now.isoDay)
        presence = try journal.presencePage()
        insights = try journal.insights(utcOffsetSeconds: offset)
    }
}
#endif
