package org.heedful.demo

import android.graphics.Bitmap
import androidx.compose.foundation.Image
import androidx.compose.foundation.layout.Column
import androidx.compose.foundation.layout.ColumnScope
import androidx.compose.foundation.layout.fillMaxWidth
import androidx.compose.foundation.layout.size
import androidx.compose.foundation.text.KeyboardOptions
import androidx.compose.foundation.text.selection.SelectionContainer
import androidx.compose.material3.MaterialTheme
import androidx.compose.material3.OutlinedTextField
import androidx.compose.material3.Text
import androidx.compose.runtime.Composable
import androidx.compose.runtime.getValue
import androidx.compose.runtime.key
import androidx.compose.runtime.mutableStateOf
import androidx.compose.runtime.remember
import androidx.compose.runtime.saveable.rememberSaveable
import androidx.compose.runtime.setValue
import androidx.compose.ui.Alignment
import androidx.compose.ui.Modifier
import androidx.compose.ui.draw.clip
import androidx.compose.ui.graphics.Color
import androidx.compose.ui.graphics.FilterQuality
import androidx.compose.ui.graphics.asImageBitmap
import androidx.compose.ui.graphics.toArgb
import androidx.compose.ui.text.font.FontFamily
import androidx.compose.ui.text.input.KeyboardType
import androidx.compose.ui.text.input.PasswordVisualTransformation
import androidx.compose.ui.text.input.VisualTransformation
import androidx.compose.ui.unit.dp
import org.heedful.Route
import org.heedful.pairing
import org.heedful.randomTopic
import org.heedful.withPhone
import org.heedful.words

private const val PUBLIC_SERVER = "https://ntfy.sh"

/** Nothing is saved until both test alerts have rung on the other phone. */
@Composable
fun PairingScreen(care: Care, screen: Screen.Pairing) =
    Page(words("pair-title"), care::back, 2.takeIf { screen.firstRun }) { PairingSteps(care, screen) }

@Composable
private fun ColumnScope.PairingSteps(care: Care, screen: Screen.Pairing) {
    val topic = rememberSaveable { randomTopic() }
    var iphone by rememberSaveable { mutableStateOf(false) }
    var ownServer by rememberSaveable { mutableStateOf(false) }
    var server by rememberSaveable { mutableStateOf("https://") }
    var token by remember { mutableStateOf("") }
    val pairing = remember(topic, iphone, ownServer, server, token) {
        runCatching {
            pairing(if (ownServer) server else PUBLIC_SERVER, topic, if (ownServer) token else "", iphone)
        }
    }
    val kind = if (iphone) "iphone" else "android"

    Chips {
        Chip(words("pair-android"), !iphone) { iphone = false }
        Chip(words("pair-iphone"), iphone) { iphone = true }
    }
    Text(words("pair-steps-$kind"))
    pairing.onSuccess { QrCode(it.code, Modifier.align(Alignment.CenterHorizontally)) }
    Column {
        Note(words("pair-name"))
        SelectionContainer {
            Text(topic, fontFamily = FontFamily.Monospace, style = MaterialTheme.typography.bodyMedium)
        }
    }
    Note(words("pair-secret"))
    SwitchLine(words("pair-own-server"), null, ownServer) { ownServer = it }
    if (ownServer) {
        Field(words("pair-server"), server, KeyboardType.Uri) { server = it }
        Field(words("pair-token"), token, KeyboardType.Password) { token = it }
    }
    Panel {
        Heading(words("pair-night-title"))
        Note(words("pair-night-$kind"))
    }
    key(pairing.getOrNull()?.route) {
        RingingTest(care, { pairing.getOrThrow().route }) { route ->
            care.act {
                care.session.configure(
                    withPhone(care.session.setup, route).copy(staysWithChild = screen.staysWithChild),
                )
                care.stack = listOfNotNull(Screen.Check(firstRun = true).takeIf { screen.firstRun })
            }
        }
    }
}

/** Sends a first alert and then an urgent one, and asks whether each rang. */
@Composable
private fun RingingTest(care: Care, route: () -> Route, passed: (Route) -> Unit) {
    var urgent by remember { mutableStateOf(false) }
    var sending by remember { mutableStateOf(false) }
    var sent by remember { mutableStateOf<Route?>(null) }
    var wasSilent by remember { mutableStateOf(false) }
    val tested = sent
    if (tested == null) {
        if (wasSilent) Problem(words("pair-silent-text"))
        Text(words(if (urgent) "pair-lock-again" else "pair-lock"), Modifier.announced())
        MainButton(words(if (urgent) "pair-test-urgent" else "pair-test"), enabled = !sending) {
            sending = true
            care.act { sent = route().also { care.session.checkRoute(it, urgent) } }
            care.act { sending = false }
        }
    } else {
        fun answer(rang: Boolean) {
            if (rang && urgent) return passed(tested)
            urgent = rang
            wasSilent = !rang
            sent = null
        }
        Text(words("pair-sent"), Modifier.announced())
        MainButton(words("pair-arrived")) { answer(true) }
        SideButton(words("pair-silent")) { answer(false) }
    }
}

@Composable
private fun Field(label: String, text: String, type: KeyboardType, set: (String) -> Unit) = OutlinedTextField(
    text,
    set,
    Modifier.fillMaxWidth(),
    label = { Text(label) },
    visualTransformation = if (type ==
        KeyboardType.Password
    ) {
        PasswordVisualTransformation()
    } else {
        VisualTransformation.None
    },
    keyboardOptions = KeyboardOptions(keyboardType = type),
    singleLine = true,
)

/** Black on white in any theme, as scanners expect. */
@Composable
private fun QrCode(rows: List<List<Boolean>>, modifier: Modifier) {
    val image = remember(rows) {
        val pixels = rows.flatten().map { dark -> (if (dark) Color.Black else Color.White).toArgb() }
        Bitmap.createBitmap(pixels.toIntArray(), rows.size, rows.size, Bitmap.Config.ARGB_8888).asImageBitmap()
    }
    Image(
        image,
        words("pair-code"),
        modifier.size(220.dp).clip(MaterialTheme.shapes.medium),
        filterQuality = FilterQuality.None,
    )
}
