/// What a ``Session`` needs of the phone, apart from its microphone. No call may block.
public protocol Device: Sendable {
    /// Whether a notification would reach the user.
    var canNotify: Bool { get }
    /// Whether an alert would make no sound.
    var isMuted: Bool { get }
    /// The battery's charge, unless it is charging.
    var batteryPercent: Int32? { get }

    /// Shows a notification after its delay, in place of any on the same topic, shown or waiting.
    func show(_ notice: Notice)
    /// Removes the notification on this topic, shown or waiting.
    func withdraw(_ topic: NoticeTopic)
    /// The setup has changed, and with it perhaps whether the system may make sounds while Heedful records.
    func allowSounds(_ allowed: Bool)
}

extension Device {
    public var isMuted: Bool { false }
    public func allowSounds(_ allowed: Bool) {}
}

extension NoticeTopic {
    /// The topic of a notification with this identifier, if it is one of Heedful's.
    public init?(identifier: String) {
        guard let topic = Self.allCases.first(where: { $0.identifier == identifier }) else { return nil }
        self = topic
    }

    /// The notification's identifier.
    public var identifier: String { "heedful.\(self)" }
}
