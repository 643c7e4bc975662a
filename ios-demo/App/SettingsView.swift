import Care
import Heedful
import SwiftUI

struct SettingsView: View {
    let setup: Setup
    /// Nil while the daily copy is switched off.
    let copy: CopyState?
    let isListening: Bool
    let send: Send
    @State private var isPicking = false
    @State private var picksFolder = false

    var body: some View {
        Page(title: words("tab-settings")) {
            Heading(words("settings-alerts"))
            Panel { alerts(setup.settings) }
            Panel { advice }
            Heading(words("settings-phones"))
            Panel { phones }
            Heading(words("settings-data"))
            Panel { data }
        }
        .fileImporter(isPresented: $isPicking, allowedContentTypes: [picksFolder ? .folder : .data]) {
            send(picksFolder ? .copyDaily(to: $0) : .merge($0))
        }
    }

    @ViewBuilder
    private func alerts(_ settings: AlertSettings) -> some View {
        Note(words("settings-sensitivity"))
        ForEach(Sensitivity.allCases, id: \.self) { level in
            Chip(text: words("sensitivity-\(level)"), isChosen: settings.sensitivity == level) {
                send(.configure { $0.settings.sensitivity = level })
            }
        }
        toggle(words("settings-quiet"), words("settings-quiet-text"), settings.quietHours != nil) {
            $0.quietHours = $1 ? QuietHours(fromMinute: 22 * 60, untilMinute: 7 * 60) : nil
        }
        if let hours = settings.quietHours {
            TimeLine(text: words("settings-quiet-from"), minute: hours.fromMinute) { minute in
                send(.configure { $0.settings.quietHours?.fromMinute = minute })
            }
            TimeLine(text: words("settings-quiet-until"), minute: hours.untilMinute) { minute in
                send(.configure { $0.settings.quietHours?.untilMinute = minute })
            }
        }
        toggle(words("settings-heads-up"), words("settings-heads-up-text"), settings.headsUp) { $0.headsUp = $1 }
    }

    @ViewBuilder private var advice: some View {
        SavedField(label: words("settings-advice"), text: setup.settings.messages[.sustained] ?? "") { text in
            send(.configure { $0 = withAdvice(setup: $0, advice: String(text.prefix(500))) })
        }
        Note(words("settings-advice-text"))
        if isListening { LineButton(text: words("settings-test")) { send(.testAlert) } }
        link(words("settings-teach"), to: .teach)
    }

    @ViewBuilder private var phones: some View {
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
                ) { send(.configure { ($0.routes, $0.staysWithChild) = ([], false) }) }
            }
        }
    }

    @ViewBuilder private var data: some View {
        SwitchLine(text: words("settings-copy"), detail: copy?.text ?? words("settings-copy-text"), isOn: copy != nil) {
            if $0 { (picksFolder, isPicking) = (true, true) } else { send(.stopDailyCopy) }
        }
        LineButton(text: words("settings-merge"), detail: words("settings-merge-text")) {
            (picksFolder, isPicking) = (false, true)
        }
        LineButton(text: words("settings-move"), detail: words("settings-move-text")) { send(.exportFile) }
        link(words("settings-about"), to: .about)
        DangerButton(
            text: words("settings-erase"), question: words("settings-erase-question"),
            detail: words("settings-erase-text")
        ) { send(.eraseEverything) }
    }

    private func link(_ text: String, _ detail: String? = nil, to screen: Screen) -> some View {
        LineButton(text: text, detail: detail) { send(.open(screen)) }
    }

    private func toggle(
        _ text: String, _ detail: String, _ isOn: Bool, set: @escaping @Sendable (inout AlertSettings, Bool) -> Void
    ) -> some View {
        SwitchLine(text: text, detail: detail, isOn: isOn) { value in send(.configure { set(&$0.settings, value) }) }
    }
}
