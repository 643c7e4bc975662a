import Care
import Heedful
import SwiftUI

/// Every change is saved at once, since a caregiver may be called away at any moment.
struct IncidentView: View {
    let id: String
    @EnvironmentObject private var model: AppModel

    var body: some View {
        let read: @Sendable (Session) throws -> IncidentPage = { [id] in
            try $0.storage.journal.incidentPage(utcOffsetSeconds: utcOffsetSeconds(), id: id)
        }
        Watching(read: read) { page in
            Page(title: page.card.time) {
                let facts = [page.day, page.card.summary, page.heardBefore, page.heardAround]
                Note(facts.compactMap { $0 }.joined(separator: "\n"))
                if !page.loudness.isEmpty { Panel { loudness(page) } }
                if page.card.canReview {
                    Heading(words("incident-question"))
                    ReviewChips(card: page.card)
                }
                ForEach(page.groups, id: \.kind) { TagsView(id: id, group: $0) }
                Heading(words("incident-intensity"))
                Chips { ForEach(1...5, id: \.self) { intensity($0, isChosen: page.intensity == UInt8($0)) } }
                SavedField(label: words("incident-note"), text: page.note) { text in
                    model.act { [id] in try $0.storage.journal.setText(id: id, text: text) }
                }
                LineButton(text: words("incident-correct")) { model.stack.append(.correction(id)) }
                MainButton(text: words("done"), action: model.back)
                DangerButton(
                    text: words("incident-erase"), question: words("incident-erase-question"),
                    detail: words("incident-erase-text")
                ) {
                    model.back()
                    model.act { [id] in try $0.storage.journal.eraseIncident(id: id) }
                }
            }
        }
    }

    @ViewBuilder
    private func loudness(_ page: IncidentPage) -> some View {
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
            model.act { [id] in try $0.storage.journal.setIntensity(id: id, intensity: isChosen ? nil : UInt8(level)) }
        }
    }
}

private struct TagsView: View {
    let id: String
    let group: TagGroup
    @EnvironmentObject private var model: AppModel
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

    private func toggle(_ chip: TagChip) {
        model.act { [id, group] in try $0.storage.journal.toggleTag(id: id, kind: group.kind, chip: chip) }
    }
}
