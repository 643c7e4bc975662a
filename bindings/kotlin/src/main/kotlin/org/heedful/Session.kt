package org.heedful

import kotlinx.coroutines.channels.BufferOverflow
import kotlinx.coroutines.channels.awaitClose
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.buffer
import kotlinx.coroutines.flow.callbackFlow
import kotlinx.coroutines.flow.conflate
import kotlinx.coroutines.flow.distinctUntilChanged
import kotlinx.coroutines.flow.emitAll
import kotlinx.coroutines.flow.flow
import java.io.File
import java.net.URI
import java.time.Duration
import kotlin.concurrent.thread

/**
 * Listening, from the microphone to notifications, the journal and other phones. It can be started and stopped any
 * number of times, and keeps its setup, journal and profile in [folder].
 *
 * Any thread may call it, a listener's included. Calls may block on the disk, so keep them off the main thread.
 * After [close], all but [stop], [close], [state] and [home] throw [IllegalStateException].
 */
class Session(
    folder: File,
    private val device: Device = object : Device {},
    private val http: HttpClient = UrlConnectionClient,
    model: () -> Model = Model::embedded,
) : AutoCloseable {
    private val core = SessionCore(folder.path, schedulesNotices = device.keepsStandbyNotice)
    private val files = Storage(core, model)
    private val listeners = Listeners()
    private val effects = Effects(core, device, http, listeners)

    /** The journal, the profile and the saved setup. */
    val storage: Storage get() = files.also { checkOpen() }

    /** The saved setup, or the default one. */
    val setup: Setup get() = storage.savedSetup ?: defaultSetup()

    /** How things stand now. */
    val state: SessionState get() = SessionState(core.snapshot())

    /** The same, as a home screen shows it. */
    val home: HomeState get() = core.home()

    /** Whether there is a setup to listen with. Unlike [setup], it never throws. */
    val readiness: Readiness get() = core.readiness()

    /** What happens from now on, over any number of runs, until [close]. A collector may block or throw. */
    val events: Flow<MonitorEvent> = callbackFlow {
        awaitClose(subscribe({ trySend(it) }, { channel.close() })::close)
    }.buffer(BACKLOG, BufferOverflow.DROP_OLDEST)

    /** [state], whenever it has changed. While it is collected, it is a [meter]. */
    fun states(): Flow<SessionState> = flow { meter().use { emitAll(watchState { state }) } }

    /**
     * What [read] gives now, and whenever [state], [home] or a check has changed, until [close]. It is called on a
     * background thread. A slow collector gets only the latest.
     */
    fun <T> watchState(read: Session.() -> T): Flow<T> = watch(records = false, read)

    /** The same for the journal, the profile and the setup, whoever changes them, and for a change of day. */
    fun <T> watchRecords(read: Session.() -> T): Flow<T> = watch(records = true, read)

    /** Keeps the level and the score in [state] fresh until the result is closed, which costs battery. */
    fun meter(): AutoCloseable = AutoCloseable { core.setMetering(false) }.also { core.setMetering(true) }

    /** Calls [listener] with each event, on a thread of its own, until the result is closed. It may block or throw. */
    fun addListener(listener: (MonitorEvent) -> Unit): AutoCloseable = subscribe(listener) {}

    /** Checks and saves a setup. While listening, only its settings and `staysWithChild` may change. */
    fun configure(next: Setup) = act {
        (next.routes - runCatching { setup.routes }.getOrDefault(emptyList()).toSet()).forEach(::checkEncryption)
        configure(next)
    }

    /** Saves where the phone will be. It returns false, and saves nothing, if a second phone must be paired first. */
    fun place(withChild: Boolean): Boolean = act { place(withChild) }

    /** Sends the test that [pairing] is at, and returns it with the question to ask. It throws as [checkRoute] does. */
    fun testPairing(pairing: Pairing): Pairing {
        checkRoute(pairing.route, pairing.isUrgent)
        return pairingSent(pairing)
    }

    /** Takes the answer, and returns the next step. Once both tests [rang], the route is saved and it returns null. */
    fun answerPairing(pairing: Pairing, rang: Boolean, staysWithChild: Boolean): Pairing? =
        act { answerPairing(pairing, rang, staysWithChild) }

    /** Erases the setup alone, as when it is [Readiness.DAMAGED]. It must not be listening. */
    fun eraseSetup() = act { eraseSetup() }

    /** Writes a new [file] that carries the journal, the profile and the settings to another phone, but no route. */
    fun exportTransfer(file: File) = act { exportTransfer(file.path) }

    /** Takes such a [file] in. It must not be listening, nor have records of its own. */
    fun importTransfer(file: File) = act { importTransfer(file.path) }

    /** Starts listening, or returns false if it is already. It throws [MicrophoneException] if [microphone] does. */
    fun start(microphone: Microphone): Boolean = effects.start(storage.model, microphone, demo = false)

    /** Plays a scene whose alert is marked, and neither journaled nor sent on. Returns false while anything runs. */
    fun playDemo(scene: Microphone = Recording.demo()): Boolean = effects.start(storage.model, scene, demo = true)

    /** A person stops the listening. This ends the open episode, writes the journal and closes the microphone. */
    fun stop() = core.stop().also { effects.performAll() }

    /** Something else ends the listening. Every route is told urgently that "it ended because" of [cause]. */
    fun interrupt(cause: String) = act { interrupt(cause) }

    /** Call this when the process starts. If listening was cut off, this phone and every route are told. */
    fun showWarnings() = act {
        effects.readDevice()
        showWarnings()
    }

    /** A start that nobody was watching has failed for this [reason]. A notification offers to try again. */
    fun offerToResume(reason: String) = act { offerToResume(reason) }

    /** After a run has ended, blocks until the other phones have been told, or for 20 s. */
    fun awaitDelivery() = core.awaitDelivery()

    /** Says that a caregiver has seen every alert so far. */
    fun acknowledge() = act { acknowledge() }

    /** Holds back all alerts but deafness, for up to 12 hours. Zero ends a snooze. If nothing listens, it is ignored. */
    fun snooze(length: Duration = SNOOZE) = act { snooze(length) }

    /** Does what a button of a [Notice] says, even if the run that raised it is over, and removes the notification. */
    fun respond(action: NoticeAction, topic: NoticeTopic, alertId: String, episodeId: String?) =
        act { respond(action, topic, alertId, episodeId) }

    /** Tries the microphone at once if it is not working. */
    fun retryMicrophone() = act { retryMicrophone() }

    /** Listens for up to 30 s for a voice from the child's place. [distanceCheck] gives the result. */
    fun checkDistance() = act { checkDistance() }

    /** How that check stands, or null if there has been none since the last test cry. */
    val distanceCheck: CheckResult? get() = core.distanceCheck()

    /**
     * Listens for 10 s for the test cry, which it returns for you to play aloud, as mono 16-bit PCM at 16 kHz. That time
     * is in no record, and raises no alert. [cryCheck] gives the result. It must be listening.
     */
    fun beginCryCheck(): ByteArray = act { beginCryCheck() }

    /** How the last check with the test cry stands, or null if this run has had none. */
    val cryCheck: CheckResult? get() = core.cryCheck()

    /** Raises an alert that takes every way that a real one would. It must be listening. */
    fun testAlert() = act { testAlert() }

    /** Learns from the [last] stretch of what was heard, of up to five minutes. It must be listening. */
    fun learn(sound: LessonSound, last: Duration = lessonLength(sound)): Lesson = act { learn(sound, last) }

    /**
     * A caregiver says that the last minute held this child's protest. It becomes an incident and, while listening, is
     * learned. Returns a sentence that says what came of it. A second call within a minute changes nothing.
     */
    fun missedOne(): String = act { missedOne() }

    /**
     * Sends a test along [route], as a first alert or an [urgent] one, and throws [HeedfulException.BadRoute] if
     * listening could not use it.
     */
    fun checkRoute(route: Route, urgent: Boolean = false) {
        checkEncryption(route)
        routeCheckRequests(route, setup.settings, utcOffsetSeconds(), urgent)
            .forEach { routeCheckOutcome(route, it.purpose, http.outcomeOf(it)) }
    }

    /** Stops, and erases the journal, the profile, the setup and the notifications. */
    fun eraseEverything() = act { eraseEverything() }

    /** Stops for good, and completes [events]. */
    override fun close() {
        core.shutDown()
        effects.performAll()
        listeners.close()
        if (files.openJournal.isInitialized()) files.journal.close()
    }

    private fun <T> watch(records: Boolean, read: Session.() -> T) = callbackFlow {
        val watch = WatchCore(records)
        thread(name = "heedful-watch", isDaemon = true) {
            val failure = runCatching { while (core.awaitChange(watch)) trySend(read()) }.exceptionOrNull()
            channel.close(failure.takeUnless { core.isClosed() })
        }
        awaitClose(watch::end)
    }.conflate().distinctUntilChanged()

    private fun subscribe(listener: (MonitorEvent) -> Unit, onClose: () -> Unit): AutoCloseable {
        checkOpen()
        return listeners.add(listener, onClose).also { if (core.isClosed()) listeners.close() }
    }

    private fun checkEncryption(route: Route) {
        // The core names what is wrong with an address that cannot be read.
        val address = runCatching { URI(route.url.trim()) }.getOrNull() ?: return
        if (address.scheme.equals("http", ignoreCase = true) && !device.allowsPlainHttp(address.host.orEmpty())) {
            throw HeedfulException.BadRoute(words("route-plain-http"))
        }
    }

    private fun checkOpen() = check(!core.isClosed()) { "the session is closed" }

    private inline fun <T> act(call: SessionCore.() -> T): T = try {
        checkOpen()
        core.call()
    } finally {
        effects.performAll()
    }

    companion object {
        /** How long the Snooze button snoozes. */
        val SNOOZE: Duration get() = snoozeButtonLength()
    }
}
