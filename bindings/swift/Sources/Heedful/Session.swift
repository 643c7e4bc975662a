import Foundation

/// Listening, from the microphone to notifications, the journal and other phones. It can be started and stopped any
/// number of times, and while it runs it keeps itself alive.
///
/// Any thread may call it, a listener's included. Calls may block on the disk, so keep them off the main actor.
/// After ``close()``, every call that can throw throws ``SessionError/closed``.
public final class Session: Sendable {
    /// How long the Snooze button snoozes.
    public static let snoozeLength: TimeInterval = snoozeButtonLength()

    private let core: SessionCore
    private let files: Storage
    private let effects: Effects
    private let device: (any Device)?
    private let http: any HttpClient

    /// A session that keeps its setup, journal and profile in `folder`, which must be for it alone.
    public init(
        folder: URL, device: (any Device)? = nil, http: any HttpClient = UrlSessionClient.shared,
        model: @escaping @Sendable () throws -> Model = { try Model.embedded() }
    ) {
        core = SessionCore(folder: folder.path, schedulesNotices: true)
        files = Storage(folder: folder, core: core, loadModel: model)
        effects = Effects(core: core, device: device, http: http)
        (self.device, self.http) = (device, http)
    }

    /// The journal, the profile and the saved setup.
    public var storage: Storage {
        get throws { if core.isClosed() { throw SessionError.closed } else { files } }
    }

    /// The saved setup, or the default one.
    public var setup: Setup {
        get throws { try storage.savedSetup ?? defaultSetup() }
    }

    /// How things stand now. It is cheap enough for a level meter.
    public var state: SessionState { core.snapshot() }

    /// The same, as a home screen shows it.
    public var home: HomeState { core.home() }

    /// Whether there is a setup to listen with.
    public var readiness: Readiness { core.readiness() }

    /// What `read` gives now, and whenever ``state``, ``home`` or a check has changed, until ``close()``. It is called
    /// on a background thread. Each reader needs its own, and a slow one gets only the latest.
    public func watchState<Value: Sendable>(_ read: @escaping @Sendable (Session) -> Value) -> AsyncStream<Value> {
        watch(WatchCore(records: false), read)
    }

    /// The same for the journal, the profile and the setup, whoever changes them, and for a change of day.
    public func watchRecords<Value: Sendable>(_ read: @escaping @Sendable (Session) -> Value) -> AsyncStream<Value> {
        watch(WatchCore(records: true), read)
    }

    /// Listens for up to 30 s for a voice from the child's place. ``distanceCheck`` gives the result.
    public func checkDistance() throws { try act(core.checkDistance) }

    /// How that check stands, or nil if there has been none since the last test cry.
    public var distanceCheck: CheckResult? { core.distanceCheck() }

    /// Listens for 10 s for the test cry, which it returns for you to play aloud, as mono 16-bit PCM at 16 kHz. That time
    /// is in no record, and raises no alert. ``cryCheck`` gives the result. It must be listening.
    public func beginCryCheck() throws -> Data { try act(core.beginCryCheck) }

    /// How the last check with the test cry stands, or nil if this run has had none.
    public var cryCheck: CheckResult? { core.cryCheck() }

    /// Says that a level meter has appeared, or gone. While there is one, the level and the score are fresher.
    public func setMetering(_ isShown: Bool) { core.setMetering(shown: isShown) }

    /// What happens from now on, until ``close()``. Each reader needs its own, and may fall 1,000 events behind.
    public func events() -> AsyncStream<MonitorEvent> {
        AsyncStream(bufferingPolicy: .bufferingNewest(1000)) { [listeners = effects.listeners, id = UUID()] reader in
            reader.onTermination = { _ in listeners.update { $0?[id] = nil } }
            if listeners.update({ $0?[id] = reader }) == nil { reader.finish() }
        }
    }

    /// Changes the setup, checks it and saves it. While listening, only its settings and `staysWithChild` may change.
    public func configure(_ change: (inout Setup) -> Void) throws {
        var next = try setup
        change(&next)
        try changeSetup { try core.configure(setup: next) }
    }

    /// Saves where the phone will be. It returns false, and saves nothing, if a second phone must be paired first.
    public func place(withChild: Bool) throws -> Bool { try changeSetup { try core.place(withChild: withChild) } }

    /// Sends the test that `pairing` is at, and returns it with the question to ask. It throws if the route fails.
    public func testPairing(_ pairing: Pairing) async throws -> Pairing {
        try await checkRoute(pairing.route, isUrgent: pairing.isUrgent)
        return try pairingSent(pairing: pairing)
    }

    /// Takes the answer, and returns the next step. Once both tests `rang`, the route is saved and it returns nil.
    public func answerPairing(_ pairing: Pairing, rang: Bool, staysWithChild: Bool) throws -> Pairing? {
        try changeSetup { try core.answerPairing(pairing: pairing, rang: rang, staysWithChild: staysWithChild) }
    }

    /// Erases the setup alone, as when it is damaged. It must not be listening.
    public func eraseSetup() throws { try act(core.eraseSetup) }

    /// Writes a new file that carries the journal, the profile and the settings to another phone, but no route.
    public func exportTransfer(to file: URL) throws {
        try storage.prepared { try core.exportTransfer(path: file.path) }
    }

    /// Takes such a file in. It must not be listening, nor have records of its own.
    public func importTransfer(from file: URL) throws {
        try storage.prepared { try core.importTransfer(path: file.path) }
    }

    /// Starts listening, and ends the demo if that is playing. Returns false, and does nothing, if it is listening.
    @discardableResult
    public func start(_ microphone: any Microphone) throws -> Bool {
        try storage.prepared { try effects.start(microphone, model: files.model, isDemo: false) }
    }

    /// Plays a scene whose alert is marked, and neither journaled nor sent on. Returns false while anything runs.
    @discardableResult
    public func playDemo(_ scene: Recording? = nil) throws -> Bool {
        try effects.start(scene ?? Recording.demo(), model: storage.model, isDemo: true)
    }

    /// A person stops the listening. This ends the open episode, writes the journal and closes the microphone.
    public func stop() { try? act(core.stop) }

    /// Something else ends the listening. Every route is told urgently that "it ended because" of `cause`.
    public func interrupt(cause: String) { try? act { core.interrupt(cause: cause) } }

    /// Call this when the app launches. If listening was cut off, this phone and every route are told.
    public func showWarnings() {
        effects.readDevice()
        try? act(core.showWarnings)
    }

    /// After a run has ended or ``expectSuspension()``, waits until the other phones have been told, or for 25 s.
    public func awaitDelivery() async { try? await offloaded { [core] in core.awaitDelivery() } }

    /// Tries the microphone at once if it is not working, as when the app has become active. It does not wait.
    public func retryMicrophone() { DispatchQueue.global().async { [core] in core.retryMicrophone() } }

    /// The system will soon suspend the app, unless it records. If it stays deaf for 10 s, every route is told.
    public func expectSuspension() { core.expectSuspension() }

    /// Says that a caregiver has seen every alert so far.
    public func acknowledge() { try? act(core.acknowledge) }

    /// Holds back all alerts but deafness, for up to 12 hours. Zero ends a snooze. If nothing listens, it is ignored.
    public func snooze(for seconds: TimeInterval = Session.snoozeLength) throws {
        try act { try core.snooze(length: checkedLength(seconds)) }
    }

    /// Does what a button of a ``Notice`` says, even if the run that raised it is over, and removes the notification.
    public func respond(_ action: NoticeAction, to topic: NoticeTopic, alertId: String, episodeId: String?) throws {
        try act { try core.respond(action: action, topic: topic, alertId: alertId, episodeId: episodeId) }
    }

    /// Raises an alert that takes every way that a real one would. It must be listening.
    public func testAlert() throws { try act(core.testAlert) }

    /// Learns from the last stretch of what was heard, of up to five minutes. It must be listening.
    public func learn(_ sound: LessonSound, fromLast seconds: TimeInterval? = nil) throws -> Lesson {
        try act { try core.learn(sound: sound, last: checkedLength(seconds ?? lessonLength(sound: sound))) }
    }

    /// A caregiver says that the last minute held this child's protest. It becomes an incident and, while listening, is
    /// learned. Returns a sentence that says what came of it. A second call within a minute changes nothing.
    public func missedOne() throws -> String { try storage.prepared { try act(core.missedOne) } }

    /// Sends a test alert along `route`, tries all else that listening will ask of it, and throws if any of that fails.
    /// With `isUrgent` it only sends a test that arrives as an urgent alert does.
    public func checkRoute(_ route: Route, isUrgent: Bool = false) async throws {
        let requests = try routeCheckRequests(
            route: route, settings: setup.settings, utcOffsetSeconds: utcOffsetSeconds(), urgent: isUrgent)
        for request in requests {
            let outcome = await withCheckedContinuation { done in http.send(request) { done.resume(returning: $0) } }
            try routeCheckOutcome(route: route, purpose: request.purpose, outcome: outcome)
        }
    }

    /// Stops, and erases the journal, the profile, the setup and the notifications.
    public func eraseEverything() throws { try act(core.eraseEverything) }

    /// Stops for good, and ends the streams of events.
    public func close() {
        try? act(core.shutDown)
        let open = effects.listeners.value ?? [:]
        effects.listeners.value = nil
        for listener in open.values { listener.finish() }
        files.openJournal.value = nil
    }

    private func watch<Value: Sendable>(
        _ watch: WatchCore, _ read: @escaping @Sendable (Session) -> Value
    ) -> AsyncStream<Value> {
        AsyncStream(bufferingPolicy: .bufferingNewest(1)) { reader in
            reader.onTermination = { _ in watch.end() }
            spawn("heedful-watch") {
                while self.core.awaitChange(watch: watch) { reader.yield(read(self)) }
                reader.finish()
            }
        }
    }

    private func changeSetup<Value>(_ change: () throws -> Value) throws -> Value {
        let result = try act { try storage.prepared(change) }
        device?.allowSounds(try !setup.staysWithChild)
        return result
    }

    private func act<Value>(_ call: () throws -> Value) throws -> Value {
        _ = try storage
        defer { effects.performAll() }
        do { return try call() } catch HeedfulError.Stopped { throw SessionError.notListening }
    }
}
