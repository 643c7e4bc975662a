package org.heedful.demo

import android.app.Notification
import android.content.Intent
import android.media.AudioAttributes
import android.view.View
import android.view.ViewGroup
import android.webkit.WebView
import androidx.compose.ui.semantics.SemanticsProperties
import androidx.compose.ui.semantics.getOrNull
import androidx.compose.ui.test.hasText
import org.heedful.AlertStage
import org.heedful.DayRange
import org.heedful.Verdict
import org.heedful.defaultSetup
import org.heedful.testing.ntfyServer
import org.heedful.withAdvice
import org.junit.Test
import org.robolectric.Shadows.shadowOf
import java.io.File
import java.net.URI
import kotlin.test.assertContains
import kotlin.test.assertEquals
import kotlin.test.assertNull
import kotlin.test.assertTrue

class CaregiverTest : AppTest() {
    @Test
    fun `first run, a cry, its alert, its review and the report`() {
        launch()
        listOf("I understand", "It stays with me").forEach(::tap)
        playTestCry(isOff = true)
        room.speak()
        see("Heedful did not detect the cry")
        playTestCry()
        tap("Check the distance")
        assertNull(notification("PROTEST"))
        see("Say something now")
        pass(4.0)
        room.speak()
        see("Heedful heard you")
        listOf("Done", "History").forEach(::tap)
        see("Nothing yet")

        room.cry()
        val alert = awaitNotification("PROTEST")
        assertEquals(Notification.CATEGORY_ALARM to 0, alert.category to (alert.flags and Notification.FLAG_INSISTENT))
        assertEquals(AudioAttributes.USAGE_ALARM, manager.getNotificationChannel(alert.channelId).audioAttributes.usage)
        listOf("My child", "Add details", "headphones", alert.title).forEach(::tap)
        see("Your child may need")
        tap("Got it")
        until("the notification's end") { notification("PROTEST") == null }
        assertEquals(Verdict.RIGHT to listOf("headphones"), incidents().single().run { verdict to record.helped })

        tap("Insights")
        see("One incident")
        tap("Share the report")
        until("the share sheet") { handedOn.any { it.action == Intent.ACTION_CHOOSER } }
        assertContains(File(app.cacheDir, "shared").walk().last().readText(), "headphones")
        tap("View the report")
        until("the report") { compose.runOnIdle { webView(activity.get().window.decorView) } != null }
        assertContains(shadowOf(webView(activity.get().window.decorView)).lastLoadDataWithBaseURL.data, "headphones")
    }

    @Test
    fun `each button of a notification does what it says`() {
        listen(defaultSetup().run { copy(settings = settings.copy(cooldownSeconds = 0.0)) })
        fun answer(label: String) {
            until("quiet") { session.state.status?.episodeId == null }
            room.cry()
            val alert = awaitNotification("PROTEST").also { room.hush() }
            assertEquals(listOf("Got it", "False alarm", "TV or music"), alert.actions.map { "${it.title}" })
            alert.press(label)
            until("the notification's end") { notification("PROTEST") == null }
        }
        tap("History")
        answer("False alarm")
        until("the verdict") { incidents().singleOrNull()?.verdict == Verdict.FALSE_ALARM }
        until("the verdict in History") { isChosen("False alarm") == true }
        tap("Home")
        answer("TV or music")
        until("the verdict") { episodes().any { it.verdict == Verdict.TELEVISION } }
        answer("Got it")
        tap("Snooze alerts for 15 min")
        see("Alerts come back in 15 minutes")
        awaitNotification(null, "Alerts are snoozed").press("End the snooze")
        awaitNotification(null, "Listening").press("Stop")
        see("Not listening")
        assertTrue(
            session.storage.journal.alerts(DayRange()).all {
                it.acknowledged != null || it.alert.heldBack != null
            },
        )
    }

    @Test
    fun `a television is named on Home, and that is taken back and said again in History`() {
        listen()
        room.cry()
        awaitNotification("PROTEST").also { room.hush() }
        until("quiet") { session.state.status?.episodeId == null }
        val chip = "Television or music"
        val taps = listOf("TV or music" to Verdict.TELEVISION, chip to null, chip to Verdict.TELEVISION)
        for ((label, verdict) in taps) {
            tap(label)
            until("the verdict $verdict") { incidents().single().verdict == verdict }
            tap("History")
            until("the chip") { isChosen(chip) == (verdict != null) }
        }
    }

    @Test
    fun `a missed one is added from Home once, however often it is tapped`() {
        listen()
        repeat(2) { tap("You missed one just now") }
        see("once is enough")
        listOf("Dismiss", "History").forEach(::tap)
        see("Added by you, 60 s")
        assertEquals(1, episodes().size)
    }

    @Test
    fun `a second phone is paired and alerted, while this one stays silent`() {
        launch()
        listOf("I understand", "It stays with my child").forEach(::tap)
        useLoopbackServer("http://localhost:1")
        tap("Send a test alert")
        see("must begin with https://")
        tap("Dismiss")
        type("Server", ntfyServer)
        val topic = topic()
        val messages = { URI("$ntfyServer/$topic/json?poll=1").toURL().readText() }
        listOf("Send a test alert", "Yes, it rang", "Send an urgent test alert", "No").forEach(::tap)
        see("will not wake you")
        assertEquals(emptyList(), session.setup.routes)
        listOf("Send a test alert", "Yes, it rang", "Send an urgent test alert", "Yes, it rang").forEach(::tap)
        listOf("Skip for now", "Start listening").forEach(::tap)
        assertContains(messages(), "Urgent: Heedful test")
        see("This phone stays silent")

        room.cry()
        val alert = awaitNotification("PROTEST")
        assertNull(manager.getNotificationChannel(alert.channelId).sound)
        until("the second phone's alert") { alert.title in messages() }
    }

    @Test
    fun `a file carries everything to a new phone, and erasing asks first`() {
        launchReady(withAdvice(defaultSetup(), "Try the blanket."))
        listOf("History", "Add one that you saw", "Add it").forEach(::tap)
        type("Your notes", "In the car")
        val file = File(app.filesDir, "chosen")
        listOf("Done", "Settings", "Move to a new phone").forEach(::tap)
        pick(file)
        listOf("Erase everything", "Cancel").forEach(::tap)
        assertEquals(1, incidents().size)
        listOf("Erase everything", "Erase", "Bring everything from my old phone").forEach(::tap)
        assertEquals(0, incidents().size)
        pick(file)
        listOf("It stays with me", "Skip for now").forEach(::tap)
        assertEquals("In the car", incidents().single().record.text)
        assertEquals("Try the blanket.", session.setup.settings.messages[AlertStage.SCREAM])
    }

    private fun episodes() = session.storage.journal.episodes(DayRange(), 100u)

    private fun isChosen(chip: String) =
        nodes(hasText(chip)).firstNotNullOfOrNull { it.config.getOrNull(SemanticsProperties.Selected) }

    private fun webView(view: View): WebView? = view as? WebView
        ?: (view as? ViewGroup)?.run { (0 until childCount).firstNotNullOfOrNull { webView(getChildAt(it)) } }
}
