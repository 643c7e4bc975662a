package org.heedful

import org.heedful.testing.FakeDevice
import org.heedful.testing.FakeMicrophone
import org.heedful.testing.Reference
import org.heedful.testing.eventually
import kotlin.test.Test
import kotlin.test.assertEquals
import kotlin.test.assertFailsWith
import kotlin.test.assertIs
import kotlin.test.assertTrue

/** Each fact reaches the core, and each effect the platform. What the core makes of them is tested in Rust. */
class EffectsTest : SessionFixture() {
    @Test
    fun `denied permission fails the start, and a later start works`() {
        microphone.failure = MicrophoneException.PermissionDenied()
        assertFailsWith<MicrophoneException.PermissionDenied> { session.start(microphone) }
        assertEquals(SessionState(null, false, emptyList()), session.state)
        microphone.failure = null
        hearCrying()
    }

    @Test
    fun `a call, a loss and a refusal reach the core, which has the microphone opened again`() {
        val microphone = FakeMicrophone(realTime = true).also(session::start)
        microphone.sink.setSilenced(true)
        awaitHealth(Health.MICROPHONE_SILENCED)
        eventually("the ongoing notification") { device.activity is ListeningActivity.NotHearing }
        microphone.failure = MicrophoneException.PermissionDenied()
        microphone.sink.lost()
        assertEquals(Warning.MICROPHONE_DENIED.text, device.await(NoticeTopic.MICROPHONE_DENIED).text)
        assertEquals(0, microphone.open.get())
        microphone.failure = null
        eventually("hearing") {
            microphone.feed(Reference.quiet.copyOf(3200))
            device.activity is ListeningActivity.Listening
        }
        assertEquals(1, microphone.open.get())
    }

    @Test
    fun `a recording can be played twice`() {
        val recording = Recording(Reference.audio, Reference.format)
        for (run in 1..2) {
            assertTrue(session.start(recording))
            eventually("the end of run $run") { log.all<MonitorEvent.Stopped>().size == run }
        }
        assertEquals(Reference.episodes + Reference.episodes, log.episodes())
    }

    @Test
    fun `a button reaches the journal and removes its notification`() {
        val alert = hearCrying().alert!!
        session.respond(NoticeAction.NOT_A_PROTEST, NoticeTopic.PROTEST, alert.id, alert.episode)
        log.await<MonitorEvent.Acknowledged> { it.alertId == alert.id }
        session.stop()
        assertEquals(Verdict.FALSE_ALARM, session.storage.journal.episode(alert.episode!!).verdict)
        assertTrue(device.log.any { alert.id in it } && device.log.none { alert.title in it }, "${device.log}")
    }

    @Test
    fun `the device is read, and every warning has its words`() {
        device.canNotify = false
        device.batteryPercent = 15
        session.start(microphone)
        assertEquals(listOf(Warning.CANNOT_NOTIFY, Warning.BATTERY_LOW), session.state.warnings)
        assertEquals(NoticeLoudness.ALERT, device.await(NoticeTopic.BATTERY_LOW).loudness)
        assertEquals(WarningKind.entries.map(::warningText), Warning.entries.map(Warning::text))
    }

    @Test
    fun `an interruption outlives the process, and the next one offers to resume`() {
        session.start(FakeMicrophone(realTime = true))
        session.interrupt("Android stopped its service")
        assertIs<MonitorEvent.Interrupted>(log.await<MonitorEvent.Stopped>().let { log.events.reversed()[1] })
        val rebooted = FakeDevice()
        Session(folder, rebooted).use { next ->
            next.showWarnings()
            assertEquals(setOf(NoticeTopic.INTERRUPTED), rebooted.notices.keys)
            next.start(FakeMicrophone(realTime = true))
            assertTrue(rebooted.notices.isEmpty())
        }
    }
}
