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
import org.heedful.IncidentPage
import java.time.LocalTime
import java.time.ZoneId
import java.time.ZonedDateTime

@Composable
fun AddIncidentScreen(now: ZonedDateTime, send: Send) = Page(words("history-add"), send) {
    var start by rememberSaveable { mutableStateOf(now) }
    var minutes by rememberSaveable { mutableStateOf<Int?>(null) }
    var silent by rememberSaveable { mutableStateOf(false) }
    Panel {
        WhenLines(start, { start = it }, minutes) { minutes = it }
        SwitchLine(words("add-silent"), null, silent) { silent = it }
    }
    MainButton(words("add-confirm")) { send(Event.AddIncident(start, minutes, silent)) }
}

@Composable
fun CorrectionScreen(read: Result<IncidentPage>?, zone: ZoneId, send: Send) = Page(words("incident-correct"), send) {
    read.Show { page ->
        var start by rememberSaveable { mutableStateOf(page.start.time.atZone(zone)) }
        var minutes by rememberSaveable { mutableStateOf(page.minutes?.toInt()) }
        Panel { WhenLines(start, { start = it }, minutes) { minutes = it } }
        MainButton(words("correct-save")) { send(Event.Correct(page.card.id, start.toInstant(), minutes)) }
        if (page.isCorrected) SideButton(words("correct-undo")) { send(Event.UndoCorrection(page.card.id)) }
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
