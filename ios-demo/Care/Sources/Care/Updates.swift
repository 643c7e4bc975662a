import Foundation
import Heedful

/// A state now, and whenever Rust says that it has changed. Each reader needs its own.
public typealias Updates<Value: Sendable> = AsyncStream<Result<Value, any Error>>

/// How the two checks stand. One that has not begun is nil.
public typealias Checks = (cry: CheckResult?, distance: CheckResult?, home: HomeState)

/// The state of each screen.
extension Care {
    public func home() -> Updates<HomeState> { session.watchState { .success($0.home) } }

    public func checks(hasPlayedCry: Bool) -> Updates<Checks> {
        session.watchState { .success(hasPlayedCry ? ($0.cryCheck, $0.distanceCheck, $0.home) : (nil, nil, $0.home)) }
    }

    public func readiness() -> Updates<Readiness> { session.watchRecords { .success($0.readiness) } }

    /// A journal that cannot be read must not hide the home screen, so then it is nil.
    public func isAway() -> Updates<Bool?> {
        session.watchRecords { .success(try? $0.storage.journal.presencePage().isAway) }
    }

    /// The failure is part of the state, since the screen offers the way out of it.
    public func lessons() -> Updates<Result<[String], any Error>> {
        session.watchRecords { session in .success(Result { try session.storage.profile.lessons().map(\.title) }) }
    }

    public func settings() -> Updates<(setup: Setup, copy: CopyState?)> {
        session.watchRecords { [dailyCopy] session in Result { (try session.setup, try? dailyCopy.state) } }
    }

    public func history(limit: UInt32) -> Updates<HistoryState> {
        read { try $0.history(utcOffsetSeconds: utcOffsetSeconds(), limit: limit) }
    }

    public func unsure(limit: UInt32) -> Updates<HistoryState> {
        read { try $0.unsureHistory(utcOffsetSeconds: utcOffsetSeconds(), limit: limit) }
    }

    public func incident(_ id: String) -> Updates<IncidentPage> {
        read { try $0.incidentPage(utcOffsetSeconds: utcOffsetSeconds(), id: id) }
    }

    public func day(_ day: String) -> Updates<(day: String, page: DayPage)> { read { (day, try $0.dayPage(day: day)) } }

    public func presence() -> Updates<PresencePage> { read { try $0.presencePage() } }

    public func insights() -> Updates<InsightsState> { read { try $0.insights(utcOffsetSeconds: utcOffsetSeconds()) } }

    private func read<Value: Sendable>(_ page: @escaping @Sendable (Journal) throws -> Value) -> Updates<Value> {
        session.watchRecords { session in Result { try page(session.storage.journal) } }
    }
}
