package org.heedful

import kotlinx.coroutines.CoroutineStart
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.async
import kotlinx.coroutines.flow.first
import kotlinx.coroutines.flow.toList
import kotlinx.coroutines.launch
import kotlinx.coroutines.runBlocking
import org.heedful.testing.EventLog
import org.heedful.testing.FakeMicrophone
import org.heedful.testing.Reference
import org.heedful.testing.direct
import org.heedful.testing.eventually
import java.io.File
import java.util.concurrent.CountDownLatch
import java.util.concurrent.atomic.AtomicInteger
import kotlin.concurrent.thread
import kotlin.test.Test
import kotlin.test.assertEquals
import kotlin.test.assertFailsWith
import kotlin.test.assertFalse
import kotlin.test.assertNull
import kotlin.test.assertTrue

class LifeCycleTest : SessionFixture() {
    private fun play() = session.start(Recording(Reference.audio, Reference.format))

    @Test
    fun `a listener may stop the session`() {
        val stopped = CountDownLatch(1)
        session.addListener { if (it is MonitorEvent.EpisodeStarted) session.stop().also { stopped.countDown() } }
        session.start(microphone)
        microphone.feed(Reference.audio)
        stopped.await()
        log.await<MonitorEvent.Stopped>()
        assertEquals(0, microphone.open.get())
        assertEquals(log.all<MonitorEvent.EpisodeStarted>().size, log.all<MonitorEvent.EpisodeEnded>().size)
    }

    @Test
    fun `a listener that throws still gets every event`() {
        val calls = AtomicInteger()
        session.addListener { throw AssertionError("a fault in the app, number ${calls.incrementAndGet()}") }
        play()
        assertEquals(Reference.episodes, log.episodes())
        eventually("every call") { calls.get() == log.events.size }
    }

    @Test
    fun `a listener or collector that blocks holds nothing up`(): Unit = runBlocking {
        val release = CountDownLatch(1)
        session.addListener { release.await() }
        val collector = launch(Dispatchers.Unconfined) { session.events.collect { release.await() } }
        play()
        assertEquals(Reference.episodes, log.episodes())
        device.await(NoticeTopic.PROTEST)
        session.close()
        release.countDown()
        collector.join()
    }

    @Test
    fun `a device that throws loses no event`() {
        val broken = object : Device {
            override fun show(notice: Notice) = throw SecurityException("no notifications")
        }
        Session(folder, broken).use { session ->
            val log = EventLog(session)
            session.start(Recording(Reference.audio, Reference.format))
            log.await<MonitorEvent.AlertRaised>()
            assertEquals(Reference.episodes, log.episodes())
        }
    }

    @Test
    fun `the flows carry every event and the state, and end with the session`(): Unit = runBlocking {
        val collected = async(Dispatchers.Unconfined, CoroutineStart.UNDISPATCHED) { session.events.toList() }
        hearCrying()
        session.states().first { it.listening }
        session.close()
        log.await<MonitorEvent.Stopped>()
        assertEquals(log.events, collected.await())
    }

    @Test
    fun `starting twice, even at once, opens one microphone`() {
        val started = AtomicInteger()
        List(8) { thread { if (session.start(microphone)) started.incrementAndGet() } }.forEach(Thread::join)
        assertEquals(1 to 1, started.get() to microphone.open.get())
        assertFalse(session.playDemo())
    }

    @Test
    fun `use after close is an error, not a crash`() {
        session.start(microphone)
        val journal = session.storage.journal
        repeat(2) { session.close() }
        session.stop()
        microphone.feed(Reference.quiet)
        assertNull(session.state.status)
        assertFailsWith<IllegalStateException> { session.start(microphone) }
        assertFailsWith<IllegalStateException> { session.addListener {} }
        assertFailsWith<IllegalStateException> { session.acknowledge() }
        assertFailsWith<IllegalStateException> { journal.episodes(DayRange(), 1u) }
        val monitor = Monitor(Model.embedded(), MonitorOptions(defaultAlertSettings(), 0)).apply { stop() }
        assertFailsWith<HeedfulException.Stopped> { monitor.write(direct(Reference.quiet)) }
        monitor.close()
        assertFailsWith<IllegalStateException> { monitor.status() }
    }

    @Test
    fun `a thousand starts and stops leak no thread`() {
        // The kernel's list, which has Rust's threads too.
        fun threads() = File("/proc/self/task").listFiles()!!.map { runCatching { it.resolve("comm").readText() } }
        fun ours() = threads().count { it.getOrDefault("").startsWith("heedful") }
        val accepting = HttpClient { HttpOutcome.Response(200u, null, "") }
        val before = threads().size
        val microphone = FakeMicrophone(realTime = true)
        Session(folder, device, accepting).use { session ->
            val stops = AtomicInteger()
            session.addListener { if (it is MonitorEvent.Stopped) stops.incrementAndGet() }
            session.configure(defaultSetup().copy(routes = listOf(Route(RouteKind.WEBHOOK, "http://127.0.0.1/"))))
            repeat(1000) { round ->
                assertTrue(session.start(microphone))
                if (round == 0) eventually("the threads to show") { ours() >= 4 }
                microphone.feed(Reference.quiet.copyOf(3200))
                session.stop()
            }
            eventually("every stop") { stops.get() == 1000 }
            eventually("the threads to end") { ours() == 0 }
        }
        assertEquals(0, microphone.open.get())
        // The JVM starts a few of its own as it goes.
        assertTrue(threads().size < before + 10)
    }
}
