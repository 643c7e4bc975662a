package org.heedful.demo.screens

import org.heedful.AlertStage
import org.heedful.MicrophoneException
import org.heedful.NoticeLoudness
import org.heedful.NoticeTopic
import org.heedful.QuietHours
import org.heedful.Recording
import org.heedful.Sensitivity
import org.heedful.Session
import org.heedful.testing.FakeDevice
import org.heedful.testing.FakeMicrophone
import org.heedful.testing.Reference
import org.heedful.testing.eventually
import org.heedful.testing.ntfyServer
import java.net.URL
import java.nio.file.Files
import kotlin.test.AfterTest
import kotlin.test.Test
import kotlin.test.assertContains
import kotlin.test.assertEquals
import kotlin.test.assertFalse
import kotlin.test.assertNull
import kotlin.test.assertTrue

/** Uses the app as a caregiver would, by the words on its pages, over the real native library. */
class CareAppTest : Phone {
    private val folder = Files.createTempDirectory("heedful").toFile()
    private val device = FakeDevice()
    private val microphone = FakeMicrophone(realTime = true)
    private val shared = mutableMapOf<String, String>()
    override val session = Session(folder, device)
    override val hasNativeCapture = true
    private val app = CareApp(this)

    override fun startListening(onFailure: (Exception) -> Unit) {
        runCatching { session.start(microphone) }.onFailure { onFailure(it as Exception) }
    }

    override fun playDemo() = check(session.playDemo(Recording.demo(paced = false)))

    override fun openSystemSettings() = shared.set("settings", "")

    override fun showReport(html: String) = shared.set("shown", html)

    override fun shareText(text: String) = shared.set("text", text)

    override fun shareFile(name: String, contents: ByteArray) = shared.set(name, contents.decodeToString())

    override fun eraseSharedFiles() = shared.clear()

    private val words get() = app.page().run { (listOf(title) + rows.map { it.label }).joinToString("\n") }

    private inline fun <reified R : Row> row(label: String) =
        app.page().rows.filterIsInstance<R>().find { label in it.label } ?: error("no \"$label\" among:\n$words")

    private fun press(vararg labels: String) = labels.forEach { app.act(row<Row.Button>(it).press) }

    private fun type(label: String, text: String) = row<Row.Field>(label).run { app.act { set(text) } }

    private fun choose(label: String, option: String) =
        row<Row.Choice>(label).run { app.act { choose(options.indexOfFirst { option in it }) } }

    private fun finishFirstRun() = press("I understand", "It stays with me")

    private fun hearCrying() {
        finishFirstRun()
        press("Start listening")
        microphone.feed(Reference.audio)
        device.await(NoticeTopic.PROTEST)
    }

    @AfterTest
    fun cleanUp() {
        session.close()
        folder.deleteRecursively()
    }

    @Test
    fun `the first run says what is kept and what the limits are, and is not shown again`() {
        listOf("No audio is ever stored", "mostly from infants", "does not replace supervision")
            .forEach { assertContains(words, it) }
        finishFirstRun()
        assertContains(CareApp(this).page().rows.map { it.label }, "Start listening")
    }

    @Test
    fun `a phone stays with the child only once a test alert has arrived, and is then silent`() {
        press("I understand", "It stays with my child")
        type("Server", "not an address")
        press("Send a test alert")
        assertContains(words, "must begin with https://")
        type("Server", " $ntfyServer/ ")
        assertFalse("Yes, it arrived" in words)
        press("Send a test alert", "Share the topic")
        assertContains(URL("${shared["text"]}/json?poll=1").readText(), "Heedful test")
        assertNull(session.storage.savedSetup)
        press("Yes, it arrived", "Start listening", "Raise a test alert")
        assertEquals(NoticeLoudness.SILENT, device.await(NoticeTopic.TEST).loudness)
        press("Stop listening", "Settings", "Remove the second phone")
        assertContains(words, "needs a route")
    }

    @Test
    fun `a refused microphone is explained, with the way to mend it`() {
        microphone.failure = MicrophoneException.PermissionDenied()
        finishFirstRun()
        press("Start listening")
        assertContains(words, "not allowed to use the microphone")
        press("system settings")
        assertContains(shared, "settings")
    }

    @Test
    fun `home shows the level, the snooze, warnings and deafness`() {
        hearCrying()
        eventually("a level") { microphone.feed(Reference.quiet).let { row<Row.Meter>("Sound level").fraction > 0 } }
        press("Snooze")
        eventually("the snooze") { "End the snooze" in words }
        device.batteryPercent = 10
        device.canNotify = false
        microphone.sink.setSilenced(true)
        eventually("deafness") { "Cannot hear: a call" in words }
        eventually("the warnings") { "battery is low" in words && "Notifications are off" in words }
    }

    @Test
    fun `the demo notifies and leaves the history empty`() {
        finishFirstRun()
        press("Play demo scene")
        assertTrue(device.await(NoticeTopic.DEMO).alert!!.demo)
        press("History")
        assertContains(words, "No episodes")
    }

    @Test
    fun `verdicts, tags and notes reach the report and the exports`() {
        hearCrying()
        press("Stop listening", "History", "Not reviewed")
        choose("What was it?", "Someone else")
        app.back()
        press("It missed one")
        choose("Which day?", "Yesterday")
        press("Add it")
        type("What came before", "drill, visitors,")
        type("Notes", "=1+1 🎧")
        assertEquals("drill, visitors", row<Row.Field>("What came before").initial)
        app.back()
        assertTrue("Added by you" in words && "Someone else" in words, words)
        app.back()
        press("Report and export", "View the report", "Share the report", "as CSV", "as JSON")
        assertContains(words, "Episodes: ${Reference.episodes.size - 1}.")
        assertEquals(4, shared.values.count { "visitors" in it && "=1+1 🎧" in it })
        assertTrue(shared.getValue("heedful-episodes.csv").startsWith("\uFEFF"))
    }

    @Test
    fun `settings are saved, and a bad one is explained`() {
        finishFirstRun()
        press("Settings")
        choose("Sensitivity", "High")
        app.act { row<Row.Toggle>("Oboe").set(true) }
        app.act { row<Row.Toggle>("Quiet hours").set(true) }
        app.act { row<Row.Time>("From").set(20 * 60) }
        press("Your own messages")
        type("scream", "Ear defenders")
        type("goes on", "x".repeat(501))
        assertContains(words, "1 to 500 characters")
        val saved = Session(folder).setup
        assertTrue(saved.nativeCapture)
        assertEquals(Sensitivity.HIGH, saved.settings.sensitivity)
        assertEquals(QuietHours(20 * 60, 7 * 60), saved.settings.quietHours)
        assertEquals(mapOf(AlertStage.SCREAM to "Ear defenders"), saved.settings.messages)
    }

    @Test
    fun `a lesson is listed and can be undone`() {
        hearCrying()
        press("Teach Heedful", "The last minute held protest", "Learn from my verdicts")
        assertTrue("no new verdicts" in words && "his child's protest" in words, words)
        press("Undo the last lesson")
        assertContains(words, "Nothing yet")
    }

    @Test
    fun `erasing everything leaves no note on the disk, and returns to the first run`() {
        hearCrying()
        press("Teach Heedful", "The last minute held protest")
        app.back()
        press("History", "Not reviewed")
        type("Notes", "a private matter")
        fun onDisk() = folder.walk().any { it.isFile && "a private matter" in it.readText() }
        assertTrue(onDisk())
        repeat(2) { app.back() }
        press("Settings", "Erase everything", "Erase it all")
        assertFalse(onDisk() || session.state.listening)
        assertTrue(device.notices.isEmpty() && session.storage.profile.lessons().isEmpty())
        assertContains(words, "Welcome")
    }

    @Test
    fun `damaged files can be erased from the app`() {
        listOf("setup.json", "journal.db").forEach { folder.resolve(it).writeText("Not what it was. ".repeat(50)) }
        assertContains(words, "damaged")
        press("Erase everything", "Erase it all")
        finishFirstRun()
        press("History")
        assertContains(words, "No episodes")
    }
}
