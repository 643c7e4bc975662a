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
import org.heedful.ScheduleDay
import org.heedful.Whereabouts
import org.heedful.utcOffsetSeconds
import org.heedful.words
import java.time.LocalDate

@Composable
fun DaysScreen(care: Care) = Page(words("history-days"), care::back) {
    var chosen by rememberSaveable { mutableStateOf(LocalDate.now()) }
    var name by rememberSaveable { mutableStateOf("") }
    val day = "$chosen"
    Panel { DateLine(words("days-day"), chosen) { chosen = it } }
    // Another day has another note, so its field must start afresh.
    key(day) {
        care.watch { care.journal.dayPage(day) }.Show { page ->
            SavedField(words("days-note"), page.note) { care.act { care.journal.setDayNote(day, it) } }
            Heading(words("days-phases"))
            Note(words("days-phases-text"))
            OutlinedTextField(name, { name = it }, Modifier.fillMaxWidth(), label = { Text(words("days-phase-name")) })
            MainButton(words("days-begin"), name.isNotBlank()) {
                care.act { care.journal.beginPhase(day, name).also { name = "" } }
            }
            for (phase in page.phases) {
                Panel {
                    Line(phase.name, detail = phase.days)
                    if (phase.canEnd) SideButton(words("days-end")) { care.act { care.journal.endPhase(day) } }
                    val remove = words("days-remove")
                    DangerButton(remove, words("days-remove-question"), words("days-remove-text"), remove) {
                        care.act { care.journal.removePhase(phase.firstDay) }
                    }
                }
            }
        }
    }
}

@Composable
fun AwaySwitch(care: Care) {
    val isAway = care.watch(periodMs = 10_000) { care.journal.presencePage().isAway }?.getOrNull() ?: return
    SwitchLine(words("presence-away"), words("presence-away-text").takeIf { isAway }, isAway) {
        care.act { care.journal.setAway(utcOffsetSeconds(), it) }
    }
}

@Composable
fun PresenceScreen(care: Care) = Page(words("presence-title"), care::back) {
    Note(words("presence-text"))
    Panel { AwaySwitch(care) }
    care.watch { care.journal.presencePage() }.Show { page ->
        Heading(words("presence-days"))
        Panel { OtherDays(care, page.marks) }
        Heading(words("presence-week"))
        Week(care, page.week)
    }
}

@Composable
private fun OtherDays(care: Care, marks: List<String>) {
    var first by rememberSaveable { mutableStateOf(LocalDate.now()) }
    var last by rememberSaveable { mutableStateOf(LocalDate.now()) }
    DateLine(words("presence-first"), first) { first = it }
    DateLine(words("presence-last"), last) { last = it }
    val answers = mapOf(
        "presence-mark-away" to Whereabouts.AWAY,
        "presence-mark-home" to Whereabouts.HOME,
        "presence-mark-usual" to null,
    )
    Chips {
        for ((key, place) in answers) {
            OutlinedButton({ care.act { care.journal.markDays("$first", "$last", place) } }) { Text(words(key)) }
        }
    }
    marks.forEach { Note(it) }
}

@Composable
private fun Week(care: Care, saved: List<ScheduleDay>) {
    var week by remember { mutableStateOf(saved) }
    fun save(always: Boolean) = care.act {
        care.journal.saveWeek(utcOffsetSeconds(), week, always)
        care.message = words("presence-saved")
    }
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
    MainButton(words("presence-save")) { save(always = false) }
    SideButton(words("presence-save-always")) { save(always = true) }
}
