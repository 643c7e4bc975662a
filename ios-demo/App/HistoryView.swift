import Care
import Heedful
import SwiftUI

private let page: UInt32 = 40

struct HistoryView: View {
    @EnvironmentObject private var model: AppModel
    @State private var limit = page

    var body: some View {
        Page(title: words("tab-history")) {
            Button(words("history-add")) { model.stack.append(.addIncident) }.buttonStyle(.bordered)
            Watching(read: { [limit] in
                try $0.storage.journal.history(utcOffsetSeconds: utcOffsetSeconds(), limit: limit)
            }) { history in
                LazyVStack(alignment: .leading, spacing: 12) {
                    if history.days.isEmpty { Note(words("history-empty")) }
                    ForEach(history.days, id: \.incidents[0].id) { day in
                        Heading(day.title)
                        ForEach(day.incidents, id: \.id, content: panel)
                    }
                    if history.hasMore { Button(words("history-older")) { model.attempt { limit += page } } }
                }
            }
        }
    }

    private func panel(_ card: IncidentCard) -> some View {
        Panel {
            LineButton(text: card.time, detail: ([card.summary] + card.tags).joined(separator: " · ")) {
                model.stack.append(.incident(card.id))
            }
            if card.canReview { ReviewChips(card: card) }
        }
    }
}

/// One tap says what it was, and a second takes that back.
struct ReviewChips: View {
    let card: IncidentCard
    @EnvironmentObject private var model: AppModel

    var body: some View {
        Chips {
            chip(.right, words("incident-right"))
            chip(.falseAlarm, words("incident-false-alarm"))
            chip(.someoneElse, words("incident-someone-else"))
        }
    }

    private func chip(_ verdict: Verdict, _ text: String) -> some View {
        Chip(text: text, isChosen: card.verdict == verdict) {
            model.act { [card] in
                try $0.storage.journal.review(incidents: [card.id], verdict: card.verdict == verdict ? nil : verdict)
            }
        }
    }
}

struct AddIncidentView: View {
    @EnvironmentObject private var model: AppModel
    @State private var minute = Date.now.minuteOfDay
    @State private var isSilent = false

    var body: some View {
        Page(title: words("history-add")) {
            Panel {
                TimeLine(text: words("add-when"), minute: minute) { minute = $0 }
                Toggle(words("add-silent"), isOn: $isSilent)
            }
            MainButton(text: words("add-confirm")) {
                model.attempt {
                    let id = try await model.care.run { [minute, isSilent] in
                        try $0.storage.journal.addSeen(
                            utcOffsetSeconds: utcOffsetSeconds(), minute: minute, silent: isSilent)
                    }
                    model.stack = [.incident(id)]
                }
            }
        }
    }
}
