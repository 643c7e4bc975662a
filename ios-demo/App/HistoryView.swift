import Care
import Heedful
import SwiftUI

struct HistoryView: View {
    let history: HistoryState
    let send: Send
    let showOlder: () -> Void

    var body: some View {
        Page(title: words("tab-history")) {
            Button(words("history-add")) { send(.open(.addIncident)) }.buttonStyle(.bordered)
            LineButton(text: words("history-days")) { send(.open(.days)) }
            LineButton(text: words("presence-title")) { send(.open(.presence)) }
            LineButton(text: words("history-unsure")) { send(.open(.unsure)) }
            if history.days.isEmpty { Note(words("history-empty")) }
            Cards(history: history, showsNotes: true, showOlder: showOlder) { card in
                LineButton(text: card.time, detail: ([card.summary] + card.tags).joined(separator: " · ")) {
                    send(.open(.incident(card.id)))
                }
                if card.canReview { ReviewChips(card: card, send: send) }
            }
        }
    }
}

/// One tap says what it was, and a second takes that back.
struct ReviewChips: View {
    let card: IncidentCard
    let send: Send

    var body: some View {
        Chips {
            ForEach(verdictChoices(), id: \.verdict) { choice in
                let isChosen = card.verdict == choice.verdict
                Chip(text: choice.label, isChosen: isChosen) {
                    send(.review(incident: card.id, isChosen ? nil : choice.verdict))
                }
            }
        }
    }
}

/// The sounds that made no incident. One tap says that one was the child after all.
struct UnsureView: View {
    let history: HistoryState
    let send: Send
    let showOlder: () -> Void

    var body: some View {
        Page(title: words("history-unsure")) {
            Note(words("history-unsure-text"))
            if history.days.isEmpty { Note(words("history-unsure-empty")) }
            Cards(history: history, showsNotes: false, showOlder: showOlder) { card in
                Text(card.time)
                Note(card.summary)
                Chip(text: words("incident-right"), isChosen: card.verdict == .right) {
                    send(.reviewUnsure(episode: card.id, card.verdict == .right ? nil : .right))
                }
            }
        }
    }
}

private struct Cards<Content: View>: View {
    let history: HistoryState
    let showsNotes: Bool
    let showOlder: () -> Void
    @ViewBuilder let content: (IncidentCard) -> Content

    var body: some View {
        LazyVStack(alignment: .leading, spacing: 12) {
            ForEach(history.days, id: \.incidents[0].id) { day in
                Heading(day.title)
                if showsNotes, let note = day.note { Note(note) }
                ForEach(day.incidents, id: \.id) { card in Panel { content(card) } }
            }
            if history.hasMore { Button(words("history-older"), action: showOlder) }
        }
    }
}
