package org.heedful.demo

import androidx.activity.compose.rememberLauncherForActivityResult
import androidx.activity.result.contract.ActivityResultContracts
import androidx.compose.foundation.layout.Column
import androidx.compose.foundation.selection.selectable
import androidx.compose.foundation.selection.selectableGroup
import androidx.compose.material3.HorizontalDivider
import androidx.compose.material3.RadioButton
import androidx.compose.runtime.Composable
import androidx.compose.ui.Modifier
import androidx.compose.ui.platform.LocalContext
import androidx.compose.ui.semantics.Role
import org.heedful.AlertSettings
import org.heedful.AlertStage
import org.heedful.QuietHours
import org.heedful.Sensitivity
import org.heedful.Setup
import org.heedful.nativeCaptureAvailable
import org.heedful.withAdvice
import org.heedful.words
import java.time.LocalDate

private const val LONGEST_ADVICE = 500

@Composable
fun SettingsScreen(care: Care, isListening: Boolean) = Page(words("tab-settings")) {
    care.watch { care.session.setup }.Show { setup ->
        Heading(words("settings-alerts"))
        Panel { Alerts(care, setup.settings, isListening) }
        Heading(words("settings-phones"))
        Panel { Phones(care, setup, isListening) }
    }
    Heading(words("settings-data"))
    Panel { Data(care) }
}

@Composable
private fun Alerts(care: Care, settings: AlertSettings, isListening: Boolean) {
    fun change(change: AlertSettings.() -> AlertSettings) = care.configure { it.copy(settings = it.settings.change()) }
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
    SavedField(words("settings-advice"), settings.messages[AlertStage.SUSTAINED].orEmpty(), LONGEST_ADVICE) { advice ->
        care.configure { withAdvice(it, advice) }
    }
    Note(words("settings-advice-text"))
    if (isListening) Link(words("settings-test")) { care.act(care.session::testAlert) }
    Link(words("settings-teach")) { care.open(Screen.Teach) }
}

@Composable
private fun Phones(care: Care, setup: Setup, isListening: Boolean) {
    Link(words("check-title")) { care.open(Screen.Check(firstRun = false)) }
    val place = words(if (setup.staysWithChild) "place-with-child" else "place-with-me")
    if (isListening) return Line(place, detail = words("settings-stop-first"))
    Link(words("place-title"), place) { care.open(Screen.Placement(firstRun = false)) }
    Link(words("pair-title")) { care.open(Screen.Pairing(setup.staysWithChild, firstRun = false)) }
    if (nativeCaptureAvailable()) {
        SwitchLine(words("settings-native-capture"), null, setup.nativeCapture) { on ->
            care.configure { it.copy(nativeCapture = on) }
        }
    }
    if (setup.routes.isEmpty()) return
    val label = words("settings-remove-phones", setup.routes.size)
    DangerButton(label, words("settings-remove-question"), words("settings-remove-text"), words("settings-remove")) {
        care.configure { it.copy(routes = emptyList(), staysWithChild = false) }
    }
}

@Composable
private fun Data(care: Care) {
    val context = LocalContext.current
    val export =
        rememberLauncherForActivityResult(
            ActivityResultContracts.CreateDocument("application/octet-stream"),
        ) { target ->
            if (target != null) care.act { exportTransfer(context, care.session, target) }
        }
    val copy =
        rememberLauncherForActivityResult(
            ActivityResultContracts.CreateDocument("application/octet-stream"),
        ) { target ->
            if (target != null) care.act { DailyCopy.start(context, target) }
        }
    val merge = rememberLauncherForActivityResult(ActivityResultContracts.OpenDocument()) { source ->
        if (source != null) {
            care.act {
                withPicked(context, source) { care.journal.mergeFile(it.path) }
                care.message = words("settings-merged")
            }
        }
    }
    val copied = care.watch { DailyCopy.state(context) }?.getOrNull()
    SwitchLine(words("settings-copy"), copied?.text ?: words("settings-copy-text"), copied != null) { on ->
        if (on) copy.launch("heedful-copy.heedful") else care.act { DailyCopy.stop(context) }
    }
    Link(words("settings-merge"), words("settings-merge-text")) { merge.launch(arrayOf("*/*")) }
    Link(words("settings-move"), words("settings-move-text")) { export.launch("heedful-${LocalDate.now()}.heedful") }
    Link(words("settings-about")) { care.open(Screen.About) }
    DangerButton(words("settings-erase"), words("settings-erase-question"), words("settings-erase-text")) {
        care.goHome()
        care.act {
            DailyCopy.stop(context)
            SharedFiles.erase(context)
            care.session.eraseEverything()
        }
    }
}
