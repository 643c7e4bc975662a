package org.heedful.demo

import android.app.DatePickerDialog
import android.app.TimePickerDialog
import android.net.Uri
import android.text.format.DateFormat
import androidx.activity.compose.rememberLauncherForActivityResult
import androidx.activity.result.contract.ActivityResultContracts
import androidx.compose.foundation.BorderStroke
import androidx.compose.foundation.clickable
import androidx.compose.foundation.layout.Arrangement
import androidx.compose.foundation.layout.Column
import androidx.compose.foundation.layout.ColumnScope
import androidx.compose.foundation.layout.ExperimentalLayoutApi
import androidx.compose.foundation.layout.FlowRow
import androidx.compose.foundation.layout.Row
import androidx.compose.foundation.layout.fillMaxSize
import androidx.compose.foundation.layout.fillMaxWidth
import androidx.compose.foundation.layout.heightIn
import androidx.compose.foundation.layout.offset
import androidx.compose.foundation.layout.padding
import androidx.compose.foundation.layout.size
import androidx.compose.foundation.rememberScrollState
import androidx.compose.foundation.selection.toggleable
import androidx.compose.foundation.verticalScroll
import androidx.compose.material.icons.Icons
import androidx.compose.material.icons.automirrored.filled.ArrowBack
import androidx.compose.material.icons.automirrored.filled.KeyboardArrowRight
import androidx.compose.material.icons.filled.Check
import androidx.compose.material.icons.filled.Delete
import androidx.compose.material.icons.filled.Warning
import androidx.compose.material3.AlertDialog
import androidx.compose.material3.Button
import androidx.compose.material3.ButtonDefaults
import androidx.compose.material3.Card
import androidx.compose.material3.CardDefaults
import androidx.compose.material3.FilterChip
import androidx.compose.material3.Icon
import androidx.compose.material3.IconButton
import androidx.compose.material3.MaterialTheme
import androidx.compose.material3.OutlinedButton
import androidx.compose.material3.Switch
import androidx.compose.material3.Text
import androidx.compose.material3.TextButton
import androidx.compose.runtime.Composable
import androidx.compose.runtime.getValue
import androidx.compose.runtime.mutableStateOf
import androidx.compose.runtime.saveable.rememberSaveable
import androidx.compose.runtime.setValue
import androidx.compose.ui.Alignment
import androidx.compose.ui.Modifier
import androidx.compose.ui.platform.LocalContext
import androidx.compose.ui.semantics.LiveRegionMode
import androidx.compose.ui.semantics.Role
import androidx.compose.ui.semantics.heading
import androidx.compose.ui.semantics.liveRegion
import androidx.compose.ui.semantics.paneTitle
import androidx.compose.ui.semantics.semantics
import androidx.compose.ui.text.style.TextAlign
import androidx.compose.ui.unit.dp
import java.time.LocalDate

val CENTERED = Alignment.CenterVertically

/** A screen reader says it whenever it changes. */
fun Modifier.announced() = semantics(mergeDescendants = true) { liveRegion = LiveRegionMode.Polite }

/** A scrolling screen with a title. With [back] it has a way back. */
@Composable
fun Page(title: String, back: Send? = null, step: Int? = null, content: @Composable ColumnScope.() -> Unit) =
    Column(Modifier.fillMaxSize().verticalScroll(rememberScrollState()).padding(16.dp), Arrangement.spacedBy(16.dp)) {
        Title(title, back, step)
        content()
    }

@Composable
fun Title(title: String, back: Send? = null, step: Int? = null) = Column(Modifier.semantics { paneTitle = title }) {
    if (back != null || step != null) {
        Row(verticalAlignment = CENTERED, modifier = Modifier.heightIn(min = 48.dp)) {
            back?.let { BackButton(Modifier.offset((-12).dp), it) }
            step?.let { Note(words("step", it)) }
        }
    }
    Text(title, Modifier.padding(top = 4.dp).semantics { heading() }, style = MaterialTheme.typography.headlineMedium)
}

@Composable
fun BackButton(modifier: Modifier, send: Send) =
    IconButton({ send(Event.Back) }, modifier) { Icon(Icons.AutoMirrored.Default.ArrowBack, words("back")) }

@Composable
fun Heading(text: String, modifier: Modifier = Modifier) =
    Text(text, modifier.semantics { heading() }, style = MaterialTheme.typography.titleMedium)

@Composable
fun Note(text: String, modifier: Modifier = Modifier) =
    Text(text, modifier, MaterialTheme.colorScheme.onSurfaceVariant, style = MaterialTheme.typography.bodyMedium)

@Composable
fun Panel(content: @Composable ColumnScope.() -> Unit) = Card(Modifier.fillMaxWidth()) {
    Column(Modifier.padding(16.dp), Arrangement.spacedBy(8.dp), content = content)
}

/** A screen's one main action. It is dimmer if it is not [pressing], since it may be on show all night. */
@Composable
fun MainButton(text: String, enabled: Boolean = true, pressing: Boolean = true, onClick: () -> Unit) {
    val colors = if (pressing) ButtonDefaults.buttonColors() else ButtonDefaults.filledTonalButtonColors()
    Button(onClick, Modifier.fillMaxWidth().heightIn(min = 60.dp), enabled, MaterialTheme.shapes.extraLarge, colors) {
        Text(text, style = MaterialTheme.typography.titleMedium, textAlign = TextAlign.Center)
    }
}

@Composable
fun SideButton(text: String, onClick: () -> Unit) =
    TextButton(onClick, Modifier.fillMaxWidth()) { Text(text, textAlign = TextAlign.Center) }

/** A line of a list, with a [detail] under its title, and something at its end. */
@Composable
fun Line(title: String, modifier: Modifier = Modifier, detail: String? = null, end: @Composable () -> Unit = {}) =
    Row(modifier.fillMaxWidth().heightIn(min = 48.dp), Arrangement.spacedBy(12.dp), CENTERED) {
        Column(Modifier.weight(1f).padding(vertical = 6.dp)) {
            Text(title)
            detail?.let { Note(it) }
        }
        end()
    }

@Composable
fun Link(title: String, detail: String? = null, onClick: () -> Unit) =
    Line(title, Modifier.clickable(role = Role.Button, onClick = onClick), detail) {
        Icon(Icons.AutoMirrored.Default.KeyboardArrowRight, null)
    }

@Composable
fun SwitchLine(title: String, detail: String?, on: Boolean, set: (Boolean) -> Unit) =
    Line(title, Modifier.toggleable(on, role = Role.Switch, onValueChange = set), detail) { Switch(on, null) }

/** A time of day, in minutes after midnight. */
@Composable
fun TimeLine(title: String, minute: Int, set: (Int) -> Unit) {
    val context = LocalContext.current
    val pick = {
        val is24Hours = DateFormat.is24HourFormat(context)
        TimePickerDialog(context, { _, hour, minute ->
            set(hour * 60 + minute)
        }, minute / 60, minute % 60, is24Hours).show()
    }
    Line(title, Modifier.clickable(role = Role.Button, onClick = pick)) { Choice(wording.time(minute)) }
}

@Composable
fun DateLine(title: String, date: LocalDate, set: (LocalDate) -> Unit) {
    val context = LocalContext.current
    val picked = DatePickerDialog.OnDateSetListener { _, year, month, day -> set(LocalDate.of(year, month + 1, day)) }
    val pick = { DatePickerDialog(context, picked, date.year, date.monthValue - 1, date.dayOfMonth).show() }
    Line(title, Modifier.clickable(role = Role.Button, onClick = pick)) { Choice(wording.day(date)) }
}

@Composable
private fun Choice(text: String) =
    Text(text, color = MaterialTheme.colorScheme.primary, style = MaterialTheme.typography.titleMedium)

@OptIn(ExperimentalLayoutApi::class)
@Composable
fun Chips(content: @Composable () -> Unit) = FlowRow(horizontalArrangement = Arrangement.spacedBy(8.dp)) { content() }

/** A chosen chip has a tick, as well as its colour. */
@Composable
fun Chip(text: String, chosen: Boolean, modifier: Modifier = Modifier, onClick: () -> Unit) = FilterChip(
    chosen,
    onClick,
    { Text(text, Modifier.padding(vertical = 6.dp)) },
    modifier,
    leadingIcon = if (chosen) ({ Icon(Icons.Default.Check, null, Modifier.size(18.dp)) }) else null,
)

/** Something that needs the caregiver, and perhaps the way to mend it. */
@Composable
fun Problem(text: String, openSettings: (() -> Unit)? = null) {
    val colors = MaterialTheme.colorScheme
    Card(Modifier.fillMaxWidth(), colors = CardDefaults.cardColors(colors.errorContainer)) {
        Row(Modifier.padding(16.dp).announced(), Arrangement.spacedBy(12.dp), CENTERED) {
            Icon(Icons.Default.Warning, null)
            Text(text)
        }
        openSettings?.let {
            val ink = ButtonDefaults.outlinedButtonColors(contentColor = colors.onErrorContainer)
            OutlinedButton(it, Modifier.padding(start = 16.dp, end = 16.dp, bottom = 12.dp), colors = ink) {
                Text(words("open-phone-settings"))
            }
        }
    }
}

/** Draws what was read, or says why it could not be. */
@Composable
fun <T> Result<T>?.Show(content: @Composable (T) -> Unit) {
    this?.onSuccess { content(it) }?.onFailure { Problem(explain(it)) }
}

/** A button that asks before it does what cannot be taken back. */
@Composable
fun DangerButton(
    text: String,
    question: String,
    detail: String,
    confirm: String = words("erase-confirm"),
    action: () -> Unit,
) {
    var asking by rememberSaveable { mutableStateOf(false) }
    val colors = ButtonDefaults.outlinedButtonColors(contentColor = MaterialTheme.colorScheme.error)
    val border = BorderStroke(1.dp, MaterialTheme.colorScheme.error)
    OutlinedButton({ asking = true }, Modifier.fillMaxWidth(), colors = colors, border = border) {
        Icon(Icons.Default.Delete, null, Modifier.padding(end = 8.dp))
        Text(text)
    }
    if (asking) Question(question, detail, confirm, { asking = false }, action)
}

@Composable
fun Question(question: String, detail: String, confirm: String, close: () -> Unit, action: () -> Unit) {
    val colors = MaterialTheme.colorScheme.run { ButtonDefaults.buttonColors(error, onError) }
    AlertDialog(
        onDismissRequest = close,
        confirmButton = { Button({ action().also { close() } }, colors = colors) { Text(confirm) } },
        dismissButton = { TextButton(close) { Text(words("cancel")) } },
        title = { Text(question) },
        text = { Text(detail) },
    )
}

/** Returns the call that has the user choose a file to read. */
@Composable
fun fileOpener(chosen: (Uri) -> Unit): () -> Unit {
    val picker = rememberLauncherForActivityResult(ActivityResultContracts.OpenDocument()) { it?.let(chosen) }
    return { picker.launch(arrayOf("*/*")) }
}

/** The same for a file to write. The call takes the name to suggest. */
@Composable
fun fileCreator(chosen: (Uri) -> Unit): (String) -> Unit {
    val contract = ActivityResultContracts.CreateDocument("application/octet-stream")
    return rememberLauncherForActivityResult(contract) { it?.let(chosen) }::launch
}
