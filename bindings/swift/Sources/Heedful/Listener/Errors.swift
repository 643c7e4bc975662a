import Foundation

extension HeedfulError: LocalizedError {
    public var errorDescription: String? {
        switch self {
        case .BadModel(let message), .BadSettings(let message), .BadRoute(let message), .BadAudio(let message),
            .BadArgument(let message), .NoSuchEpisode(let message), .Storage(let message), .NotLearned(let message),
            .Stopped(let message), .Fault(let message):
            message
        }
    }
}

/// Why a ``Listener`` could not start, or a session refused a call.
public enum SessionError: LocalizedError, Equatable {
    /// The user has not allowed the microphone.
    case permissionDenied
    /// The microphone is missing, busy or broken.
    case microphoneUnavailable(String)
    /// The call needs a session that is listening.
    case notListening
    /// The session has been closed.
    case closed

    public var errorDescription: String? {
        switch self {
        case .permissionDenied: "the app is not allowed to use the microphone"
        case .microphoneUnavailable(let why): "the microphone cannot be opened: \(why)"
        case .notListening: "Heedful is not listening"
        case .closed: "the session is closed"
        }
    }
}
