package org.heedful.demo

import androidx.compose.foundation.layout.fillMaxWidth
import androidx.compose.foundation.text.KeyboardOptions
import androidx.compose.material3.OutlinedTextField
import androidx.compose.material3.Text
import androidx.compose.runtime.Composable
import androidx.compose.runtime.getValue
import androidx.compose.runtime.mutableStateOf
import androidx.compose.runtime.saveable.rememberSaveable
import androidx.compose.runtime.setValue
import androidx.compose.ui.Modifier
import androidx.compose.ui.text.input.KeyboardType
import org.heedful.utcOffsetSeconds
import org.heedful.words
import java.time.Duration
import java.time.LocalTime
import java.time.ZoneId
import java.time.ZonedDateTime

@Composable
fun AddIncidentScreen(care: Care) = Page(words("history-add"), care::back) {
    var start by rememberSaveable { mutableStateOf(ZonedDateTime.now()) }
    var minutes by rememberSaveable { mutableStateOf<Int?>(null) }
    var silent by rememberSaveable { mutableStateOf(false) }
    Panel {
        WhenLines(start, { start = it }, minutes) { minutes = it }
        SwitchLine(words("add-silent"), null, silent) { silent = it }
    }
    MainButton(words("add-confirm")) {
        care.act {
            val length = minutes?.let { Duration.ofMinutes(it.toLong()) }
            val id = care.journal.addIncident(start.toInstant(), start.offset.totalSeconds, length, silent)
            care.stack = listOf(Screen.Incident(id))
        }
    }
}

@Composable
fun CorrectionScreen(care: Care, id: String) = Page(words("incident-correct"), care::back) {
    care.watch(id) { care.journal.incidentPage(utcOffsetSeconds(), id) }.Show { page ->
        var start by rememberSaveable { mutableStateOf(page.start.time.atZone(ZoneId.systemDefault())) }
        var minutes by rememberSaveable { mutableStateOf(page.minutes?.toInt()) }
        fun save(change: () -> Unit) = care.act {
            change()
            care.stack -= Screen.Correction(id)
        }
        Panel { WhenLines(start, { start = it }, minutes) { minutes = it } }
        MainButton(words("correct-save")) { save { care.journal.saveTime(id, start.toInstant(), minutes?.toUInt()) } }
        if (page.isCorrected) {
            SideButton(words("correct-undo")) {
                save { care.journal.correctIncident(id, null, null) }
            }
        }
    }
}

@Composable
private fun WhenLines(
    start: ZonedDateTime,
    setStart: (ZonedDateTime) -> Unit,
    minutes: Int?,
    setMinutes: (Int?) -> Unit,
) {
    DateLine(words("add-day"), start.toLocalDate()) { setStart(start.with(it)) }
    TimeLine(words("add-when"), start.hour * 60 + start.minute) { setStart(start.with(LocalTime.of(it / 60, it % 60))) }
    OutlinedTextField(
        minutes?.toString().orEmpty(),
        { typed -> setMinutes(typed.filter(Char::isDigit).take(4).toIntOrNull()) },
        Modifier.fillMaxWidth(),
        label = { Text(words("add-minutes")) },
        keyboardOptions = KeyboardOptions(keyboardType = KeyboardType.Number),
        singleLine = true,
    )
}
