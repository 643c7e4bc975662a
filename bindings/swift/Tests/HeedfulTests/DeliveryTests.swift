import Foundation
import XCTest

@testable import Heedful

final class DeliveryTests: SessionCase {
    private func post(_ body: String, to url: String) async -> HttpOutcome {
        let request = HttpRequest(
            ticket: 0, purpose: .alert, method: "POST", url: url, headers: [:], body: body, timeout: 60,
            responseLimitBytes: 1000)
        return await withCheckedContinuation { done in
            UrlSessionClient.shared.send(request) { done.resume(returning: $0) }
        }
    }

    func testCryReachesARealNtfyServerAndTheSecondPhoneAcknowledgesIt() async throws {
        let route = try await leaveWithChild(session, server: ntfyServer)
        let notice = try await hearCrying()
        XCTAssert(notice.loudness == .silent && !platform.facts.value.allowingSounds)
        try await until("the alert") { try await messages(at: route.url).contains(notice.title) }

        _ = await post(notice.alert?.id ?? "", to: "\(route.url)-ack")
        try await until("the notification to go") { platform.notices.value[.protest] == nil }

        await phone.stop()
        await session.awaitDelivery()
        let title = words(key: "alert-switched_off-title")
        try await until("the stop") { try await messages(at: route.url).contains(title) }
    }

    func testWebhookGetsTheAlertAsJson() async throws {
        // An ntfy topic takes any body, and so serves as a webhook.
        let url = "\(ntfyServer)/\(try randomTopic())"
        try session.configure { $0.routes = [Route(kind: .webhook, url: url)] }
        let id = try await hearCrying().alert?.id ?? ""
        try await until("delivery") {
            log.value.contains(.delivered(route: .webhook, alertId: id, routeName: "webhook"))
        }
        let received = try await messages(at: url)
        XCTAssert(received.contains(#"\"id\":\"\#(id)\""#), received)
    }

    func testRouteThatFailsIsWarnedOfWithoutItsSecrets() async throws {
        let route = Route(kind: .webhook, url: "\(ntfyServer)/no/such/secret/path")
        await refuses("BadRoute", "404") { try await session.checkRoute(route) }
        try session.configure { $0.routes = [route] }
        try await phone.start()
        try session.testAlert()
        try await platform.notice(.secondPhoneUnreachable)
        XCTAssertFalse("\(try session.setup) \(session.state)".contains("secret"))
    }

    func testErasingSendsNoAlertThatWaited() async throws {
        /// Has no network until listening stops.
        struct Offline: HttpClient {
            let isOnline: @Sendable () -> Bool
            let bodies = Locked([String]())

            func send(_ request: HttpRequest, done: @escaping @Sendable (HttpOutcome) -> Void) {
                guard isOnline() else { return done(.noResponse(cause: "offline")) }
                bodies.update { $0.append(request.body ?? "") }
                done(.response(status: 200, retryAfter: nil, body: ""))
            }
        }
        let http = Offline { [microphone] in microphone.counts.value.open == 0 }
        phone = HeedfulPhone(folder: folder, platform: platform, http: http)
        try session.configure { $0.routes = [Route(kind: .webhook, url: "\(ntfyServer)/hook", heartbeat: true)] }
        let id = try await hearCrying().alert?.id ?? ""
        try await phone.eraseEverything()
        try await until("the stop") { http.bodies.value.contains { $0.contains("stopped") } }
        XCTAssertFalse(http.bodies.value.contains { $0.contains(id) })
    }

    func testRedirectIsNotFollowed() async {
        // ntfy redirects a path that is not in its simplest form.
        let outcome = await post("", to: "\(ntfyServer)//topic")
        guard case .response(300..<400, _, _) = outcome else { return XCTFail("\(outcome)") }
    }
}
