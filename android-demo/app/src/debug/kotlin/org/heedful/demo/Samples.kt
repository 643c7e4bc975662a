package org.heedful.demo

import androidx.compose.runtime.Composable
import androidx.compose.ui.platform.LocalInspectionMode
import org.heedful.AlertAnswer
import org.heedful.AlertCard
import org.heedful.CopyState
import org.heedful.DayPage
import org.heedful.HistoryDay
import org.heedful.HistoryState
import org.heedful.HomeAction
import org.heedful.HomeLook
import org.heedful.HomeState
import org.heedful.IncidentCard
import org.heedful.IncidentPage
import org.heedful.InsightDay
import org.heedful.InsightsState
import org.heedful.Moment
import org.heedful.NoticeAction
import org.heedful.NoticeTopic
import org.heedful.Pairing
import org.heedful.PhaseLine
import org.heedful.PresencePage
import org.heedful.QuietHours
import org.heedful.Route
import org.heedful.RouteKind
import org.heedful.ScheduleDay
import org.heedful.Sensitivity
import org.heedful.TagChip
import org.heedful.TagGroup
import org.heedful.TagKind
import org.heedful.Verdict
import org.heedful.VerdictChoice
import org.heedful.WarningCard
import java.time.DayOfWeek
import java.time.LocalDate
import java.time.LocalTime
import java.time.ZonedDateTime
import java.time.format.DateTimeFormatter
import java.util.Locale

/** A screen as the app shows it. */
@Composable
fun Sample(tab: Tab? = null, withAlert: Boolean = false, screen: @Composable () -> Unit) {
    if (LocalInspectionMode.current) wording = PlainEnglish
    CareTheme { Frame(tab, Samples.alert.takeIf { withAlert }, {}, screen) }
}

/** Reads the catalogue's texts of one line, without the native library. Of a plural it takes the first form. */
private object PlainEnglish : Wording() {
    private val catalogue = checkNotNull(javaClass.getResource("/en.ftl")).readText()

    override fun text(key: String, count: Int?) = Regex("""(?m)^$key =(?:\n.*\n *\[\w+])? (.*)""")
        .find(catalogue)?.groupValues?.get(1)?.replace("{ \$count }", "$count") ?: key

    override fun time(minute: Int) = "${LocalTime.ofSecondOfDay(minute * 60L)}"

    override fun day(day: LocalDate): String = day.format(DateTimeFormatter.ofPattern("EEE d MMM", Locale.US))

    override fun verdicts() = listOf(Verdict.RIGHT, Verdict.FALSE_ALARM, Verdict.TELEVISION, Verdict.SOMEONE_ELSE)
        .map { VerdictChoice(it, words("incident-${it.name.lowercase().replace('_', '-')}")) }
}

/** States that depend on no clock, time zone or model. */
object Samples {
    val now: ZonedDateTime = ZonedDateTime.parse("2026-03-14T17:42+01:00")
    val today: LocalDate = now.toLocalDate()

    val off get() = home(HomeLook.OFF, "off", HomeAction.START, words("home-start"))
    val interrupted get() = home(HomeLook.INTERRUPTED, "interrupted", HomeAction.START, words("home-resume"))
    val listening
        get() = home(HomeLook.LISTENING, "listening", HomeAction.SNOOZE, "Snooze alerts for 15 min")
            .copy(level = 0.3f, input = "Microphone: this phone’s own")
    val heard
        get() = home(HomeLook.HEARD, "heard", HomeAction.SNOOZE, "")
            .copy(detail = words("home-heard-now"), level = 0.9f, alerts = listOf(alert))
    val snoozed
        get() = home(HomeLook.SNOOZED, "snoozed", HomeAction.END_SNOOZE, words("home-end-snooze"))
            .copy(detail = "Alerts come back in 15 minutes.")
    val deaf
        get() = home(HomeLook.CANNOT_HEAR, "cannot-hear", HomeAction.RETRY_MICROPHONE, words("home-retry"))
            .copy(detail = "The microphone is lost.")
            .copy(warnings = listOf(WarningCard(words("warning-cannot_notify"), true)))

    val alert
        get() = AlertCard(
            NoticeTopic.PROTEST,
            "alert",
            "episode",
            "Alert at 17:42",
            "Crying heard",
            "Your child may need you. Go calmly, and look for what has changed.",
            NoticeAction.entries.map { AlertAnswer(it, words("button-${it.name.lowercase().replace('_', '-')}")) },
        )

    private val card = IncidentCard("a", "17:42", "Crying, 3 min", Verdict.RIGHT, true, listOf("tired", "headphones"))
    private val seen = IncidentCard("b", "08:05", "Added by you, 8 min", Verdict.MISSED, false, emptyList())
    private val faint = IncidentCard("c", "15:10", "Perhaps crying or shouting, 4\u00a0s", null, true, emptyList())
    val history = HistoryState(
        listOf(HistoryDay("Today", "A short night", listOf(card)), HistoryDay("Yesterday", null, listOf(seen))),
        hasMore = true,
    )
    val unsure = HistoryState(listOf(HistoryDay("Today", null, listOf(faint))), hasMore = false)
    val incident
        get() = IncidentPage(
            day = "Today",
            card = card,
            heardBefore = "Heard just before: an appliance",
            heardAround = null,
            loudness = List(40) { if (it in 18..22) 0f else 1 - it % 7 / 10f },
            loudnessCaption = "How loud it was, over 3 min. No sound is kept.",
            start = Moment(now.toInstant(), now.offset.totalSeconds),
            minutes = 3u,
            isCorrected = true,
            groups = listOf(TagKind.BEFORE to "before", TagKind.HELPED to "helped").map { (kind, name) ->
                val chips = words("offered-$name").split('|').map { TagChip(it, it in card.tags) }
                TagGroup(kind, words("tags-$name"), chips)
            },
            intensity = 2u,
            note = "After the shops.",
        )

    private val weekdays = DayOfWeek.entries.map { it.name.lowercase().replaceFirstChar(Char::uppercase) }
    val day = DayPage("A short night", listOf(PhaseLine("New school", "Since 2 Mar 2026", "2026-03-02", canEnd = true)))
    val presence = PresencePage(
        isAway = true,
        weekdays.map { ScheduleDay(it, it == "Monday", 9 * 60, 15 * 60) },
        listOf("Away: 7 Mar to 9 Mar 2026"),
    )
    val insights = InsightsState(
        headline = "9 incidents",
        detail = "in 71 h of listening",
        days = weekdays.zip(listOf(1u, 0u, null, 4u, 2u, 1u, 1u)) { name, count ->
            InsightDay(name.take(3), count, (count ?: 0u).toInt() / 4f, "$name: ${count ?: "not listened to"}")
        },
        falseAlerts = "False alerts a day, for each 24 hours of listening: 4.0 at first, 1.2 now.",
        changes = listOf("It is too early to say."),
        precursors = listOf("An appliance came before 6 of 21 incidents."),
        helped = listOf("headphones: 5 times"),
    )
    val settings = SettingsState(
        Sensitivity.MEDIUM,
        QuietHours(22 * 60, 7 * 60),
        headsUp = false,
        advice = "Try the blanket.",
        staysWithChild = true,
        phones = 1,
        nativeCapture = null,
        dailyCopy = CopyState(isDue = false, "Last saved 14 Mar, 03:00."),
    )

    val form = PairingForm("heedful-sample")
    val pairing
        get() = Pairing(
            Route(RouteKind.NTFY, "https://ntfy.example/heedful-sample"),
            code = List(29) { y -> List(29) { x -> x in 4..24 && y in 4..24 && (x * x * y + y * y * 3 + x) % 7 < 3 } },
            prompt = words("pair-lock"),
            problem = null,
            isAsking = false,
            isUrgent = false,
        )

    private fun home(look: HomeLook, name: String, action: HomeAction, label: String): HomeState {
        val hasDetail = look == HomeLook.LISTENING || action == HomeAction.START
        val (title, detail) = words("home-$name") to if (hasDetail) words("home-$name-detail") else ""
        return HomeState(look, title, detail, null, null, action, label, action != HomeAction.START, listOf(), listOf())
    }
}
