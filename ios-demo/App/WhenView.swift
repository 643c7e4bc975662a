import Care
import Heedful
import SwiftUI

struct AddIncidentView: View {
    @EnvironmentObject private var model: AppModel
    @State private var start = Date.now
    @State private var minutes: UInt32?
    @State private var isSilent = false

    var body: some View {
        Page(title: words("history-add")) {
            Panel {
                WhenLines(start: $start, minutes: $minutes)
                Toggle(words("add-silent"), isOn: $isSilent)
            }
            MainButton(text: words("add-confirm")) {
                model.attempt {
                    model.stack = [.incident(try await model.care.addSeen(start, minutes: minutes, isSilent: isSilent))]
                }
            }
        }
    }
}

struct CorrectionView: View {
    let id: String

    var body: some View {
        Page(title: words("incident-correct")) {
            Watching(read: { [id] in try $0.storage.journal.incidentPage(utcOffsetSeconds: utcOffsetSeconds(), id: id) }
            ) {
                CorrectionForm(id: id, isCorrected: $0.isCorrected, start: $0.start.time, minutes: $0.minutes)
            }
        }
    }
}

private struct CorrectionForm: View {
    let id: String
    let isCorrected: Bool
    @State var start: Date
    @State var minutes: UInt32?
    @EnvironmentObject var model: AppModel

    var body: some View {
        VStack(spacing: 16) {
            Panel { WhenLines(start: $start, minutes: $minutes) }
            MainButton(text: words("correct-save")) {
                save { [id, start, minutes] in try $0.storage.journal.saveTime(id: id, start: start, minutes: minutes) }
            }
            if isCorrected {
                Button(words("correct-undo")) {
                    save { [id] in try $0.storage.journal.correctIncident(id: id, start: nil, duration: nil) }
                }
            }
        }
    }

    private func save(_ change: @escaping @Sendable (Session) throws -> Void) {
        model.attempt {
            try await model.care.run(change)
            model.back()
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
