import Foundation
import XCTest

@testable import Heedful

class SessionCase: XCTestCase {
    let folder = scratchFolder()
    let platform = FakePlatform()
    let log = Locked([MonitorEvent]())
    lazy var phone = HeedfulPhone(folder: folder, platform: platform)
    var session: Session { phone.session }
    var microphone: FakeMicrophone { platform.input }
    var recording: Recording { Recording(Reference.audio, format: Reference.format) }

    override func setUp() { record(session) }

    override func tearDown() {
        session.close()
        try? FileManager.default.removeItem(at: folder)
    }

    func record(_ session: Session) {
        Task { [log, events = session.events()] in
            for await event in events { log.update { $0.append(event) } }
        }
    }

    /// The run's episodes, once it has stopped.
    func episodes() async throws -> [LiveEpisode] {
        try await until("the stop") { log.value.contains(.stopped) }
        return log.value.compactMap { if case .episodeEnded(let episode) = $0 { episode } else { nil } }
    }

    func expectReferenceEpisodes() async throws {
        let found = try await episodes().map(\.heard.milliseconds)
        XCTAssertEqual(found, Reference.episodes)
    }

    @discardableResult
    func hearCrying() async throws -> Notice {
        try await phone.start()
        microphone.cry()
        return try await platform.notice(.protest)
    }

    func awaitHealth(_ health: Health) async throws {
        try await until("\(health)") {
            if health == .listening { microphone.feed(hiss(samples: 320)) }
            return session.state.status?.health == health
        }
    }

    func press(_ action: NoticeAction?, on notice: Notice) async throws {
        try await phone.respond(action, to: notice.topic, alertId: notice.alert?.id, episodeId: notice.alert?.episode)
    }

    /// `kind` names the error's case, and `cause` is part of its message.
    func refuses(_ kind: String, _ cause: String, line: UInt = #line, _ call: () async throws -> Any) async {
        do {
            XCTFail("gave \(try await call())", line: line)
        } catch {
            XCTAssert("\(error)".contains(kind), "\(error)", line: line)
            XCTAssert(error.localizedDescription.contains(cause), error.localizedDescription, line: line)
        }
    }
}

extension Episode {
    var milliseconds: [Int] { [start, end].map { Int($0 * 1000 + 1e-6) } }
}
