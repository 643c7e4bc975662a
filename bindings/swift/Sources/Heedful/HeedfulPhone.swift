import Foundation

/// All that ``HeedfulPhone`` needs of the system.
public protocol Platform: Device {
    /// Whether the app is in front. If not, it is suspended soon after its recording stops.
    var isInForeground: Bool { get }
    /// Asks the user, if they have not answered yet, and says whether the microphone may be used.
    func askForMicrophone() async -> Bool
    /// Asks the user, if they have not answered yet. The answer shows in ``Device/canNotify``.
    func askToNotify() async
    /// The microphone. Unless `allowingSounds`, the system's sounds and haptics stay off while it records.
    func microphone(allowingSounds: Bool) -> any Microphone
    /// Plays mono 16-bit PCM at 16 kHz aloud, without waiting.
    func play(_ pcm: Data)
    /// Keeps the app from being suspended until `work` is done.
    func keepingAwake(_ work: @Sendable () async -> Void) async
}

extension Platform {
    public var isInForeground: Bool { true }
    public func play(_ pcm: Data) {}
}

/// Heedful on a phone: the ``session``, with permissions, a microphone and notifications around it.
///
/// On iOS use `HeedfulPhone.shared`. Nothing here blocks, so the main actor may call it.
public final class HeedfulPhone: Sendable {
    /// Events, state, setup and journal. Start it with ``start()``, not by itself.
    public let session: Session
    private let platform: any Platform

    /// A phone that keeps its files in `folder`.
    public init(
        folder: URL, platform: any Platform, http: any HttpClient = UrlSessionClient.shared,
        model: @escaping @Sendable () throws -> Model = { try Model.embedded() }
    ) {
        session = Session(folder: folder, device: platform, http: http, model: model)
        self.platform = platform
        Task { [weak self, events = session.events()] in
            for await event in events { self?.stayAwakeToTell(of: event) }
        }
    }

    /// Asks for the permissions that are missing, and starts listening. iOS allows that only in the foreground.
    public func start() async throws {
        guard await platform.askForMicrophone() else { throw SessionError.permissionDenied }
        await platform.askToNotify()
        _ = try await offloaded { [session, platform] in
            try session.start(platform.microphone(allowingSounds: !session.setup.staysWithChild))
        }
    }

    /// The same, after saving where the phone will be. If it `staysWithChild` it makes no sound, and needs a route to a
    /// second phone. Otherwise alerts ring on it, even with the silent switch on.
    public func start(staysWithChild: Bool) async throws {
        try await offloaded { [session] in try session.configure { $0.staysWithChild = staysWithChild } }
        try await start()
    }

    /// Plays the test cry aloud, so ask the user first. `session.cryCheck` then says whether it was detected. It must be
    /// listening.
    public func playTestCry() async throws {
        platform.play(try await offloaded { [session] in try session.beginCryCheck() })
    }

    /// Asks to notify, and plays the demo scene, which needs no microphone.
    public func playDemo() async throws {
        await platform.askToNotify()
        guard try await offloaded({ [session] in try session.playDemo() }) else { return }
        // No microphone keeps the app awake, and the user may well lock the phone to see the notification.
        Task { [session, platform] in
            await platform.keepingAwake {
                for await isDemo in session.watchState({ $0.state.isDemo }) where !isDemo { break }
            }
        }
    }

    /// Stops listening. The second phone is told afterwards, even if the app is left at once.
    public func stop() async { try? await end { $0.stop() } }

    /// The same, and erases everything. Alerts that wait to be sent are not.
    public func eraseEverything() async throws { try await end { try $0.eraseEverything() } }

    private func end(_ call: @escaping @Sendable (Session) throws -> Void) async throws {
        try await withCheckedThrowingContinuation { (ended: CheckedContinuation<Void, any Error>) in
            Task { [session, platform] in
                await platform.keepingAwake {
                    do { ended.resume(returning: try await offloaded { try call(session) }) } catch {
                        ended.resume(throwing: error)
                    }
                    await session.awaitDelivery()
                }
            }
        }
    }

    /// Only its recording keeps the app running in the background. Once that stops, iOS grants about half a minute.
    private func stayAwakeToTell(of event: MonitorEvent) {
        switch event {
        case .healthChanged where !platform.isInForeground: session.expectSuspension()
        case .interrupted, .failed: break
        default: return
        }
        Task { [session, platform] in await platform.keepingAwake { await session.awaitDelivery() } }
    }

    /// Acts on a tap on one of Heedful's notifications, or with `action` on one of its buttons.
    public func respond(
        _ action: NoticeAction?, to topic: NoticeTopic, alertId: String?, episodeId: String?
    ) async throws {
        if topic == .interrupted {
            session.retryMicrophone()
            try await start()
        } else if let alertId {
            // Whoever has opened an alert has seen it.
            try await offloaded { [session] in
                try session.respond(action ?? .acknowledge, to: topic, alertId: alertId, episodeId: episodeId)
            }
        }
    }
}
