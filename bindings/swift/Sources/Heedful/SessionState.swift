/// How things stand in a ``Session``.
public typealias SessionState = SessionSnapshot

/// A reason not to rely on the phone as it is.
public typealias Warning = WarningKind

extension Warning {
    /// A sentence to show.
    public var text: String { warningText(warning: self) }
}
