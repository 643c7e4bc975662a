package org.heedful.demo

import androidx.compose.ui.semantics.SemanticsActions
import androidx.compose.ui.test.hasContentDescription
import androidx.compose.ui.test.hasScrollToIndexAction
import androidx.compose.ui.test.hasText
import androidx.compose.ui.test.onFirst
import androidx.compose.ui.test.performScrollToNode
import androidx.compose.ui.test.performSemanticsAction
import com.google.zxing.BinaryBitmap
import com.google.zxing.RGBLuminanceSource
import com.google.zxing.common.HybridBinarizer
import com.google.zxing.qrcode.QRCodeReader
import org.heedful.IncidentRecord
import org.heedful.Whereabouts
import org.heedful.setCatalogue
import org.heedful.setPseudoCatalogue
import org.heedful.testing.picture
import org.heedful.testing.pixels
import org.heedful.utcOffsetSeconds
import org.heedful.words
import org.junit.After
import org.junit.Test
import org.robolectric.annotation.Config
import org.robolectric.annotation.GraphicsMode
import java.time.Duration
import java.time.Instant
import java.time.LocalDate
import kotlin.test.assertEquals

/** Walks through every screen, and checks each with the texts that Rust gives it. */
@Config(sdk = [35])
@GraphicsMode(GraphicsMode.Mode.NATIVE)
class ScreensTest : AppTest() {
    @After
    fun speakEnglish() = setCatalogue("en", "")

    @Test
    fun `no screen has jargon`() = tour { texts ->
        val jargon = Regex("""\b(dB|dBFS|score|topic|verdicts?|episodes?)\b""", RegexOption.IGNORE_CASE)
        assertEquals(emptyList(), texts.filter(jargon::containsMatchIn))
    }

    @Test
    @Config(fontScale = 2f)
    fun `large text`() = tour()

    @Test
    @Config(qualifiers = "+land")
    fun landscape() = tour()

    @Test
    fun `in a pseudo-locale no plain letter is left`() {
        setPseudoCatalogue()
        tour { texts ->
            assertEquals(emptyList(), texts.filter { Regex("[A-Za-z]") in it && !it.startsWith("heedful-") })
        }
    }

    @Test
    fun `the pairing code can be scanned from the screen`() {
        launch()
        listOf("I understand", "It stays with my child").forEach(::tap)
        see("The name to subscribe to")
        compose.waitForIdle()
        val screen = activity.get().window.decorView.picture()
        val scanned = BinaryBitmap(HybridBinarizer(RGBLuminanceSource(screen.width, screen.height, screen.pixels())))
        assertEquals("ntfy://ntfy.sh/${topic()}", QRCodeReader().decode(scanned).text)
    }

    private fun tour(check: (List<String>) -> Unit = {}) {
        fun press(vararg keys: String) = keys.forEach { tap(words(it)) }

        fun look(key: String) {
            see(words(key))
            checkScreen()
            val notices = manager.activeNotifications.map { it.notification }
            check(texts() + notices.flatMap { notice -> notice.actions.orEmpty().map { "${it.title}" } + notice.title })
        }
        launch()
        look("welcome-title")
        press("welcome-agree")
        look("place-with-me")
        press("place-with-child")
        look("pair-test")
        press("back", "place-with-me")
        look("check-cry-start")
        press("check-skip")
        look("home-off")
        press("tab-history")
        look("history-empty")
        press("tab-settings", "check-title")
        playTestCry()
        look("check-cry-heard")
        press("check-start")
        look("check-waiting")
        press("back", "tab-home")
        look("home-listening-detail")
        room.cry()
        look("button-acknowledge")
        awaitNotification("PROTEST")
        room.hush()
        addWeek()
        press("tab-history", "history-add")
        look("add-confirm")
        press("back", "history-days")
        look("days-phases-text")
        press("back", "presence-title")
        look("presence-week-text")
        press("back", "history-unsure")
        look("history-unsure-text")
        press("back")
        scrollToIncident()
        look("incident-right")
        scrollToIncident()
        compose.onAllNodes(
            hasContentDescription(words("incident-details")),
        ).onFirst().performSemanticsAction(SemanticsActions.OnClick)
        look("tags-before")
        press("incident-correct")
        look("correct-save")
        press("back", "back", "tab-home")
        tap(session.home.alerts[0].answers[1].label)
        look("home-snoozed")
        press("home-end-snooze", "tab-insights")
        look("insights-week")
        press("tab-settings")
        look("settings-quiet")
        press("settings-erase")
        look("settings-erase-question")
        press("cancel", "settings-teach")
        look("teach-nothing")
        press("back", "tab-home", "home-missed")
        look("dismiss")
        press("dismiss")
        room.isDead = true
        look("home-cannot-hear")
        destroyService()
        look("home-interrupted")
    }

    private fun scrollToIncident() = until("an incident") {
        val incident = hasText(words("incident-right"))
        runCatching { compose.onNode(hasScrollToIndexAction()).performScrollToNode(incident) }.isSuccess
    }

    private fun addWeek() = with(session.storage.journal) {
        val today = LocalDate.now()
        beginPhase("${today.minusDays(9)}", words("offered-helped").split('|')[1])
        setDayNote("$today", words("offered-before").split('|')[2])
        markDays("${today.minusDays(5)}", "${today.minusDays(4)}", Whereabouts.AWAY)
        saveWeek(utcOffsetSeconds(), presencePage().week.mapIndexed { day, it -> it.copy(isAway = day == 0) }, true)
        for ((hoursAgo, kind) in listOf(20L to 0, 50L to 1)) {
            val id =
                addIncident(
                    Instant.now().minusSeconds(hoursAgo * 3600),
                    utcOffsetSeconds(),
                    Duration.ofMinutes(4 + hoursAgo / 5),
                    kind == 1,
                )
            val (before, helped) = listOf("before", "helped").map { listOf(words("offered-$it").split('|')[kind]) }
            setRecord(id, IncidentRecord(before = before, helped = helped))
        }
    }
}
