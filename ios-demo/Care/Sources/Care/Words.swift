import Foundation
import Heedful

/// The catalogue's text for `key`.
public func words(_ key: String, _ count: Int? = nil) -> String { words(key: key, count: count.map(Int32.init)) }

/// A failure in a parent's words. Only some messages are meant for them; the rest can name files.
public func explain(_ failure: any Error) -> String {
    switch failure {
    case HeedfulError.BadRoute, HeedfulError.NotLearned, HeedfulError.BadArgument:
        asSentence(phrase: failure.localizedDescription)
    case HeedfulError.Storage: words("failure-storage")
    case SessionError.notListening: words("failure-not-listening")
    case SessionError.permissionDenied: words("home-not-allowed")
    case SessionError.microphoneUnavailable: words("failure-microphone")
    default: words("failure")
    }
}

extension Date {
    /// Its local day, as in `2026-03-14`.
    public var isoDay: String { formatted(Date.ISO8601FormatStyle(timeZone: .current).year().month().day()) }
}
