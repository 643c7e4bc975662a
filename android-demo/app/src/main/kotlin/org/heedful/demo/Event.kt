package org.heedful.demo

import android.net.Uri
import org.heedful.AlertCard
import org.heedful.AlertSettings
import org.heedful.HomeAction
import org.heedful.LessonSound
import org.heedful.NoticeAction
import org.heedful.ScheduleDay
import org.heedful.TagChip
import org.heedful.TagKind
import org.heedful.Verdict
import org.heedful.Whereabouts
import java.time.Instant
import java.time.LocalDate
import java.time.ZonedDateTime

enum class Tab { HOME, HISTORY, INSIGHTS, SETTINGS }

/** A screen that lies on top of the tabs, or of the welcome. */
sealed interface Screen {
    data class Placement(val firstRun: Boolean) : Screen
    data class Pairing(val staysWithChild: Boolean, val firstRun: Boolean) : Screen
    data class Check(val firstRun: Boolean) : Screen
    data class Incident(val id: String) : Screen
    data class Correction(val id: String) : Screen
    data class Report(val wholeTime: Boolean) : Screen
    data object AddIncident : Screen
    data object Days : Screen
    data object Presence : Screen
    data object Unsure : Screen
    data object Teach : Screen
    data object About : Screen
}

typealias Send = (Event) -> Unit

/** What a caregiver does. A screen only sends these, and [Care] carries them out. */
sealed interface Event {
    data class Open(val screen: Screen) : Event
    data class ShowTab(val tab: Tab) : Event
    data object Back : Event
    data object OpenSystemSettings : Event

    data class Import(val source: Uri) : Event
    data class Place(val withChild: Boolean, val firstRun: Boolean) : Event
    data class EditPairing(val form: PairingForm) : Event
    data object SendRingTest : Event
    data class AnswerRingTest(val rang: Boolean, val screen: Screen.Pairing) : Event
    data object CheckDistance : Event
    data object EraseSetup : Event

    data class Perform(val action: HomeAction) : Event
    data class Respond(val alert: AlertCard, val action: NoticeAction) : Event
    data object MissedOne : Event
    data object PlayDemo : Event
    data object Stop : Event

    data class Review(val incident: String, val verdict: Verdict?) : Event
    data class ReviewUnsure(val episode: String, val verdict: Verdict?) : Event
    data class ToggleTag(val incident: String, val kind: TagKind, val chip: TagChip) : Event
    data class SetIntensity(val incident: String, val level: UByte?) : Event
    data class SetText(val incident: String, val text: String) : Event
    data class AddIncident(val start: ZonedDateTime, val minutes: Int?, val silent: Boolean) : Event
    data class Correct(val incident: String, val start: Instant, val minutes: Int?) : Event
    data class UndoCorrection(val incident: String) : Event
    data class EraseIncident(val incident: String) : Event

    data class SetDayNote(val day: LocalDate, val text: String) : Event
    data class BeginPhase(val day: LocalDate, val name: String) : Event
    data class EndPhase(val day: LocalDate) : Event
    data class RemovePhase(val firstDay: String) : Event
    data class SetAway(val isAway: Boolean) : Event
    data class MarkDays(val first: LocalDate, val last: LocalDate, val place: Whereabouts?) : Event
    data class SaveWeek(val week: List<ScheduleDay>, val always: Boolean) : Event
    data class ShareReport(val wholeTime: Boolean) : Event
    data class ShareTable(val wholeTime: Boolean) : Event

    data class ChangeAlerts(val change: AlertSettings.() -> AlertSettings) : Event
    data class SetAdvice(val text: String) : Event
    data class SetNativeCapture(val isOn: Boolean) : Event
    data object TestAlert : Event
    data object RemovePhones : Event
    data class Learn(val sound: LessonSound) : Event
    data object UndoLesson : Event
    data object ForgetLessons : Event
    data class CopyDaily(val target: Uri?) : Event
    data class Merge(val source: Uri) : Event
    data class Export(val target: Uri) : Event
    data object EraseEverything : Event
}
