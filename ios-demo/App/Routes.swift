import Care
import Heedful
import QuickLook
import SwiftUI

@MainActor
final class Model: ObservableObject, AppModel {
    let care: Care
    @Published var state = AppState()

    init(care: Care) { self.care = care }
}

/// Gives each view its state, and the model its events. No other view knows the session.
struct RootView: View {
    @StateObject var model: Model

    private var care: Care { model.care }
    private var state: AppState { model.state }
    private var send: Send { { [model] in model.send($0) } }

    var body: some View {
        let isSharing = Binding(get: { state.sharedFile != nil }, set: { _ in model.state.sharedFile = nil })
        let hasMessage = Binding(get: { state.message != nil }, set: { _ in model.state.message = nil })
        NavigationStack(path: $model.state.stack) {
            Watching(care.readiness()) { root($0) }.navigationDestination(for: Screen.self) { opened($0) }
        }
        .safeAreaInset(edge: .top, spacing: 0) {
            if !state.stack.isEmpty || state.tab != .home {
                Watching(care.home()) { AlertStrip(alert: $0.alerts.first, send: send) }
            }
        }
        .tint(.heedful)
        .quickLookPreview($model.state.previewedFile)
        .sheet(isPresented: isSharing, onDismiss: care.removeExports) {
            if let file = state.sharedFile { ShareSheet(file: file) }
        }
        .alert(state.message ?? "", isPresented: hasMessage) { Button(words("dismiss")) {} }
    }

    @ViewBuilder
    private func root(_ readiness: Readiness) -> some View {
        switch readiness {
        case .firstRun: WelcomeView(send: send)
        case .damaged, .tooNew: UnreadableView(isTooNew: readiness == .tooNew, send: send)
        case .ready: Watching(care.home()) { tabs($0) }
        }
    }

    private func tabs(_ home: HomeState) -> some View {
        TabView(selection: $model.state.tab) {
            Watching(care.isAway()) { HomeView(home: home, isAway: $0, wasRefused: state.wasRefused, send: send) }
                .background { Meter(session: care.session) }
                .tabItem { Label(words("tab-home"), systemImage: "house") }.tag(AppTab.home)
            Paged(updates: care.history) { HistoryView(history: $0, send: send, showOlder: $1) }
                .tabItem { Label(words("tab-history"), systemImage: "list.bullet") }.tag(AppTab.history)
            Watching(care.insights()) { InsightsView(insights: $0, send: send) }
                .tabItem { Label(words("tab-insights"), systemImage: "chart.bar") }.tag(AppTab.insights)
            Watching(care.settings(), key: state.copySwitched) {
                SettingsView(setup: $0.setup, copy: $0.copy, isListening: home.isListening, send: send)
            }
            .tabItem { Label(words("tab-settings"), systemImage: "gearshape") }.tag(AppTab.settings)
        }
    }

    @ViewBuilder
    private func opened(_ screen: Screen) -> some View {
        switch screen {
        case .placement(let firstRun): PlacementView(firstRun: firstRun, send: send)
        case .pairing(let withChild, let firstRun):
            PairingView(form: state.form, pairing: state.pairing, withChild: withChild, firstRun: firstRun, send: send)
        case .check(let firstRun):
            Watching(care.checks(hasPlayedCry: state.hasPlayedCry), key: state.hasPlayedCry) {
                CheckView(checks: $0, wasRefused: state.wasRefused, firstRun: firstRun, send: send)
            }
            .background { Meter(session: care.session) }
        case .incident(let id): Watching(care.incident(id)) { IncidentView(page: $0, send: send) }
        case .correction(let id): Watching(care.incident(id)) { CorrectionView(page: $0, send: send) }
        case .addIncident: AddIncidentView(send: send)
        case .days: DaysRoute(care: care, send: send)
        case .presence: Watching(care.presence()) { PresenceView(page: $0, send: send) }
        case .unsure: Paged(updates: care.unsure) { UnsureView(history: $0, send: send, showOlder: $1) }
        case .teach: Watching(care.lessons()) { TeachView(lessons: $0, send: send) }
        case .about: Page(title: words("settings-about")) { AboutText() }
        }
    }
}

/// Draws each update for as long as it can be seen, or says why that failed. It begins again when `key` changes.
private struct Watching<Value: Sendable, Content: View>: View {
    private let updates: () -> Updates<Value>
    private let key: AnyHashable
    private let content: (Value) -> Content
    @Environment(\.scenePhase) private var phase
    @State private var result: Result<Value, any Error>?

    init(
        _ updates: @autoclosure @escaping () -> Updates<Value>, key: AnyHashable = 0,
        @ViewBuilder content: @escaping (Value) -> Content
    ) {
        self.updates = updates
        self.key = key
        self.content = content
    }

    var body: some View {
        ZStack {
            switch result {
            case .success(let value): content(value)
            case .failure(let error): ProblemView(text: explain(error))
            case nil: Color.clear.frame(height: 0)
            }
        }
        .task(id: phase == .background ? nil : key) {
            if phase != .background { for await next in updates() { result = next } }
        }
    }
}

/// A history, and the call that shows more of it.
private struct Paged<Content: View>: View {
    let updates: (UInt32) -> Updates<HistoryState>
    @ViewBuilder let content: (HistoryState, @escaping () -> Void) -> Content
    @State private var pages: UInt32 = 1

    var body: some View { Watching(updates(40 * pages), key: pages) { content($0, { pages += 1 }) } }
}

private struct DaysRoute: View {
    let care: Care
    let send: Send
    @State private var chosen = Date.now

    var body: some View {
        Watching(care.day(chosen.isoDay), key: chosen) {
            DaysView(chosen: $chosen, day: $0.day, page: $0.page, send: send)
        }
    }
}

/// Keeps the sound level fresh while it can be seen, which costs battery.
private struct Meter: View {
    let session: Session
    @Environment(\.scenePhase) private var phase

    var body: some View {
        if phase != .background {
            Color.clear.onAppear { session.setMetering(true) }.onDisappear { session.setMetering(false) }
        }
    }
}

private struct ShareSheet: UIViewControllerRepresentable {
    let file: URL

    func makeUIViewController(context: Context) -> UIActivityViewController {
        UIActivityViewController(activityItems: [file], applicationActivities: nil)
    }

    func updateUIViewController(_ controller: UIActivityViewController, context: Context) {}
}
