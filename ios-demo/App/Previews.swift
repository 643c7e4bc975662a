#if DEBUG
import Care
import Heedful
import SwiftUI

private struct Sample<Content: View>: View {
    @ViewBuilder let content: (Samples) -> Content

    var body: some View {
        if let samples = try? Samples() { content(samples).tint(.heedful) }
    }
}

#Preview("Welcome") { WelcomeView { _ in } }
#Preview("Placement") { PlacementView(firstRun: true) { _ in } }
#Preview("Unreadable") { UnreadableView(isTooNew: false) { _ in } }
#Preview("Pairing") {
    Sample { PairingView(form: $0.form, pairing: try? $0.form.makePairing(), withChild: true, firstRun: true) { _ in } }
}
#Preview("Check") { Sample { CheckView(checks: (.heard, nil, $0.heard), wasRefused: false, firstRun: true) { _ in } } }
#Preview("Home") { Sample { HomeView(home: $0.off, isAway: false, wasRefused: true) { _ in } } }
#Preview("Alert") { Sample { HomeView(home: $0.heard, isAway: false, wasRefused: false) { _ in } } }
#Preview("History") { Sample { HistoryView(history: $0.history, send: { _ in }, showOlder: {}) } }
#Preview("Unsure") { Sample { UnsureView(history: $0.history, send: { _ in }, showOlder: {}) } }
#Preview("Incident") { Sample { IncidentView(page: $0.incident) { _ in } } }
#Preview("Correction") { Sample { CorrectionView(page: $0.incident) { _ in } } }
#Preview("Add") { AddIncidentView { _ in } }
#Preview("Days") { Sample { DaysView(chosen: .constant(.now), day: Date.now.isoDay, page: $0.day) { _ in } } }
#Preview("Presence") { Sample { PresenceView(page: $0.presence) { _ in } } }
#Preview("Insights") { Sample { InsightsView(insights: $0.insights) { _ in } } }
#Preview("Settings") { SettingsView(setup: defaultSetup(), copy: nil, isListening: false) { _ in } }
#Preview("Teach") { TeachView(lessons: .success([words("taught-happy")])) { _ in } }
#endif
