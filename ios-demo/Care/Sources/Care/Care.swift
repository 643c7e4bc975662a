import Foundation
import Heedful

/// The views' way to the session, whose calls must stay off the main actor. It needs no SwiftUI, so it runs on Linux.
public final class Care: Sendable {
    public let phone: HeedfulPhone
    public let dailyCopy: DailyCopy
    private let exports: URL
    private let queue = DispatchQueue(label: "care")

    public var session: Session { phone.session }

    /// `exports` is a folder for the files that are shared, and `dailyCopy` a file in which to note where copies go.
    public init(phone: HeedfulPhone, exports: URL, dailyCopy: URL) {
        (self.phone, self.exports, self.dailyCopy) = (phone, exports, DailyCopy(mark: dailyCopy))
    }

    /// Queues a call, in order with all others, so that the last thing typed is the last thing saved.
    public func enqueue<Value: Sendable>(
        _ call: @escaping @Sendable (Session) throws -> Value,
        done: @escaping @Sendable (Result<Value, any Error>) -> Void
    ) {
        queue.async { [session] in done(Result { try call(session) }) }
    }

    public func run<Value: Sendable>(_ call: @escaping @Sendable (Session) throws -> Value) async throws -> Value {
        try await withCheckedThrowingContinuation { waiting in enqueue(call) { waiting.resume(with: $0) } }
    }

    /// Gives `show` what `read` finds, again and again, until the task is cancelled. Nothing is shared between two
    /// watches, so a view that comes back simply begins another.
    public func watch<Value: Sendable>(
        every seconds: Double, isolation: isolated (any Actor)? = #isolation,
        _ read: @escaping @Sendable (Session) throws -> Value, show: (Result<Value, any Error>) -> Void
    ) async {
        while !Task.isCancelled {
            do { show(.success(try await run(read))) } catch { show(.failure(error)) }
            try? await Task.sleep(for: .seconds(seconds))
        }
    }

    /// Does what the home screen's main button says.
    public func perform(_ action: HomeAction) async throws {
        switch action {
        case .start: try await phone.start()
        case .snooze: try await run { try $0.snooze() }
        case .endSnooze: try await run { try $0.snooze(for: 0) }
        case .retryMicrophone: session.retryMicrophone()
        case .stopDemo: await phone.stop()
        }
    }

    /// "You missed one just now." Returns a sentence that says what came of it.
    public func missedOne() async throws -> String { try await run { try $0.missedOne() } }

    /// Saves where the phone will be. It returns false, and saves nothing, if a second phone must be paired first.
    public func place(withChild: Bool) async throws -> Bool {
        try await run { session in
            if try withChild && session.setup.routes.isEmpty { return false }
            try session.configure { $0.staysWithChild = withChild }
            return true
        }
    }

    public func pair(_ route: Route, staysWithChild: Bool) async throws {
        try await run { session in
            let paired = try withPhone(setup: session.setup, route: route)
            try session.configure { ($0.routes, $0.staysWithChild) = (paired.routes, staysWithChild) }
        }
    }

    public func reportFile(_ days: DayRange) async throws -> URL {
        try await export("heedful-report.html") {
            try Data($0.storage.journal.reportHtml(days: days, title: nil).utf8).write(to: $1)
        }
    }

    public func tableFile(_ days: DayRange) async throws -> URL {
        try await export("heedful-incidents.csv") {
            try $0.storage.journal.exportCsv(table: .incidents, days: days).write(to: $1)
        }
    }

    public func transferFile() async throws -> URL {
        try await export("heedful.heedful") { try $0.exportTransfer(to: $1) }
    }

    /// Returns the incident's id.
    public func addSeen(_ start: Date, minutes: UInt32?, isSilent: Bool) async throws -> String {
        try await run {
            try $0.storage.journal.addIncident(
                start: start, utcOffsetSeconds: Int32(TimeZone.current.secondsFromGMT(for: start)),
                duration: minutes.map { TimeInterval($0) * 60 }, silent: isSilent)
        }
    }

    /// Merges in the file that another home's phone saved.
    public func merge(_ file: URL) async throws {
        try await run { session in try withAccess(to: file) { try session.storage.journal.mergeFile(path: file.path) } }
    }

    public func startDailyCopy(in folder: URL) async throws {
        try await run { [self] in try dailyCopy.save($0, in: folder, by: copyScratch) }
    }

    public func stopDailyCopy() async throws { try await run { [dailyCopy] _ in dailyCopy.stop() } }

    /// Saves each copy as it falls due, until the task is cancelled. The settings show a failure that lasts.
    public func keepDailyCopy(checkingEvery seconds: Double = 600) async {
        await watch(every: seconds, { [self] in try dailyCopy.saveIfDue($0, by: copyScratch) }, show: { _ in })
    }

    /// Apart from the exports, which a copy must not take away while one is being shared.
    private var copyScratch: URL { exports.appendingPathExtension("copy") }

    /// Removes the file that was last shared.
    public func removeExports() { queue.async { [exports] in try? FileManager.default.removeItem(at: exports) } }

    public func eraseEverything() async throws {
        removeExports()
        try await stopDailyCopy()
        try await phone.eraseEverything()
    }

    private func export(_ name: String, write: @escaping @Sendable (Session, URL) throws -> Void) async throws -> URL {
        removeExports()
        return try await run { [exports] session in
            try FileManager.default.createDirectory(at: exports, withIntermediateDirectories: true)
            let file = exports.appendingPathComponent(name)
            try write(session, file)
            return file
        }
    }
}
