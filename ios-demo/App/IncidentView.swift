import Care
import Heedful
import SwiftUI

/// Every change is saved at once, since a caregiver may be called away at any moment.
struct IncidentView: View {
    let page: IncidentPage
    let send: Send

    private var id: String { page.card.id }

    var body: some View {
        Page(title: page.card.time) {
            let facts = [page.day, page.card.summary, page.heardBefore, page.heardAround]
            Note(facts.compactMap { $0 }.joined(separator: "\n"))
            if !page.loudness.isEmpty { Panel { loudness } }
            if page.card.canReview {
                Heading(words("incident-question"))
                ReviewChips(card: page.card, send: send)
            }
            ForEach(page.groups, id: \.kind) { group in
                TagsView(group: group) { send(.toggleTag(incident: id, group.kind, $0)) }
            }
            Heading(words("incident-intensity"))
            Chips { ForEach(1...5, id: \.self) { intensity($0, isChosen: page.intensity == UInt8($0)) } }
            SavedField(label: words("incident-note"), text: page.note) { send(.setText(incident: id, $0)) }
            LineButton(text: words("incident-correct")) { send(.open(.correction(id))) }
            MainButton(text: words("done")) { send(.back) }
            DangerButton(
                text: words("incident-erase"), question: words("incident-erase-question"),
                detail: words("incident-erase-text")
            ) { send(.erase(incident: id)) }
        }
    }

    @ViewBuilder private var loudness: some View {
        HStack(alignment: .bottom, spacing: 1) {
            ForEach(page.loudness.indices, id: \.self) { place in
                let share = CGFloat(page.loudness[place])
                Rectangle().fill(share > 0 ? Color.heedful : Color.secondary).frame(height: 2 + 64 * share)
            }
        }
        .accessibilityHidden(true)
        Note(page.loudnessCaption)
    }

    private func intensity(_ level: Int, isChosen: Bool) -> some View {
        Chip(text: words("incident-intensity-level", level), isChosen: isChosen) {
            send(.setIntensity(incident: id, isChosen ? nil : UInt8(level)))
        }
    }
}

private struct TagsView: View {
    let group: TagGroup
    let toggle: (TagChip) -> Void
    @State private var typed = ""

    var body: some View {
        Heading(group.title)
        Chips {
            ForEach(group.chips, id: \.text) { chip in Chip(text: chip.text, isChosen: chip.isChosen) { toggle(chip) } }
        }
        TextField(words("incident-own-tag"), text: $typed).textFieldStyle(.roundedBorder).onSubmit {
            toggle(TagChip(text: typed, isChosen: false))
            typed = ""
        }
    }
}
