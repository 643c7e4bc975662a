import Foundation
import Heedful

/// The way to the session and the app's files, whose calls must stay off the main actor.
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

    /// Queues a call before it leaves the caller's actor, so that the last thing typed is the last thing saved.
    func run<Value: Sendable>(
        isolation: isolated (any Actor)? = #isolation, _ call: @escaping @Sendable (Session) throws -> Value
    ) async throws -> Value {
        try await withCheckedThrowingContinuation { waiting in
            queue.async { [session] in waiting.resume(with: Result { try call(session) }) }
        }
    }

    func reportFile(_ days: DayRange) async throws -> URL {
        try await export("heedful-report.html") {
            try Data($0.storage.journal.reportHtml(days: days, title: nil).utf8).write(to: $1)
        }
    }

    func tableFile(_ days: DayRange) async throws -> URL {
        try await export("heedful-incidents.csv") {
            try $0.storage.journal.exportCsv(table: .incidents, days: days).write(to: $1)
        }
    }

    func transferFile() async throws -> URL {
        try await export("heedful.heedful") { try $0.exportTransfer(to: $1) }
    }

    func startDailyCopy(in folder: URL) async throws {
        try await run { [self] in try dailyCopy.save($0, in: folder, by: copyScratch) }
    }

    func stopDailyCopy() async throws { try await run { [dailyCopy] _ in dailyCopy.stop() } }

    /// Saves each copy as it falls due, until the task is cancelled. The settings show a failure that lasts.
    public func keepDailyCopy() async {
        repeat {
            try? await run { [self] in try dailyCopy.saveIfDue($0, by: copyScratch) }
        } while (try? await Task.sleep(for: .seconds(copyCheckInterval()))) != nil
    }

    /// Apart from the exports, which a copy must not take away while one is being shared.
    private var copyScratch: URL { exports.appendingPathExtension("copy") }

    /// Removes the file that was last shared.
    public func removeExports() { queue.async { [exports] in try? FileManager.default.removeItem(at: exports) } }

    func eraseEverything() async throws {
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
