package org.heedful.demo

import androidx.compose.foundation.layout.fillMaxWidth
import androidx.compose.material3.OutlinedButton
import androidx.compose.material3.OutlinedTextField
import androidx.compose.material3.Text
import androidx.compose.runtime.Composable
import androidx.compose.runtime.getValue
import androidx.compose.runtime.key
import androidx.compose.runtime.mutableStateOf
import androidx.compose.runtime.remember
import androidx.compose.runtime.saveable.rememberSaveable
import androidx.compose.runtime.setValue
import androidx.compose.ui.Modifier
import org.heedful.DayPage
import org.heedful.PhaseLine
import org.heedful.PresencePage
import org.heedful.ScheduleDay
import org.heedful.Whereabouts
import java.time.LocalDate

@Composable
fun DaysScreen(day: LocalDate, page: Result<DayPage>?, send: Send, choose: (LocalDate) -> Unit) =
    Page(words("history-days"), send) {
        var name by rememberSaveable { mutableStateOf("") }
        Panel { DateLine(words("days-day"), day, choose) }
        page.Show { (note, phases) ->
            key(day) { SavedField(words("days-note"), note) { send(Event.SetDayNote(day, it)) } }
            Heading(words("days-phases"))
            Note(words("days-phases-text"))
            OutlinedTextField(name, { name = it }, Modifier.fillMaxWidth(), label = { Text(words("days-phase-name")) })
            MainButton(words("days-begin"), name.isNotBlank()) { send(Event.BeginPhase(day, name)).also { name = "" } }
            phases.forEach { Phase(it, day, send) }
        }
    }

@Composable
private fun Phase(phase: PhaseLine, day: LocalDate, send: Send) = Panel {
    Line(phase.name, detail = phase.days)
    if (phase.canEnd) SideButton(words("days-end")) { send(Event.EndPhase(day)) }
    DangerButton(words("days-remove"), words("days-remove-question"), words("days-remove-text"), words("days-remove")) {
        send(Event.RemovePhase(phase.firstDay))
    }
}

@Composable
fun AwaySwitch(isAway: Boolean, send: Send) =
    SwitchLine(words("presence-away"), words("presence-away-text").takeIf { isAway }, isAway) {
        send(Event.SetAway(it))
    }

@Composable
fun PresenceScreen(page: Result<PresencePage>?, today: LocalDate, send: Send) = Page(words("presence-title"), send) {
    Note(words("presence-text"))
    page.Show { (isAway, week, marks) ->
        Panel { AwaySwitch(isAway, send) }
        Heading(words("presence-days"))
        Panel { OtherDays(marks, today, send) }
        Heading(words("presence-week"))
        Week(week, send)
    }
}

@Composable
private fun OtherDays(marks: List<String>, today: LocalDate, send: Send) {
    var first by rememberSaveable { mutableStateOf(today) }
    var last by rememberSaveable { mutableStateOf(today) }
    DateLine(words("presence-first"), first) { first = it }
    DateLine(words("presence-last"), last) { last = it }
    val answers = mapOf(
        "presence-mark-away" to Whereabouts.AWAY,
        "presence-mark-home" to Whereabouts.HOME,
        "presence-mark-usual" to null,
    )
    Chips {
        for ((key, place) in answers) OutlinedButton({ send(Event.MarkDays(first, last, place)) }) { Text(words(key)) }
    }
    marks.forEach { Note(it) }
}

@Composable
private fun Week(saved: List<ScheduleDay>, send: Send) {
    var week by remember { mutableStateOf(saved) }
    Note(words("presence-week-text"))
    Panel {
        for (day in week) {
            val change = { next: ScheduleDay -> week = week.map { if (it.label == day.label) next else it } }
            SwitchLine(day.label, null, day.isAway) { change(day.copy(isAway = it)) }
            if (day.isAway) {
                TimeLine(words("presence-from"), day.fromMinute) { change(day.copy(fromMinute = it)) }
                TimeLine(words("presence-until"), day.untilMinute) { change(day.copy(untilMinute = it)) }
            }
        }
    }
    MainButton(words("presence-save")) { send(Event.SaveWeek(week, always = false)) }
    SideButton(words("presence-save-always")) { send(Event.SaveWeek(week, always = true)) }
}
