import Care
import Heedful
import SwiftUI

enum AppTab: Hashable { case home, history, insights, settings }

/// A screen that lies on top of the tabs, or of the welcome.
enum Screen: Hashable {
    case placement(firstRun: Bool)
    case pairing(staysWithChild: Bool, firstRun: Bool)
    case check(firstRun: Bool)
    case incident(String)
    case correction(String)
    case addIncident, days, presence, unsure, teach, about
}

/// Where the caregiver is, and what the last action has to say.
@MainActor
final class AppModel: ObservableObject {
    let care: Care
    @Published var tab = AppTab.home
    @Published var stack: [Screen] = []
    @Published var message: String?
    @Published var shared: ShareSheet?
    /// The last start failed for want of permission.
    @Published var wasRefused = false
    /// Counts the actions, after each of which all that is watched is read again.
    @Published private(set) var actions = 0

    init(care: Care) { self.care = care }

    var showsMessage: Binding<Bool> { Binding(get: { self.message != nil }, set: { _ in self.message = nil }) }

    func goHome() { (stack, tab) = ([], .home) }

    func back() { _ = stack.popLast() }

    func act(_ call: @escaping @Sendable (Session) throws -> Void) {
        care.enqueue(call) { result in Task { @MainActor in self.attempt { try result.get() } } }
    }

    func configure(_ change: @escaping @Sendable (inout Setup) -> Void) { act { try $0.configure(change) } }

    func attempt(_ work: @escaping @MainActor () async throws -> Void) {
        Task {
            do {
                try await work()
            } catch SessionError.permissionDenied {
                wasRefused = true
            } catch {
                message = explain(error)
            }
            actions += 1
        }
    }

    func share(_ make: @escaping @MainActor () async throws -> URL) {
        attempt { self.shared = ShareSheet(file: try await make()) }
    }
}

struct ShareSheet: UIViewControllerRepresentable, Identifiable {
    let id = UUID()
    let file: URL

    func makeUIViewController(context: Context) -> UIActivityViewController {
        UIActivityViewController(activityItems: [file], applicationActivities: nil)
    }

    func updateUIViewController(_ controller: UIActivityViewController, context: Context) {}
}
