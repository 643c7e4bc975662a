import Foundation
import XCTest

@testable import Heedful

private final class FakeLoudspeaker: Loudspeaker {
    let calls = Locked([String]())

    func play(_ pcm: Data, repeating: Bool) { calls.update { $0.append(repeating ? "repeat" : "once") } }
    func stop() { calls.update { $0.append("stop") } }
}

final class SoundTests: SessionCase {
    func testOnlyLoudAlertsRingAndAnUrgentOneUntilItIsAnsweredOrReplaced() {
        let loudspeaker = FakeLoudspeaker()
        let ringer = Ringer(loudspeaker)
        func show(_ topic: NoticeTopic, _ loudness: NoticeLoudness, delay: TimeInterval = 0) {
            ringer.show(
                Notice(topic: topic, title: "", text: "", loudness: loudness, actions: [], alert: nil, delay: delay))
        }
        show(.protest, .silent)
        show(.calm, .quiet)
        show(.interrupted, .alert, delay: 60)
        show(.protest, .alert)
        show(.protest, .urgent)
        show(.hearing, .urgent)
        ringer.withdraw(.protest)
        XCTAssertEqual(loudspeaker.calls.value, ["once", "repeat", "repeat"])
        show(.hearing, .quiet)
        XCTAssertEqual(loudspeaker.calls.value.last, "stop")
    }

    func testAWaveFileHasTheHeaderOfItsFormat() {
        let hex = waveFile(Data([1, 2])).map { String(format: "%02x", $0) }.joined()
        let format = "666d74201000000001000100803e0000007d000002001000"
        XCTAssertEqual(hex, "524946462600000057415645\(format)64617461020000000102")
    }

    func testAMutedPhoneIsWarnedOfAndTheTestCryIsDetectedWithoutAnAlert() async throws {
        platform.muted.value = true
        try await phone.start(staysWithChild: false)
        XCTAssertEqual(session.state.warnings, [.muted])
        try await phone.playTestCry()
        try await until("the result") { session.cryCheck != .waiting }
        XCTAssertEqual(session.cryCheck, .heard)
        XCTAssertNil(platform.notices.value[.protest])
    }
}
