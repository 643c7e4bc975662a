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
import androidx.compose.runtime.remember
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
import org.heedful.Pairing

/** What the caregiver has chosen and typed. */
data class PairingForm(
    val topic: String,
    val iphone: Boolean = false,
    val ownServer: Boolean = false,
    val server: String = "https://",
    val token: String = "",
)

/** [pairing] is null while the form holds no usable address. A test then says why. */
@Composable
fun PairingScreen(screen: Screen.Pairing, form: PairingForm, pairing: Pairing?, isSending: Boolean, send: Send) =
    Page(words("pair-title"), send, 2.takeIf { screen.firstRun }) {
        Steps(form, pairing?.code) { send(Event.EditPairing(it)) }
        pairing?.problem?.let { Problem(it) }
        Text(pairing?.prompt ?: words("pair-lock"), Modifier.announced())
        if (pairing?.isAsking == true) {
            MainButton(words("pair-arrived")) { send(Event.AnswerRingTest(rang = true, screen)) }
            SideButton(words("pair-silent")) { send(Event.AnswerRingTest(rang = false, screen)) }
        } else {
            val label = words(if (pairing?.isUrgent == true) "pair-test-urgent" else "pair-test")
            MainButton(label, enabled = !isSending) { send(Event.SendRingTest) }
        }
    }

@Composable
private fun ColumnScope.Steps(form: PairingForm, code: List<List<Boolean>>?, edit: (PairingForm) -> Unit) {
    val kind = if (form.iphone) "iphone" else "android"
    Chips {
        Chip(words("pair-android"), !form.iphone) { edit(form.copy(iphone = false)) }
        Chip(words("pair-iphone"), form.iphone) { edit(form.copy(iphone = true)) }
    }
    Text(words("pair-steps-$kind"))
    if (code != null) QrCode(code, Modifier.align(Alignment.CenterHorizontally))
    Column {
        Note(words("pair-name"))
        SelectionContainer {
            Text(form.topic, fontFamily = FontFamily.Monospace, style = MaterialTheme.typography.bodyMedium)
        }
    }
    Note(words("pair-secret"))
    SwitchLine(words("pair-own-server"), null, form.ownServer) { edit(form.copy(ownServer = it)) }
    if (form.ownServer) {
        Field(words("pair-server"), form.server, KeyboardType.Uri) { edit(form.copy(server = it)) }
        Field(words("pair-token"), form.token, KeyboardType.Password) { edit(form.copy(token = it)) }
    }
    Panel {
        Heading(words("pair-night-title"))
        Note(words("pair-night-$kind"))
    }
}

@Composable
private fun Field(label: String, text: String, type: KeyboardType, set: (String) -> Unit) = OutlinedTextField(
    text,
    set,
    Modifier.fillMaxWidth(),
    label = { Text(label) },
    visualTransformation = when (type) {
        KeyboardType.Password -> PasswordVisualTransformation()
        else -> VisualTransformation.None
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
