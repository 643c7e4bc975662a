import Care
import Heedful
import SwiftUI

@main
struct DemoApp: App {
    // Made while the app launches, so that Heedful gets a button press that woke it.
    private let care = Care(
        phone: .shared, exports: URL.temporaryDirectory.appending(path: "exports"),
        dailyCopy: URL.applicationSupportDirectory.appending(path: "daily-copy"))

    init() {
        // Listening keeps the process alive, so this goes on in the background too.
        Task.detached { [care] in await care.keepDailyCopy() }
        // For a script that starts the app on a simulator and cannot tap.
        if CommandLine.arguments.contains("--play-demo") {
            Task.detached {
                let session = HeedfulPhone.shared.session
                let events = session.events()
                try session.playDemo()
                for await case .alertRaised(let alert) in events { NSLog("Heedful alert: %@", alert.title) }
            }
        }
    }

    var body: some Scene {
        WindowGroup { RootView(model: AppModel(care: care)) }
    }
}

/// The whole app, as a function of the session's state and of where the caregiver is.
struct RootView: View {
    @StateObject var model: AppModel

    var body: some View {
        NavigationStack(path: $model.stack) {
            Watching(every: 0.2, read: { ($0.readiness, $0.home) }) { readiness, home in
                switch readiness {
                case .firstRun: WelcomeView()
                case .damaged, .tooNew: UnreadableView(isTooNew: readiness == .tooNew)
                case .ready: tabs(home)
                }
            }
            .navigationDestination(for: Screen.self, destination: opened)
        }
        .safeAreaInset(edge: .top, spacing: 0) { if !model.stack.isEmpty || model.tab != .home { AlertStrip() } }
        .tint(.heedful)
        .environmentObject(model)
        .sheet(item: $model.shared, onDismiss: model.care.removeExports) { $0 }
        .alert(model.message ?? "", isPresented: model.showsMessage) { Button(words("dismiss")) {} }
    }

    private func tabs(_ home: HomeState) -> some View {
        TabView(selection: $model.tab) {
            HomeView(home: home).tabItem { Label(words("tab-home"), systemImage: "house") }.tag(AppTab.home)
            HistoryView().tabItem { Label(words("tab-history"), systemImage: "list.bullet") }.tag(AppTab.history)
            InsightsView().tabItem { Label(words("tab-insights"), systemImage: "chart.bar") }.tag(AppTab.insights)
            SettingsView(isListening: home.isListening)
                .tabItem { Label(words("tab-settings"), systemImage: "gearshape") }.tag(AppTab.settings)
        }
    }

    @ViewBuilder
    private func opened(_ screen: Screen) -> some View {
        switch screen {
        case .placement(let firstRun): PlacementView(firstRun: firstRun)
        case .pairing(let withChild, let firstRun): PairingView(staysWithChild: withChild, firstRun: firstRun)
        case .check(let firstRun): CheckView(firstRun: firstRun)
        case .incident(let id): IncidentView(id: id)
        case .addIncident: AddIncidentView()
        case .correction(let id): CorrectionView(id: id)
        case .days: DaysView()
        case .presence: PresenceView()
        case .unsure: UnsureView()
        case .teach: TeachView()
        case .about: Page(title: words("settings-about")) { AboutText() }
        }
    }
}
