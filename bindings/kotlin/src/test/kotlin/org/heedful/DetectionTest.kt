package org.heedful

import org.heedful.quickstart.episodesIn
import org.heedful.testing.EventLog
import org.heedful.testing.Reference
import org.heedful.testing.direct
import java.time.Duration
import kotlin.math.abs
import kotlin.test.Test
import kotlin.test.assertContains
import kotlin.test.assertEquals
import kotlin.test.assertFailsWith
import kotlin.test.assertNotNull
import kotlin.test.assertTrue

class DetectionTest : SessionFixture() {
    @Test
    fun `the detector finds the episodes that Rust finds`() {
        val found = episodesIn(direct(Reference.audio))
        assertTrue(found.isNotEmpty())
        assertEquals(Reference.episodes, found.map { listOf(it.start.toMillis(), it.end.toMillis()) })
    }

    @Test
    fun `corpus audio gives Rust's episodes, an alert, and a journal that survives reopening`() {
        session.start(Recording(Reference.audio, Reference.format))
        assertEquals(Reference.episodes, log.episodes())
        val ids = log.all<MonitorEvent.EpisodeEnded>().map { it.episode.id }
        val alert = log.await<MonitorEvent.AlertRaised>().alert
        assertContains(ids, alert.episode)
        val notes = Notes("<script> \"é\"\n🎧", listOf("vacuum"), listOf("headphones"))
        val record = IncidentRecord(notes.text, notes.before, helped = notes.helped)
        session.storage.journal.run { setRecord(episode(ids.last()).incident!!, record) }
        session.close()

        Session(folder).use { again ->
            val journal = again.storage.journal
            assertEquals(ids.reversed(), journal.episodes(DayRange(), 100u).map { it.id })
            assertEquals(notes, journal.episode(ids.last()).notes)
            assertContains(journal.alerts(DayRange()).map { it.alert.id }, alert.id)
            assertEquals(ids.size, journal.incidents(DayRange(), 100u).sumOf { it.episodes }.toInt())
            assertContains(journal.reportHtml(DayRange(), null), "&lt;script&gt;")
        }
    }

    @Test
    fun `a sample rate that changes inside an episode moves no episode`() {
        val cut = (Reference.episodes[0].sum() / 2 * 32).toInt()
        val fast = Reference.folder.resolve("48000.pcm").readBytes()
        session.start(microphone)
        microphone.feed(Reference.audio.copyOf(cut))
        microphone.sink.setFormat(PcmFormat(48_000u, PcmEncoding.I16_LE))
        microphone.feed(fast.copyOfRange(3 * cut, fast.size))
        session.stop()
        val (expected, found) = Reference.episodes.flatten() to log.episodes().flatten()
        assertTrue(found.size == expected.size && expected.zip(found).all { (a, b) -> abs(a - b) <= 500 }, "$found")
    }

    @Test
    fun `an app's own model file is used`() {
        Session(folder, model = { Model.fromFile("${Reference.folder}/model.safetensors") }).use { own ->
            val log = EventLog(own)
            own.start(Recording(Reference.audio, Reference.format))
            assertEquals(Reference.episodes, log.episodes())
        }
        val foreign = Session(folder, model = { Model.fromBytes("no model".toByteArray()) })
        refuses<HeedfulException.BadModel>("not a Heedful model") { foreign.start(microphone) }
    }

    @Test
    fun `the voice measures of real cries reach Kotlin`() {
        VoiceAnalyzer(VoicePreset.TODDLER).use { analyzer ->
            val pitches = analyzer.analyze(direct(Reference.audio), Reference.format).mapNotNull { it.measures["f0"] }
            assertEquals(pitches.flatMap { it.frames }.filterNotNull().average(), analyzer.features()["f0_mean"]!!, 0.1)
            assertTrue(analyzer.features()["f0_mean"]!! in 250.0..700.0)
        }
        refuses<HeedfulException.BadSettings>("threshold") { VoiceAnalyzer(VoicePreset.ADULT, thresholdDbfs = 3f) }
    }

    @Test
    fun `errors are typed and name their cause`() {
        refuses<HeedfulException.BadAudio>("8000 to 192000") {
            session.start(Recording(Reference.audio, Reference.format.copy(sampleRate = 100u)))
        }
        refuses<HeedfulException.BadSettings>("cooldown_seconds") {
            session.configure(defaultSetup().run { copy(settings = settings.copy(cooldownSeconds = Double.NaN)) })
        }
        refuses<HeedfulException.BadSettings>("0 to 1439") {
            session.configure(defaultSetup().run { copy(settings = settings.copy(quietHours = QuietHours(1440, 0))) })
        }
        refuses<HeedfulException.BadRoute>("https://") { session.checkRoute(Route(RouteKind.NTFY, "topic")) }
        refuses<HeedfulException.BadArgument>("hexadecimal") { session.storage.journal.episode("x") }
        refuses<HeedfulException.NoSuchEpisode>("no episode") { session.storage.journal.episode("0".repeat(16)) }
        val notes = folder.resolve("notes.txt").apply { writeText("Not a journal. ".repeat(100)) }
        refuses<HeedfulException.Storage>("left untouched") { Journal(notes.path) }
    }

    @Test
    fun `a lesson from the last minute survives a restart and can be undone`() {
        refuses<HeedfulException.Stopped>("not listening") { session.learn(LessonSound.HOME, Duration.ofMinutes(1)) }
        session.start(microphone)
        refuses<HeedfulException.NotLearned>("nothing was learned") {
            session.learn(LessonSound.PROTEST, Duration.ofMinutes(1))
        }
        microphone.feed(Reference.audio)
        val lesson = session.learn(LessonSound.PROTEST, Duration.ofMinutes(1))
        session.close()
        Session(folder).use { again ->
            assertEquals(listOf(lesson.id), again.storage.profile.lessons().map { it.id })
            assertEquals(lesson.id, again.storage.profile.undo().id)
            assertEquals(emptyList(), again.storage.profile.lessons())
        }
    }

    @Test
    fun `a missed one is recorded and learned once, and erasing it takes the lesson back`() {
        hearCrying()
        assertTrue("learned from the last minute" in session.missedOne())
        assertTrue("once is enough" in session.missedOne())
        session.stop()
        val (journal, profile) = session.storage.run { journal to profile }
        assertEquals(1, profile.lessons().count { it.sound == LessonSound.PROTEST })
        journal.incidents(DayRange(), 10u).forEach { journal.eraseIncident(it.id) }
        assertEquals(emptyList(), profile.lessons())
    }

    @Test
    fun `an incident is reviewed, written about and counted`() {
        val episode = assertNotNull(hearCrying().alert?.episode)
        session.stop()
        val journal = session.storage.journal
        val id = assertNotNull(journal.episode(episode).incident)
        journal.review(listOf(id), Verdict.RIGHT)
        journal.setRecord(id, IncidentRecord(helped = listOf("headphones"), intensity = 2u))
        val incident = journal.incidents(DayRange(), 10u).single()
        assertEquals(Triple(id, Verdict.RIGHT, 2), incident.run { Triple(id, verdict, record.intensity?.toInt()) })
        assertEquals(listOf("headphones"), incident.record.helped)
        assertEquals(1u, journal.insights(utcOffsetSeconds()).days.sumOf { it.incidents ?: 0u })
    }

    private inline fun <reified E : Exception> refuses(cause: String, call: () -> Unit) =
        assertContains(assertFailsWith<E>(block = call).message.orEmpty(), cause)
}
