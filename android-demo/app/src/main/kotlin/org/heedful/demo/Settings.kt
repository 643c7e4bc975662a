package org.heedful.demo

import androidx.compose.foundation.layout.Column
import androidx.compose.foundation.selection.selectable
import androidx.compose.foundation.selection.selectableGroup
import androidx.compose.material3.HorizontalDivider
import androidx.compose.material3.RadioButton
import androidx.compose.runtime.Composable
import androidx.compose.ui.Modifier
import androidx.compose.ui.semantics.Role
import org.heedful.AlertSettings
import org.heedful.AlertStage
import org.heedful.CopyState
import org.heedful.QuietHours
import org.heedful.Sensitivity
import org.heedful.Setup
import java.time.LocalDate

private const val LONGEST_ADVICE = 500

data class SettingsState(
    val sensitivity: Sensitivity,
    val quietHours: QuietHours?,
    val headsUp: Boolean,
    val advice: String,
    val staysWithChild: Boolean,
    val phones: Int,
    /** Null if the library was built without it. */
    val nativeCapture: Boolean?,
    /** Null while it is switched off. */
    val dailyCopy: CopyState?,
) {
    constructor(setup: Setup, hasNativeCapture: Boolean, dailyCopy: CopyState?) : this(
        setup.settings.sensitivity,
        setup.settings.quietHours,
        setup.settings.headsUp,
        setup.settings.messages[AlertStage.SUSTAINED].orEmpty(),
        setup.staysWithChild,
        setup.routes.size,
        setup.nativeCapture.takeIf { hasNativeCapture },
        dailyCopy,
    )
}

@Composable
fun SettingsScreen(settings: Result<SettingsState>?, isListening: Boolean, send: Send) = Page(words("tab-settings")) {
    settings.Show {
        Heading(words("settings-alerts"))
        Panel { Alerts(it, isListening, send) }
        Heading(words("settings-phones"))
        Panel { Phones(it, isListening, send) }
    }
    Heading(words("settings-data"))
    Panel { Data(settings?.getOrNull()?.dailyCopy, send) }
}

@Composable
private fun Alerts(settings: SettingsState, isListening: Boolean, send: Send) {
    fun change(change: AlertSettings.() -> AlertSettings) = send(Event.ChangeAlerts(change))
    Note(words("settings-sensitivity"))
    Column(Modifier.selectableGroup()) {
        for (level in Sensitivity.entries) {
            val chosen = settings.sensitivity == level
            val choose = Modifier.selectable(chosen, role = Role.RadioButton) { change { copy(sensitivity = level) } }
            Line(words("sensitivity-${level.name.lowercase()}"), choose) { RadioButton(chosen, null) }
        }
    }
    HorizontalDivider()
    SwitchLine(words("settings-quiet"), words("settings-quiet-text"), settings.quietHours != null) { on ->
        change { copy(quietHours = QuietHours(22 * 60, 7 * 60).takeIf { on }) }
    }
    settings.quietHours?.let { hours ->
        TimeLine(words("settings-quiet-from"), hours.fromMinute) {
            change { copy(quietHours = hours.copy(fromMinute = it)) }
        }
        TimeLine(words("settings-quiet-until"), hours.untilMinute) {
            change { copy(quietHours = hours.copy(untilMinute = it)) }
        }
    }
    SwitchLine(words("settings-heads-up"), words("settings-heads-up-text"), settings.headsUp) {
        change { copy(headsUp = it) }
    }
    SavedField(words("settings-advice"), settings.advice, LONGEST_ADVICE) { send(Event.SetAdvice(it)) }
    Note(words("settings-advice-text"))
    if (isListening) Link(words("settings-test")) { send(Event.TestAlert) }
    Link(words("settings-teach")) { send(Event.Open(Screen.Teach)) }
}

@Composable
private fun Phones(settings: SettingsState, isListening: Boolean, send: Send) {
    Link(words("check-title")) { send(Event.Open(Screen.Check(firstRun = false))) }
    val place = words(if (settings.staysWithChild) "place-with-child" else "place-with-me")
    if (isListening) return Line(place, detail = words("settings-stop-first"))
    Link(words("place-title"), place) { send(Event.Open(Screen.Placement(firstRun = false))) }
    Link(words("pair-title")) { send(Event.Open(Screen.Pairing(settings.staysWithChild, firstRun = false))) }
    if (settings.nativeCapture != null) {
        SwitchLine(words("settings-native-capture"), null, settings.nativeCapture) { send(Event.SetNativeCapture(it)) }
    }
    if (settings.phones == 0) return
    val label = words("settings-remove-phones", settings.phones)
    DangerButton(label, words("settings-remove-question"), words("settings-remove-text"), words("settings-remove")) {
        send(Event.RemovePhones)
    }
}

@Composable
private fun Data(copied: CopyState?, send: Send) {
    val (copy, export) = fileCreator { send(Event.CopyDaily(it)) } to fileCreator { send(Event.Export(it)) }
    SwitchLine(words("settings-copy"), copied?.text ?: words("settings-copy-text"), copied != null) { on ->
        if (on) copy("heedful-copy.heedful") else send(Event.CopyDaily(null))
    }
    Link(words("settings-merge"), words("settings-merge-text"), fileOpener { send(Event.Merge(it)) })
    Link(words("settings-move"), words("settings-move-text")) { export("heedful-${LocalDate.now()}.heedful") }
    Link(words("settings-about")) { send(Event.Open(Screen.About)) }
    DangerButton(words("settings-erase"), words("settings-erase-question"), words("settings-erase-text")) {
        send(Event.EraseEverything)
    }
}
