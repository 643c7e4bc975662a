package org.heedful.demo

import android.app.Notification
import android.view.View
import android.widget.FrameLayout
import androidx.activity.compose.setContent
import androidx.compose.material3.Surface
import androidx.compose.ui.semantics.SemanticsActions
import androidx.compose.ui.semantics.SemanticsProperties
import androidx.compose.ui.semantics.getOrNull
import androidx.compose.ui.test.SemanticsMatcher
import androidx.compose.ui.test.hasClickAction
import androidx.compose.ui.test.hasContentDescription
import androidx.compose.ui.test.hasScrollToIndexAction
import androidx.compose.ui.test.hasText
import androidx.compose.ui.test.onFirst
import androidx.compose.ui.test.performScrollToNode
import androidx.compose.ui.test.performSemanticsAction
import androidx.compose.ui.text.TextLayoutResult
import com.google.zxing.BinaryBitmap
import com.google.zxing.RGBLuminanceSource
import com.google.zxing.common.HybridBinarizer
import com.google.zxing.qrcode.QRCodeReader
import org.heedful.IncidentRecord
import org.heedful.Whereabouts
import org.heedful.setCatalogue
import org.heedful.setPseudoCatalogue
import org.heedful.utcOffsetSeconds
import org.heedful.words
import org.junit.After
import org.junit.Test
import org.robolectric.RuntimeEnvironment
import org.robolectric.annotation.Config
import org.robolectric.annotation.GraphicsMode
import java.time.Duration
import java.time.Instant
import java.time.LocalDate
import kotlin.test.assertEquals
import kotlin.test.assertFalse
import kotlin.test.assertTrue

/** Walks through every screen, checks each, and writes it to `target/screens`. */
@Config(sdk = [35])
@GraphicsMode(GraphicsMode.Mode.NATIVE)
class ScreensTest : AppTest() {
    @After
    fun speakEnglish() = setCatalogue("en", "")

    @Test
    fun light() = tour("light") { texts ->
        val jargon = Regex("""\b(dB|dBFS|score|topic|verdicts?|episodes?)\b""", RegexOption.IGNORE_CASE)
        assertEquals(emptyList(), texts.filter(jargon::containsMatchIn))
    }

    @Test
    @Config(qualifiers = "+night")
    fun dark() = tour("dark")

    @Test
    @Config(fontScale = 2f)
    fun `large text`() = tour("large")

    @Test
    @Config(qualifiers = "+land")
    fun landscape() = tour("landscape")

    @Test
    fun `in a pseudo-locale no plain letter is left`() {
        setPseudoCatalogue()
        tour("pseudo") { texts ->
            assertEquals(emptyList(), texts.filter { Regex("[A-Za-z]") in it && !it.startsWith("heedful-") })
        }
    }

    @Test
    fun `the pairing code can be scanned from the screen`() {
        launch()
        listOf("I understand", "It stays with my child").forEach(::tap)
        see("The name to subscribe to")
        val screen = picture("light-03-pair")
        val pixels = IntArray(screen.width * screen.height)
        screen.getPixels(pixels, 0, screen.width, 0, 0, screen.width, screen.height)
        val scanned = BinaryBitmap(HybridBinarizer(RGBLuminanceSource(screen.width, screen.height, pixels)))
        assertEquals("ntfy://ntfy.sh/${topic()}", QRCodeReader().decode(scanned).text)
    }

    /** The line takes six days of listening, which Rust's tests simulate. */
    @Test
    fun `insights show the line on false alerts`() {
        launchReady()
        val line = "False alerts a day, for each 24 hours of listening: 4.0 at first, 1.2 now."
        val insights = session.storage.journal.insights(utcOffsetSeconds()).copy(falseAlerts = line)
        activity.get().setContent { CareTheme { Surface { Page(words("tab-insights")) { Findings(insights) } } } }
        see(line)
        picture("light-15-false-alerts")
        checkScreen()
    }

    private fun tour(style: String, check: (List<String>) -> Unit = {}) {
        fun press(vararg keys: String) = keys.forEach { tap(words(it)) }

        fun look(name: String, key: String) {
            see(words(key))
            picture("$style-$name")
            checkScreen()
            val notices = manager.activeNotifications.map { it.notification }
            check(texts() + notices.flatMap { notice -> notice.actions.orEmpty().map { "${it.title}" } + notice.title })
            val page = nodes().find {
                (
                    it.config.getOrNull(SemanticsProperties.VerticalScrollAxisRange)?.maxValue?.invoke()
                        ?: 0f
                    ) >
                    200
            }
            val scroll = page?.config?.get(SemanticsActions.ScrollBy)?.action ?: return
            scroll(0f, 1400f)
            picture("$style-$name-lower")
            scroll(0f, -1400f)
        }
        launch()
        look("01-welcome", "welcome-title")
        press("welcome-agree")
        look("02-place", "place-with-me")
        press("place-with-child")
        look("03-pair", "pair-test")
        press("back", "place-with-me")
        look("04-check", "check-cry-start")
        press("check-skip")
        look("05-off", "home-off")
        press("tab-history")
        look("06-history-empty", "history-empty")
        press("tab-settings", "check-title")
        playTestCry()
        look("07-check-cry", "check-cry-heard")
        press("check-start")
        look("07-check-waiting", "check-waiting")
        press("back", "tab-home")
        look("08-listening", "home-listening-detail")
        room.cry()
        look("09-alert", "button-acknowledge")
        picture("$style-10-notification", listOf(drawn(awaitNotification("PROTEST"))))
        room.hush()
        addWeek()
        press("tab-history", "history-add")
        look("11-add", "add-confirm")
        press("back", "history-days")
        look("11-days", "days-phases-text")
        press("back", "presence-title")
        look("11-presence", "presence-week-text")
        press("back", "history-unsure")
        look("11-unsure", "history-unsure-text")
        press("back")
        scrollToIncident()
        look("12-history", "incident-right")
        scrollToIncident()
        compose.onAllNodes(
            hasContentDescription(words("incident-details")),
        ).onFirst().performSemanticsAction(SemanticsActions.OnClick)
        look("13-incident", "tags-before")
        press("incident-correct")
        look("13-correct", "correct-save")
        press("back", "back", "tab-home")
        tap(session.home.alerts[0].answers[1].label)
        look("14-snoozed", "home-snoozed")
        press("home-end-snooze", "tab-insights")
        look("15-insights", "insights-week")
        press("tab-settings")
        look("16-settings", "settings-quiet")
        press("settings-erase")
        look("17-erase", "settings-erase-question")
        press("cancel", "settings-teach")
        look("18-teach", "teach-nothing")
        press("back", "tab-home", "home-missed")
        look("18-missed", "dismiss")
        press("dismiss")
        room.isDead = true
        look("19-cannot-hear", "home-cannot-hear")
        destroyService()
        look("20-interrupted", "home-interrupted")
    }

    private fun scrollToIncident() = until("an incident") {
        val incident = hasText(words("incident-right"))
        runCatching { compose.onNode(hasScrollToIndexAction()).performScrollToNode(incident) }.isSuccess
    }

    /** What a screen reader and a finger need, and that no text is cut off. */
    private fun checkScreen() {
        for (button in nodes(hasClickAction())) assertTrue(button.texts().any(String::isNotBlank), "${button.config}")
        for (node in compose.onAllNodes(
            SemanticsMatcher.keyIsDefined(SemanticsActions.GetTextLayoutResult),
            true,
        ).fetchSemanticsNodes()) {
            val layouts = mutableListOf<TextLayoutResult>().also {
                node.config[SemanticsActions.GetTextLayoutResult].action?.invoke(it)
            }
            assertFalse(layouts.any { it.didOverflowHeight }, "${node.texts()} is cut off")
        }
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

    private fun drawn(notification: Notification): View {
        @Suppress("DEPRECATION")
        val view = Notification.Builder.recoverBuilder(
            app,
            notification,
        ).createBigContentView().apply(app, FrameLayout(app))
        view.setBackgroundColor(
            (
                if ("notnight" in
                    RuntimeEnvironment.getQualifiers()
                ) {
                    0xFFFFFFFF
                } else {
                    0xFF303030
                }
                ).toInt(),
        )
        val width = View.MeasureSpec.makeMeasureSpec(720, View.MeasureSpec.EXACTLY)
        view.measure(width, View.MeasureSpec.makeMeasureSpec(900, View.MeasureSpec.AT_MOST))
        return view.apply { layout(0, 0, measuredWidth, measuredHeight) }
    }
}
