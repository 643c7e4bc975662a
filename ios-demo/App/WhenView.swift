import Care
import Heedful
import SwiftUI

struct AddIncidentView: View {
    let send: Send
    @State private var start = Date.now
    @State private var minutes: UInt32?
    @State private var isSilent = false

    var body: some View {
        Page(title: words("history-add")) {
            Panel {
                WhenLines(start: $start, minutes: $minutes)
                Toggle(words("add-silent"), isOn: $isSilent)
            }
            MainButton(text: words("add-confirm")) { send(.addIncident(start, minutes: minutes, isSilent: isSilent)) }
        }
    }
}

struct CorrectionView: View {
    private let page: IncidentPage
    private let send: Send
    @State private var start: Date
    @State private var minutes: UInt32?

    init(page: IncidentPage, send: @escaping Send) {
        self.page = page
        self.send = send
        _start = State(initialValue: page.start.time)
        _minutes = State(initialValue: page.minutes)
    }

    var body: some View {
        Page(title: words("incident-correct")) {
            Panel { WhenLines(start: $start, minutes: $minutes) }
            MainButton(text: words("correct-save")) { send(.correct(incident: page.card.id, start, minutes: minutes)) }
            if page.isCorrected {
                SideButton(text: words("correct-undo")) { send(.undoCorrection(incident: page.card.id)) }
            }
        }
    }
}

private struct WhenLines: View {
    @Binding var start: Date
    @Binding var minutes: UInt32?

    var body: some View {
        DatePicker(words("add-day"), selection: $start, in: ...Date.now, displayedComponents: .date)
        DatePicker(words("add-when"), selection: $start, displayedComponents: .hourAndMinute)
        let typed = Binding(get: { minutes.map { String($0) } ?? "" }, set: { minutes = UInt32($0) })
        TextField(words("add-minutes"), text: typed).textFieldStyle(.roundedBorder).keyboardType(.numberPad)
    }
}
