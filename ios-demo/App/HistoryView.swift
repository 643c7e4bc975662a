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
            LineButton(text: words("history-days")) { model.stack.append(.days) }
            LineButton(text: words("presence-title")) { model.stack.append(.presence) }
            LineButton(text: words("history-unsure")) { model.stack.append(.unsure) }
            Watching(read: { [limit] in
                try $0.storage.journal.history(utcOffsetSeconds: utcOffsetSeconds(), limit: limit)
            }) { history in
                LazyVStack(alignment: .leading, spacing: 12) {
                    if history.days.isEmpty { Note(words("history-empty")) }
                    ForEach(history.days, id: \.incidents[0].id) { day in
                        Heading(day.title)
                        if let note = day.note { Note(note) }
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
            ForEach(verdictChoices(), id: \.verdict) { chip($0.verdict, $0.label) }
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

/// The sounds that made no incident. One tap says that one was the child after all.
struct UnsureView: View {
    @EnvironmentObject private var model: AppModel
    @State private var limit = page

    var body: some View {
        Page(title: words("history-unsure")) {
            Note(words("history-unsure-text"))
            Watching(read: { [limit] in
                try $0.storage.journal.unsureHistory(utcOffsetSeconds: utcOffsetSeconds(), limit: limit)
            }) { history in
                LazyVStack(alignment: .leading, spacing: 12) {
                    if history.days.isEmpty { Note(words("history-unsure-empty")) }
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
            Text(card.time)
            Note(card.summary)
            Chip(text: words("incident-right"), isChosen: card.verdict == .right) {
                model.act {
                    try $0.storage.journal.setVerdict(id: card.id, verdict: card.verdict == .right ? nil : .right)
                }
            }
        }
    }
}
