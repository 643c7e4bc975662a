import Foundation
import XCTest

@testable import Heedful

final class LifeCycleTests: SessionCase {
    private struct Accepting: HttpClient {
        func send(_ request: HttpRequest, done: @escaping @Sendable (HttpOutcome) -> Void) {
            done(.response(status: 200, retryAfter: nil, body: ""))
        }
    }

    func testQuickStartGetsToAnAlert() async throws {
        let app = Task { [phone] in try await listen(on: phone) }
        try await until("the start") { session.state.isListening }
        try await hearCrying()
        session.close()
        try await app.value
    }

    func testListenerMayStopTheSession() async throws {
        let listener = Task { [session, events = session.events()] in
            for await case .episodeStarted in events { return session.stop() }
        }
        try await phone.start()
        microphone.cry()
        await listener.value
        let ended = try await episodes()
        XCTAssertEqual(ended.count, 1)
        XCTAssert(microphone.counts.value.open == 0 && microphone.counts.value.released == 1)
    }

    func testListenerThatThrowsOrBlocksHoldsNothingUp() async throws {
        let throwing = Task { [events = session.events()] in
            for await _ in events { throw SessionError.notListening }
        }
        let release = DispatchSemaphore(value: 0)
        let block: @Sendable () -> Void = { release.wait() }
        let blocked = Task { @MainActor [events = session.events()] in
            var seen: [MonitorEvent] = []
            for await event in events {
                if seen.isEmpty { block() }
                seen.append(event)
            }
            return seen
        }
        try session.start(recording)
        try await expectReferenceEpisodes()
        try await platform.notice(.protest)
        session.close()
        release.signal()
        let seen = await blocked.value
        XCTAssertEqual(seen, log.value)
        await refuses("notListening", "not listening") { try await throwing.value }
    }

    func testAnAlertsButtonIsPushedToTheStateAndTheRecordsUntilTheSessionIsClosed() async throws {
        let (alerts, verdicts) = (Locked(-1), Locked([Verdict]()))
        let state = session.watchState { $0.home.alerts.count }
        let records = session.watchRecords { try? $0.storage.journal.episodes(days: DayRange(), limit: 9) }
        let readers = [
            Task { for await count in state { alerts.value = count } },
            Task { for await episodes in records { verdicts.value = episodes?.compactMap(\.verdict) ?? [] } },
        ]
        let notice = try await hearCrying()
        try await until("the alert") { alerts.value == 1 }
        session.stop()
        try await press(.television, on: notice)
        try await until("the answer") { alerts.value == 0 && verdicts.value == [.television] }
        session.close()
        for reader in readers { await reader.value }
    }

    func testAWatchThatIsLeftLetsGoOfWhatItHolds() async throws {
        weak var held: Locked<Int>?
        do {
            let value = Locked(1)
            held = value
            for await _ in session.watchRecords({ _ in value.value }) { break }
        }
        try await until("the thread's end") { held == nil }
    }

    func testTheDemoKeepsThePhoneAwakeUntilItEnds() async throws {
        try await phone.playDemo()
        try await until("the background task") { platform.awake.value == 1 }
        session.stop()
        try await until("its end") { platform.awake.value == 0 }
    }

    func testStartingTwiceEvenAtOnceOpensOneMicrophone() throws {
        let started = Locked(0)
        DispatchQueue.concurrentPerform(iterations: 8) { [session, microphone] _ in
            if (try? session.start(microphone)) == true { started.update { $0 += 1 } }
        }
        XCTAssertEqual([started.value, microphone.counts.value.open], [1, 1])
        XCTAssertFalse(try session.playDemo())
    }

    func testUseAfterCloseIsAnErrorNotACrash() async throws {
        try await phone.start()
        session.close()
        session.close()
        session.stop()
        microphone.feed(Reference.quiet)
        microphone.signal(.changed)
        XCTAssertNil(session.state.status)
        await refuses("closed", "closed") { try await phone.start() }
        await refuses("closed", "closed") { try session.testAlert() }
        await refuses("closed", "closed") { try session.storage }
        for await event in session.events() { XCTFail("\(event)") }
        XCTAssertEqual(microphone.counts.value.open, 0)

        let options = MonitorOptions(settings: defaultAlertSettings(), utcOffsetSeconds: 0)
        let monitor = try Monitor(model: .embedded(), options: options)
        monitor.stop()
        await refuses("Stopped", "has stopped") { try monitor.write(audio: Reference.quiet) }
    }

    func testThousandStartsAndStopsLeakNoThread() async throws {
        // The kernel's list, which has Rust's threads too.
        func threads() throws -> [String] {
            try FileManager.default.contentsOfDirectory(atPath: "/proc/self/task").map { task in
                let file = open("/proc/self/task/\(task)/comm", O_RDONLY)
                defer { close(file) }
                var name = [UInt8](repeating: 0, count: 16)
                return read(file, &name, name.count) > 0 ? String(decoding: name, as: UTF8.self) : ""
            }
        }
        func ours() throws -> Int { try threads().filter { $0.hasPrefix("heedful") }.count }
        let before = try threads().count
        let session = Session(folder: folder, device: platform, http: Accepting())
        try session.configure { $0.routes = [Route(kind: .webhook, url: "http://127.0.0.1/")] }
        for round in 0..<1000 {
            XCTAssert(try session.start(microphone))
            if round == 0 { try await until("the threads to show") { try ours() >= 4 } }
            microphone.feed(Reference.quiet.prefix(3200))
            session.stop()
        }
        XCTAssert(microphone.counts.value.open == 0 && microphone.counts.value.released == 1000)
        // Dispatch keeps a few workers of its own.
        try? await until("the threads to end") { try ours() == 0 && threads().count < before + 10 }
        let left = try threads()
        XCTAssert(try ours() == 0 && left.count < before + 10, "\(before) threads before, and now \(left)")
    }
}
