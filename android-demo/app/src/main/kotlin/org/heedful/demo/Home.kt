package org.heedful.demo

import androidx.compose.foundation.BorderStroke
import androidx.compose.foundation.Canvas
import androidx.compose.foundation.layout.Arrangement
import androidx.compose.foundation.layout.BoxWithConstraints
import androidx.compose.foundation.layout.Column
import androidx.compose.foundation.layout.IntrinsicSize
import androidx.compose.foundation.layout.Row
import androidx.compose.foundation.layout.fillMaxWidth
import androidx.compose.foundation.layout.height
import androidx.compose.foundation.layout.heightIn
import androidx.compose.foundation.layout.padding
import androidx.compose.foundation.layout.size
import androidx.compose.foundation.layout.width
import androidx.compose.foundation.rememberScrollState
import androidx.compose.foundation.verticalScroll
import androidx.compose.material3.Button
import androidx.compose.material3.ButtonDefaults
import androidx.compose.material3.Card
import androidx.compose.material3.CardDefaults
import androidx.compose.material3.LinearProgressIndicator
import androidx.compose.material3.MaterialTheme
import androidx.compose.material3.OutlinedButton
import androidx.compose.material3.Surface
import androidx.compose.material3.Text
import androidx.compose.runtime.Composable
import androidx.compose.runtime.LaunchedEffect
import androidx.compose.runtime.getValue
import androidx.compose.runtime.mutableStateOf
import androidx.compose.runtime.saveable.rememberSaveable
import androidx.compose.runtime.setValue
import androidx.compose.ui.Alignment
import androidx.compose.ui.Modifier
import androidx.compose.ui.graphics.Color
import androidx.compose.ui.platform.LocalDensity
import androidx.compose.ui.semantics.clearAndSetSemantics
import androidx.compose.ui.text.font.FontWeight
import androidx.compose.ui.text.style.TextAlign
import androidx.compose.ui.unit.dp
import org.heedful.AlertAnswer
import org.heedful.AlertCard
import org.heedful.HomeAction
import org.heedful.HomeLook
import org.heedful.HomeState
import org.heedful.NoticeAction

/** [isAway] is null until it is known. */
@Composable
fun HomeScreen(home: HomeState, isAway: Boolean?, wasRefused: Boolean, send: Send) {
    var askingToStop by rememberSaveable { mutableStateOf(false) }
    val scroll = rememberScrollState()
    LaunchedEffect(home.alerts.firstOrNull()?.id) { scroll.scrollTo(0) }
    BoxWithConstraints {
        val small = home.alerts.isNotEmpty() || maxHeight < 420.dp
        val whole = Modifier.verticalScroll(scroll).heightIn(min = maxHeight).height(IntrinsicSize.Min)
        Column(whole.padding(16.dp), Arrangement.spacedBy(12.dp)) {
            for (alert in home.alerts) AlertPanel(alert) { send(Event.Respond(alert, it)) }
            if (wasRefused) MicrophoneRefusal(send)
            for (warning in home.warnings) {
                Problem(warning.text, { send(Event.OpenSystemSettings) }.takeIf { warning.needsSystemSettings })
            }
            StatePanel(home.look, home.title, home.detail, home.level, Modifier.weight(1f), small)
            home.input?.let { Note(it, Modifier.align(Alignment.CenterHorizontally)) }
            // An alert's own answers are the main action while it is open.
            if (home.action != HomeAction.SNOOZE || home.alerts.isEmpty()) {
                val pressing = home.action != HomeAction.SNOOZE
                MainButton(home.actionLabel, pressing = pressing) { send(Event.Perform(home.action)) }
            }
            if (home.isListening) {
                OutlinedButton({ send(Event.MissedOne) }, Modifier.fillMaxWidth()) {
                    Text(words("home-missed"), textAlign = TextAlign.Center)
                }
                if (isAway != null) AwaySwitch(isAway, send)
                SideButton(words("home-stop")) { askingToStop = true }
            }
            if (home.look == HomeLook.OFF) SideButton(words("home-play-demo")) { send(Event.PlayDemo) }
        }
    }
    if (askingToStop) {
        val close = { askingToStop = false }
        Question(words("home-stop-question"), words("home-off-detail"), words("notice-stop"), close) {
            send(Event.Stop)
        }
    }
}

@Composable
fun MicrophoneRefusal(send: Send) = Problem(words("home-not-allowed")) { send(Event.OpenSystemSettings) }

@Composable
private fun AlertPanel(alert: AlertCard, answer: (NoticeAction) -> Unit) {
    val (background, ink) = lookColors(HomeLook.HEARD)
    Card(colors = CardDefaults.cardColors(background, ink), shape = MaterialTheme.shapes.extraLarge) {
        Column(Modifier.padding(20.dp), Arrangement.spacedBy(8.dp)) {
            Column(Modifier.announced(), Arrangement.spacedBy(4.dp)) {
                Text(alert.time, style = MaterialTheme.typography.labelLarge)
                Text(alert.title, fontWeight = FontWeight.Bold, style = MaterialTheme.typography.headlineMedium)
                Text(alert.text)
            }
            val (first, others) = alert.answers.first() to alert.answers.drop(1)
            val wide = Modifier.padding(top = 8.dp).fillMaxWidth().heightIn(min = 60.dp)
            Button({ answer(first.action) }, wide, colors = ButtonDefaults.buttonColors(ink, Color.White)) {
                Text(first.label, style = MaterialTheme.typography.titleMedium)
            }
            val colors = ButtonDefaults.outlinedButtonColors(contentColor = ink)
            val button: @Composable (AlertAnswer, Modifier) -> Unit = { (action, label), modifier ->
                val border = BorderStroke(1.dp, ink)
                OutlinedButton({ answer(action) }, modifier, colors = colors, border = border) { Text(label) }
            }
            for (row in others.chunked(if (LocalDensity.current.fontScale > 1.15f) 1 else 2)) {
                Row(horizontalArrangement = Arrangement.spacedBy(8.dp)) {
                    row.forEach { button(it, Modifier.weight(1f)) }
                }
            }
        }
    }
}

/** The state by its colour, its sign and its words, each of which tells it alone. */
@Composable
fun StatePanel(
    look: HomeLook,
    title: String,
    detail: String?,
    level: Float?,
    modifier: Modifier = Modifier,
    small: Boolean = false,
) {
    val (background, ink) = lookColors(look)
    Surface(modifier.fillMaxWidth(), MaterialTheme.shapes.extraLarge, background, ink) {
        Column(Modifier.padding(20.dp), Arrangement.spacedBy(12.dp, CENTERED), Alignment.CenterHorizontally) {
            Canvas(Modifier.size(if (small) 72.dp else 148.dp)) { drawSign(look, ink, background) }
            Column(Modifier.announced(), Arrangement.spacedBy(8.dp), Alignment.CenterHorizontally) {
                val style = MaterialTheme.typography.run { if (small) headlineMedium else displaySmall }
                Text(title, fontWeight = FontWeight.Bold, textAlign = TextAlign.Center, style = style)
                detail?.let { Text(it, textAlign = TextAlign.Center) }
            }
            if (level != null) {
                val bar = Modifier.padding(top = 12.dp).width(160.dp).height(8.dp).clearAndSetSemantics {}
                val track = ink.copy(alpha = 0.25f)
                LinearProgressIndicator({ level }, bar, ink, track, gapSize = 0.dp, drawStopIndicator = {})
                val unspoken = Modifier.clearAndSetSemantics {}
                Text(words("home-sound-level"), unspoken, style = MaterialTheme.typography.labelMedium)
            }
        }
    }
}
