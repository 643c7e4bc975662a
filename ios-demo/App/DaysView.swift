import Care
import Heedful
import SwiftUI

/// The `page` is that of `day`, which follows the `chosen` one once it has been read.
struct DaysView: View {
    @Binding var chosen: Date
    let day: String
    let page: DayPage
    let send: Send
    @State private var name = ""

    var body: some View {
        Page(title: words("history-days")) {
            Panel { DatePicker(words("days-day"), selection: $chosen, displayedComponents: .date) }
            // Another day has another note, so its field must start afresh.
            SavedField(label: words("days-note"), text: page.note) { send(.setDayNote(day: day, $0)) }.id(day)
            Heading(words("days-phases"))
            Note(words("days-phases-text"))
            TextField(words("days-phase-name"), text: $name).textFieldStyle(.roundedBorder)
            MainButton(text: words("days-begin")) {
                send(.beginPhase(day: day, name: name))
                name = ""
            }
            .disabled(name.isEmpty)
            ForEach(page.phases, id: \.firstDay) { panel($0) }
        }
    }

    private func panel(_ phase: PhaseLine) -> some View {
        Panel {
            Text(phase.name)
            Note(phase.days)
            if phase.canEnd { Button(words("days-end")) { send(.endPhase(day: day)) } }
            DangerButton(
                text: words("days-remove"), question: words("days-remove-question"), detail: words("days-remove-text"),
                confirm: words("days-remove")
            ) { send(.removePhase(firstDay: phase.firstDay)) }
        }
    }
}

struct AwaySwitch: View {
    let isAway: Bool
    let send: Send

    var body: some View {
        SwitchLine(text: words("presence-away"), detail: isAway ? words("presence-away-text") : nil, isOn: isAway) {
            send(.setAway($0))
        }
    }
}

struct PresenceView: View {
    let page: PresencePage
    let send: Send
    @State private var first = Date.now
    @State private var last = Date.now

    var body: some View {
        Page(title: words("presence-title")) {
            Note(words("presence-text"))
            Panel { AwaySwitch(isAway: page.isAway, send: send) }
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
            WeekForm(week: page.week, send: send)
        }
    }

    private func mark(_ text: String, _ whereabouts: Whereabouts?) -> some View {
        Chip(text: text, isChosen: false) { send(.markDays(first: first, last: last, whereabouts)) }
    }
}

private struct WeekForm: View {
    @State var week: [ScheduleDay]
    let send: Send

    var body: some View {
        Note(words("presence-week-text"))
        Panel {
            ForEach(week.indices, id: \.self) { at in
                let day = week[at]
                Toggle(day.label, isOn: $week[at].isAway)
                if day.isAway {
                    TimeLine(text: words("presence-from"), minute: day.fromMinute) { week[at].fromMinute = $0 }
                    TimeLine(text: words("presence-until"), minute: day.untilMinute) { week[at].untilMinute = $0 }
                }
            }
        }
        MainButton(text: words("presence-save")) { send(.saveWeek(week, always: false)) }
        SideButton(text: words("presence-save-always")) { send(.saveWeek(week, always: true)) }
    }
}
