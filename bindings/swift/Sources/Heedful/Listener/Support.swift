import Foundation

/// A value that any thread may use.
final class Locked<Value>: @unchecked Sendable {
    private let lock = NSLock()
    private var stored: Value

    init(_ value: Value) { stored = value }

    var value: Value {
        get { update { $0 } }
        set { update { $0 = newValue } }
    }

    func update<Result>(_ body: (inout Value) throws -> Result) rethrows -> Result {
        try lock.withLock { try body(&stored) }
    }

    /// The value, which is made the first time.
    func once<Made>(_ make: () throws -> Made) rethrows -> Made where Value == Made? {
        try update { cached in
            let made = try cached ?? make()
            cached = made
            return made
        }
    }
}

/// Runs a loop that blocks, which must not take one of Swift concurrency's few threads. Wait on `group` to join it.
func spawn(_ name: String, in group: DispatchGroup = .init(), _ body: @escaping @Sendable () -> Void) {
    group.enter()
    let started = DispatchSemaphore(value: 0)
    let thread = Thread {
        // On Linux, a name that is set before `start` has returned is lost.
        started.wait()
        Thread.current.name = name
        body()
        group.leave()
    }
    thread.qualityOfService = .userInitiated
    thread.start()
    started.signal()
}

/// Awaits a call that blocks.
func offloaded<Value: Sendable>(_ call: @escaping @Sendable () throws -> Value) async throws -> Value {
    try await withCheckedThrowingContinuation { continuation in
        DispatchQueue.global(qos: .userInitiated).async { continuation.resume(with: Result(catching: call)) }
    }
}

/// How far this device's clock is ahead of UTC now.
public func utcOffsetSeconds() -> Int32 { Int32(TimeZone.autoupdatingCurrent.secondsFromGMT()) }

/// The generated code traps on a length of time that is negative or not finite.
func checkedLength(_ seconds: TimeInterval) throws -> TimeInterval {
    if (0...1e9).contains(seconds) { return seconds }
    throw HeedfulError.BadArgument(message: "\(seconds) is not a length of time in seconds")
}
