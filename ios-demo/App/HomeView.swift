import Care
import Heedful
import SwiftUI

struct HomeView: View {
    let home: HomeState
    let isAway: Bool?
    let wasRefused: Bool
    let send: Send

    var body: some View {
        GeometryReader { space in
            ScrollView {
                VStack(spacing: 12) {
                    ForEach(home.alerts, id: \.id) { AlertPanel(alert: $0, send: send) }
                    if wasRefused { ProblemView(text: words("home-not-allowed"), needsSettings: true) }
                    ForEach(home.warnings, id: \.text) {
                        ProblemView(text: $0.text, needsSettings: $0.needsSystemSettings)
                    }
                    StatePanel(look: home.look, title: home.title, detail: home.detail, level: home.level)
                    if let input = home.input { Note(input) }
                    buttons
                }
                .padding().frame(minHeight: space.size.height)
            }
        }
    }

    @ViewBuilder private var buttons: some View {
        // An alert's own answers are the main action while it is open.
        if home.action != .snooze || home.alerts.isEmpty {
            MainButton(text: home.actionLabel) { send(.perform(home.action)) }
        }
        if home.isListening {
            Button(words("home-missed")) { send(.missedOne) }.buttonStyle(.bordered).frame(minHeight: 44)
            if let isAway { AwaySwitch(isAway: isAway, send: send) }
            DangerButton(
                text: words("home-stop"), question: words("home-stop-question"), detail: words("home-off-detail"),
                confirm: words("notice-stop")
            ) { send(.stop) }
        } else if home.look == .off {
            SideButton(text: words("home-play-demo")) { send(.playDemo) }
        }
    }
}

/// The state by its colour, its sign and its words, each of which tells it alone.
struct StatePanel: View {
    let look: HomeLook
    let title: String
    var detail: String?
    var level: Float?

    var body: some View {
        VStack(spacing: 12) {
            Image(systemName: look.sign).font(.system(size: 96)).accessibilityHidden(true)
            Text(title).font(.largeTitle.bold())
            if let detail { Text(detail) }
            if let level {
                ProgressView(value: level) { Text(words("home-sound-level")).font(.caption) }
                    .tint(look.ink).frame(width: 160).accessibilityHidden(true)
            }
        }
        .multilineTextAlignment(.center).foregroundColor(look.ink)
        .padding(20).frame(maxWidth: .infinity, maxHeight: .infinity)
        .background(look.background, in: RoundedRectangle(cornerRadius: 28))
        .accessibilityElement(children: .combine)
        .onChange(of: title) { UIAccessibility.post(notification: .announcement, argument: $0) }
    }
}

private struct AlertPanel: View {
    let alert: AlertCard
    let send: Send

    var body: some View {
        VStack(alignment: .leading, spacing: 8) {
            Text(alert.time).font(.subheadline)
            Text(alert.title).font(.title.bold())
            Text(alert.text)
            ForEach(alert.answers, id: \.action) { answer in
                if answer == alert.answers.first {
                    MainButton(text: answer.label) { send(.respond(alert, answer.action)) }.foregroundColor(.white)
                } else {
                    SideButton(text: answer.label) { send(.respond(alert, answer.action)) }
                }
            }
        }
        .foregroundColor(HomeLook.heard.ink).tint(HomeLook.heard.ink).padding(20)
        .background(HomeLook.heard.background, in: RoundedRectangle(cornerRadius: 28))
    }
}

/// Away from the home screen, an open alert is a strip that leads there.
struct AlertStrip: View {
    let alert: AlertCard?
    let send: Send

    var body: some View {
        if let alert {
            LineButton(text: alert.title) { send(.goHome) }
                .font(.headline).foregroundColor(HomeLook.heard.ink).padding(.horizontal)
                .background(HomeLook.heard.background)
        }
    }
}

extension HomeLook {
    var sign: String {
        switch self {
        case .off: "power"
        case .starting: "ellipsis"
        case .listening: "waveform"
        case .heard: "exclamationmark.circle.fill"
        case .cannotHear, .interrupted: "mic.slash.fill"
        case .snoozed: "moon.fill"
        }
    }

    var background: Color {
        switch self {
        case .off, .starting: Color(.secondarySystemBackground)
        case .listening: Color(red: 0.12, green: 0.39, blue: 0.41)
        case .heard: Color(red: 1, green: 0.76, blue: 0.28)
        case .cannotHear, .interrupted: Color(red: 0.7, green: 0.15, blue: 0.12)
        case .snoozed: Color(red: 0.24, green: 0.23, blue: 0.48)
        }
    }

    var ink: Color {
        switch self {
        case .off, .starting: .primary
        case .heard: Color(red: 0.17, green: 0.11, blue: 0)
        default: .white
        }
    }
}
