import Care
import Heedful
import SwiftUI

struct DaysView: View {
    @EnvironmentObject private var model: AppModel
    @State private var chosen = Date.now
    @State private var name = ""

    var body: some View {
        let day = chosen.isoDay
        Page(title: words("history-days")) {
            Panel { DatePicker(words("days-day"), selection: $chosen, displayedComponents: .date) }
            Watching(read: { try $0.storage.journal.dayPage(day: day) }) { page in
                VStack(alignment: .leading, spacing: 16) {
                    SavedField(label: words("days-note"), text: page.note) { text in
                        model.act { try $0.storage.journal.setDayNote(day: day, text: text) }
                    }
                    Heading(words("days-phases"))
                    Note(words("days-phases-text"))
                    TextField(words("days-phase-name"), text: $name).textFieldStyle(.roundedBorder)
                    MainButton(text: words("days-begin")) {
                        model.act { [name] in try $0.storage.journal.beginPhase(firstDay: day, name: name) }
                        name = ""
                    }
                    .disabled(name.isEmpty)
                    ForEach(page.phases, id: \.firstDay) { panel($0, day: day) }
                }
            }
            // Another day has another note, so its field must start afresh.
            .id(day)
        }
    }

    private func panel(_ phase: PhaseLine, day: String) -> some View {
        Panel {
            Text(phase.name)
            Note(phase.days)
            if phase.canEnd {
                Button(words("days-end")) { model.act { try $0.storage.journal.endPhase(lastDay: day) } }
            }
            DangerButton(
                text: words("days-remove"), question: words("days-remove-question"), detail: words("days-remove-text"),
                confirm: words("days-remove")
            ) { model.act { try $0.storage.journal.removePhase(day: phase.firstDay) } }
        }
    }
}

struct AwaySwitch: View {
    @EnvironmentObject private var model: AppModel

    var body: some View {
        let read: @Sendable (Session) throws -> Bool = { try $0.storage.journal.presencePage().isAway }
        Watching(every: 10, read: read) { isAway in
            Toggle(isOn: Binding(get: { isAway }, set: { set($0) })) {
                VStack(alignment: .leading) {
                    Text(words("presence-away"))
                    if isAway { Note(words("presence-away-text")) }
                }
            }
        }
    }

    private func set(_ isAway: Bool) {
        model.act { try $0.storage.journal.setAway(utcOffsetSeconds: utcOffsetSeconds(), isAway: isAway) }
    }
}

struct PresenceView: View {
    @EnvironmentObject private var model: AppModel
    @State private var first = Date.now
    @State private var last = Date.now

    var body: some View {
        Page(title: words("presence-title")) {
            Note(words("presence-text"))
            Panel { AwaySwitch() }
            Watching(read: { try $0.storage.journal.presencePage() }) { page in
                VStack(alignment: .leading, spacing: 16) {
                    Heading(words("presence-days"))
                    Panel {
                        DatePicker(words("presence-first"), selection: $first, displayedComponents: .date)
                        DatePicker(words("presence-last"), selection: $last, displayedComponents: .date)
                        Chips {
                            mark(words("presence-mark-away"), .away)
                            mark(words("presence-mark-home"), .home)
                            mark(words("presence-mark-usual"), nil)
                        }
                        ForEach(page.marks, id: \.self) { Note($0) }
                    }
                    Heading(words("presence-week"))
                    WeekForm(week: page.week)
                }
            }
        }
    }

    private func mark(_ text: String, _ whereabouts: Whereabouts?) -> some View {
        Chip(text: text, isChosen: false) {
            model.act { [first, last] in
                try $0.storage.journal.markDays(first: first.isoDay, last: last.isoDay, whereabouts: whereabouts)
            }
        }
    }
}

private struct WeekForm: View {
    @State var week: [ScheduleDay]
    @EnvironmentObject var model: AppModel

    var body: some View {
        Note(words("presence-week-text"))
        Panel {
            ForEach($week, id: \.label) { $day in
                Toggle(day.label, isOn: $day.isAway)
                if day.isAway {
                    TimeLine(text: words("presence-from"), minute: day.fromMinute) { day.fromMinute = $0 }
                    TimeLine(text: words("presence-until"), minute: day.untilMinute) { day.untilMinute = $0 }
                }
            }
        }
        MainButton(text: words("presence-save")) { save(always: false) }
        Button(words("presence-save-always")) { save(always: true) }.frame(maxWidth: .infinity, minHeight: 44)
    }

    private func save(always: Bool) {
        model.attempt {
            try await model.care.run { [week] in
                try $0.storage.journal.saveWeek(utcOffsetSeconds: utcOffsetSeconds(), week: week, always: always)
            }
            model.message = words("presence-saved")
        }
    }
}
