import Foundation
import Heedful

/// The whole app, without its drawing.
@Backstage
public final class CareApp {
    /// What the view is asked to do.
    public enum Update: Sendable {
        case draw(Page)
        case shareFile(URL)
        case shareText(String)
        case preview(URL)
        case openSystemSettings
    }

    /// For the one view to read.
    public nonisolated let updates: AsyncStream<Update>

    nonisolated let phone: HeedfulPhone
    nonisolated let view: AsyncStream<Update>.Continuation
    private nonisolated let exports: URL
    private nonisolated let actions = AsyncStream.makeStream(of: Row.Action.self)
    private nonisolated let rootId = UUID()
    private var stack: [(id: UUID, screen: any Screen)] = []
    /// What the last action has to say. It stays until the next.
    private var outcome: [Row] = []

    var session: Session { phone.session }
    var journal: Journal {
        get throws { try session.storage.journal }
    }

    /// Files to be shared are written into the folder `exports`, which the app empties.
    public nonisolated init(phone: HeedfulPhone, exports: URL) {
        (updates, view) = AsyncStream.makeStream()
        self.phone = phone
        self.exports = exports
    }

    /// Queues a row's callback. They run in order, and each is followed by a new page.
    public nonisolated func send(_ action: @escaping Row.Action) { actions.continuation.yield(action) }

    /// Serves ``send(_:)`` for as long as the app lives.
    public func run() async {
        for await action in actions.stream {
            await act(action)
            view.yield(.draw(page()))
        }
    }

    /// Keeps the meters moving, until it is cancelled.
    public func animate() async {
        session.setMetering(true)
        defer { session.setMetering(false) }
        view.yield(.draw(page()))
        while (try? await Task.sleep(for: .milliseconds(200))) != nil {
            if stack.isEmpty { view.yield(.draw(page())) }
        }
    }

    public func back() { _ = stack.popLast() }

    func page() -> Page {
        let (id, canGoBack) = (stack.last?.id ?? rootId, !stack.isEmpty)
        do {
            let screen: any Screen = try stack.last?.screen ?? root()
            return Page(id: id, title: screen.title, canGoBack: canGoBack, rows: outcome + (try screen.rows(self)))
        } catch {
            // Without this way out, a damaged file would lock the caregiver out for good.
            let rows = [warning(error), link("Erase everything") { Erase() }]
            return Page(id: id, title: "Something is wrong", canGoBack: canGoBack, rows: rows)
        }
    }

    func act(_ action: Row.Action) async {
        outcome = []
        do {
            try await action()
        } catch {
            outcome = [warning(error)]
            if error as? SessionError == .permissionDenied { outcome.append(systemSettingsButton) }
        }
    }

    func open(_ screen: any Screen) { stack.append((UUID(), screen)) }

    func link(_ label: String, _ screen: @escaping @Backstage @Sendable () throws -> any Screen) -> Row {
        .button(label) { self.open(try screen()) }
    }

    func goHome() { stack = [] }

    func say(_ text: String) { outcome = [.text(text, .status)] }

    func warning(_ error: any Error) -> Row { .text(sentence(error.localizedDescription), .warning) }

    var systemSettingsButton: Row {
        .button("Open the system settings") { self.view.yield(.openSystemSettings) }
    }

    /// Writes a file in place of the last one.
    func export(_ name: String, _ contents: Data) throws -> URL {
        try eraseExports()
        try FileManager.default.createDirectory(at: exports, withIntermediateDirectories: true)
        let file = exports.appendingPathComponent(name)
        try contents.write(to: file)
        return file
    }

    func eraseExports() throws {
        if FileManager.default.fileExists(atPath: exports.path) { try FileManager.default.removeItem(at: exports) }
    }

    private func root() throws -> any Screen {
        if try session.storage.savedSetup == nil { About(isFirstRun: true) } else { Home() }
    }
}
