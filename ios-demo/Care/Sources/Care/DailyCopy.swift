import Foundation
import Heedful

/// Saves the file for a new phone, every day, to the folder that the family chose.
public struct DailyCopy: Sendable {
    /// It names the folder, and was written when the last copy was.
    let mark: URL

    /// Nil while it is switched off.
    public var state: CopyState? {
        get throws {
            guard let attributes = try? FileManager.default.attributesOfItem(atPath: mark.path) else { return nil }
            return try copyState(saved: attributes[.modificationDate] as? Date, utcOffsetSeconds: utcOffsetSeconds())
        }
    }

    func saveIfDue(_ session: Session, by scratch: URL) throws {
        guard try state?.isDue == true else { return }
        #if canImport(Darwin)
        var isStale = false
        let folder = try URL(resolvingBookmarkData: Data(contentsOf: mark), bookmarkDataIsStale: &isStale)
        #else
        let folder = URL(fileURLWithPath: try String(contentsOf: mark, encoding: .utf8))
        #endif
        try save(session, in: folder, by: scratch)
    }

    func save(_ session: Session, in folder: URL, by scratch: URL) throws {
        try? FileManager.default.removeItem(at: scratch)
        defer { try? FileManager.default.removeItem(at: scratch) }
        try session.exportTransfer(to: scratch)
        try withAccess(to: folder) { folder in
            try Data(contentsOf: scratch).write(
                to: folder.appendingPathComponent("heedful-copy.heedful"), options: .atomic)
            #if canImport(Darwin)
            let name = try folder.bookmarkData()
            #else
            let name = Data(folder.path.utf8)
            #endif
            try FileManager.default.createDirectory(
                at: mark.deletingLastPathComponent(), withIntermediateDirectories: true)
            try name.write(to: mark)
        }
    }

    /// The last copy stays where it is.
    func stop() { try? FileManager.default.removeItem(at: mark) }
}

/// What the system's picker gave can be used only so.
func withAccess(to picked: URL, _ use: (URL) throws -> Void) rethrows {
    #if canImport(Darwin)
    let isScoped = picked.startAccessingSecurityScopedResource()
    defer { if isScoped { picked.stopAccessingSecurityScopedResource() } }
    #endif
    try use(picked)
}
