import Foundation

/// What a ``Session`` keeps, in one folder that is left out of backups and stays writable while the phone is locked.
///
/// Every call may block on the disk.
public final class Storage: Sendable {
    let openJournal = Locked<Journal?>(nil)
    private let folder: URL
    private let core: SessionCore
    private let loadModel: @Sendable () throws -> Model
    private let loadedModel = Locked<Model?>(nil)

    init(folder: URL, core: SessionCore, loadModel: @escaping @Sendable () throws -> Model) {
        (self.folder, self.core, self.loadModel) = (folder, core, loadModel)
    }

    /// The setup that was saved last, or nil on the first run.
    public var savedSetup: Setup? {
        get throws { try core.savedSetup() }
    }

    /// The record of episodes and alerts. It can be read and annotated while listening.
    public var journal: Journal {
        get throws { try openJournal.once { try prepared { try Journal(path: core.journalPath()) } } }
    }

    /// What has been learned on this phone. A running monitor follows changes to it within 5 s.
    public var profile: Profile {
        get throws { Profile(path: core.profilePath(), model: try model) }
    }

    var model: Model {
        get throws { try loadedModel.once(loadModel) }
    }

    /// Runs a call that may create files. They take their protection and their exclusion from backups from the folder.
    func prepared<Value>(_ call: () throws -> Value) throws -> Value {
        var attributes: [FileAttributeKey: Any] = [.posixPermissions: 0o700]
        #if os(iOS)
        attributes[.protectionKey] = FileProtectionType.completeUntilFirstUserAuthentication
        #endif
        try FileManager.default.createDirectory(at: folder, withIntermediateDirectories: true)
        try FileManager.default.setAttributes(attributes, ofItemAtPath: folder.path)
        #if canImport(Darwin)
        var (url, values) = (folder, URLResourceValues())
        values.isExcludedFromBackup = true
        try url.setResourceValues(values)
        #endif
        return try call()
    }
}
