import Care
import Heedful
import SwiftUI

struct SettingsView: View {
    let isListening: Bool
    @EnvironmentObject private var model: AppModel
    @State private var isPicking = false
    @State private var picksFolder = false

    var body: some View {
        Page(title: words("tab-settings")) {
            Watching(read: { try $0.setup }) { setup in
                VStack(alignment: .leading, spacing: 16) {
                    Heading(words("settings-alerts"))
                    Panel { alerts(setup.settings) }
                    Panel { advice(setup.settings) }
                    Heading(words("settings-phones"))
                    Panel { phones(setup) }
                }
            }
            Heading(words("settings-data"))
            Panel { data }
        }
        .fileImporter(isPresented: $isPicking, allowedContentTypes: [picksFolder ? .folder : .data]) { picked in
            model.attempt {
                if picksFolder { return try await model.care.startDailyCopy(in: picked.get()) }
                try await model.care.merge(picked.get())
                model.message = words("settings-merged")
            }
        }
    }

    @ViewBuilder
    private func alerts(_ settings: AlertSettings) -> some View {
        Note(words("settings-sensitivity"))
        ForEach(Sensitivity.allCases, id: \.self) { level in
            Chip(text: words("sensitivity-\(level)"), isChosen: settings.sensitivity == level) {
                model.configure { $0.settings.sensitivity = level }
            }
        }
        toggle(words("settings-quiet"), words("settings-quiet-text"), settings.quietHours != nil) {
            $0.quietHours = $1 ? QuietHours(fromMinute: 22 * 60, untilMinute: 7 * 60) : nil
        }
        if let hours = settings.quietHours {
            TimeLine(text: words("settings-quiet-from"), minute: hours.fromMinute) { minute in
                model.configure { $0.settings.quietHours?.fromMinute = minute }
            }
            TimeLine(text: words("settings-quiet-until"), minute: hours.untilMinute) { minute in
                model.configure { $0.settings.quietHours?.untilMinute = minute }
            }
        }
        toggle(words("settings-heads-up"), words("settings-heads-up-text"), settings.headsUp) { $0.headsUp = $1 }
    }

    @ViewBuilder
    private func advice(_ settings: AlertSettings) -> some View {
        SavedField(label: words("settings-advice"), text: settings.messages[.sustained] ?? "") { text in
            model.configure { $0 = withAdvice(setup: $0, advice: String(text.prefix(500))) }
        }
        Note(words("settings-advice-text"))
        if isListening { LineButton(text: words("settings-test")) { model.act { try $0.testAlert() } } }
        link(words("settings-teach"), to: .teach)
    }

    @ViewBuilder
    private func phones(_ setup: Setup) -> some View {
        let place = words(setup.staysWithChild ? "place-with-child" : "place-with-me")
        link(words("check-title"), to: .check(firstRun: false))
        if isListening {
            Text(place)
            Note(words("settings-stop-first"))
        } else {
            link(words("place-title"), place, to: .placement(firstRun: false))
            link(words("pair-title"), to: .pairing(staysWithChild: setup.staysWithChild, firstRun: false))
            if !setup.routes.isEmpty {
                DangerButton(
                    text: words("settings-remove-phones", setup.routes.count),
                    question: words("settings-remove-question"),
                    detail: words("settings-remove-text"), confirm: words("settings-remove")
                ) { model.configure { ($0.routes, $0.staysWithChild) = ([], false) } }
            }
        }
    }

    private func switchCopy(_ isOn: Bool) {
        if isOn {
            (picksFolder, isPicking) = (true, true)
        } else {
            model.attempt { try await model.care.stopDailyCopy() }
        }
    }

    @ViewBuilder private var data: some View {
        let read: @Sendable (Session) throws -> CopyState? = { [copy = model.care.dailyCopy] _ in try copy.state }
        Watching(read: read) { state in
            Toggle(isOn: Binding(get: { state != nil }, set: { switchCopy($0) })) {
                VStack(alignment: .leading) {
                    Text(words("settings-copy"))
                    Note(state?.text ?? words("settings-copy-text"))
                }
            }
        }
        LineButton(text: words("settings-merge"), detail: words("settings-merge-text")) {
            (picksFolder, isPicking) = (false, true)
        }
        LineButton(text: words("settings-move"), detail: words("settings-move-text")) {
            model.share { try await model.care.transferFile() }
        }
        link(words("settings-about"), to: .about)
        DangerButton(
            text: words("settings-erase"), question: words("settings-erase-question"),
            detail: words("settings-erase-text")
        ) {
            model.goHome()
            model.attempt { try await model.care.eraseEverything() }
        }
    }

    private func link(_ text: String, _ detail: String? = nil, to screen: Screen) -> some View {
        LineButton(text: text, detail: detail) { model.stack.append(screen) }
    }

    private func toggle(
        _ text: String, _ detail: String, _ isOn: Bool, set: @escaping @Sendable (inout AlertSettings, Bool) -> Void
    ) -> some View {
        Toggle(isOn: Binding(get: { isOn }, set: { value in model.configure { set(&$0.settings, value) } })) {
            VStack(alignment: .leading) {
                Text(text)
                Note(detail)
            }
        }
    }
}
