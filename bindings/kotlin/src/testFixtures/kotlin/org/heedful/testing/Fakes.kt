package org.heedful.testing

import org.heedful.AudioSink
import org.heedful.Device
import org.heedful.ListeningActivity
import org.heedful.Microphone
import org.heedful.MicrophoneException
import org.heedful.MonitorEvent
import org.heedful.Notice
import org.heedful.NoticeTopic
import org.heedful.PcmEncoding
import org.heedful.PcmFormat
import org.heedful.Session
import java.io.File
import java.nio.ByteBuffer
import java.util.concurrent.ConcurrentHashMap
import java.util.concurrent.CopyOnWriteArrayList
import java.util.concurrent.atomic.AtomicInteger

/** Real audio from the corpus, and what Rust makes of it. `make mobile-reference` writes them. */
object Reference {
    val folder = File(System.getProperty("heedful.reference"))
    val audio = folder.resolve("16000.pcm").readBytes()
    val format = PcmFormat(16_000u, PcmEncoding.I16_LE)

    /** Start and end in milliseconds. */
    val episodes = folder.resolve("episodes.txt").readLines().map { line -> line.split(' ').map(String::toLong) }

    /** The audio's last seconds, which are a quiet room. */
    val quiet = audio.copyOfRange(audio.size - 64_000, audio.size)
}

val ntfyServer: String get() = checkNotNull(System.getenv("HEEDFUL_NTFY_SERVER")) {
    "run this through make test-kotlin"
}

fun direct(bytes: ByteArray): ByteBuffer = ByteBuffer.allocateDirect(bytes.size).apply { put(bytes).flip() }

/** Waits until [value] is neither null nor false. The deadline is for a heavily loaded machine. */
fun <T : Any> eventually(what: String, value: () -> T?): T {
    val deadline = System.nanoTime() + 120_000_000_000
    while (true) {
        value()?.takeIf { it != false }?.let { return it }
        check(System.nanoTime() < deadline) { "gave up waiting for $what" }
        Thread.sleep(20)
    }
}

/** A microphone that the test feeds and breaks. Unless it is [realTime], no write is lost however slow the machine. */
class FakeMicrophone(override val realTime: Boolean = false) : Microphone {
    @Volatile var failure: MicrophoneException? = null

    @Volatile lateinit var sink: AudioSink
    val variants = CopyOnWriteArrayList<Int>()
    val open = AtomicInteger()

    override fun open(sink: AudioSink, variant: Int): AutoCloseable {
        failure?.let { throw it }
        this.sink = sink
        open.incrementAndGet()
        variants += variant
        return AutoCloseable { open.decrementAndGet() }
    }

    fun feed(audio: ByteArray) = sink.write(direct(audio))
}

class FakeDevice : Device {
    @Volatile override var canNotify = true

    @Volatile override var batteryPercent: Int? = null

    @Volatile var activity: ListeningActivity? = null
    val notices = ConcurrentHashMap<NoticeTopic, Notice>()
    val log = CopyOnWriteArrayList<String>()

    override fun show(notice: Notice) = notices.set(notice.topic, notice)

    override fun show(activity: ListeningActivity) {
        this.activity = activity
    }

    override fun withdraw(topic: NoticeTopic) {
        notices -= topic
    }

    override fun log(warning: Boolean, text: String) {
        log += text
    }

    fun await(topic: NoticeTopic) = eventually("a notification about $topic") { notices[topic] }
}

/** Every event of a session. */
class EventLog(session: Session) {
    val events = CopyOnWriteArrayList<MonitorEvent>().also { session.addListener(it::add) }

    inline fun <reified E : MonitorEvent> all() = events.filterIsInstance<E>()

    inline fun <reified E : MonitorEvent> await(crossinline wanted: (E) -> Boolean = { true }) =
        eventually(E::class.java.simpleName) { all<E>().find(wanted) }

    /** Once the run has stopped, its episodes in the form of [Reference.episodes]. */
    fun episodes(): List<List<Long>> {
        await<MonitorEvent.Stopped>()
        return all<MonitorEvent.EpisodeEnded>().map {
            it.episode.heard.run { listOf(start.toMillis(), end.toMillis()) }
        }
    }
}
