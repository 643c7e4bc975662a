package org.heedful.demo

import androidx.compose.foundation.layout.Arrangement
import androidx.compose.foundation.layout.Column
import androidx.compose.foundation.layout.Row
import androidx.compose.foundation.layout.fillMaxWidth
import androidx.compose.foundation.layout.padding
import androidx.compose.material.icons.Icons
import androidx.compose.material.icons.automirrored.filled.KeyboardArrowRight
import androidx.compose.material.icons.filled.Info
import androidx.compose.material.icons.filled.Lock
import androidx.compose.material.icons.filled.Person
import androidx.compose.material3.Icon
import androidx.compose.material3.MaterialTheme
import androidx.compose.material3.OutlinedCard
import androidx.compose.material3.Text
import androidx.compose.runtime.Composable
import androidx.compose.ui.Modifier
import androidx.compose.ui.unit.dp

@Composable
fun WelcomeScreen(send: Send) = Page(words("welcome-title"), step = 1) {
    About()
    MainButton(words("welcome-agree")) { send(Event.Open(Screen.Placement(firstRun = true))) }
    SideButton(words("welcome-import"), fileOpener { send(Event.Import(it)) })
}

@Composable
fun AboutScreen(send: Send) = Page(words("settings-about"), send) { About() }

@Composable
private fun About() {
    Text(words("welcome-text"))
    val icons = mapOf(
        "private" to Icons.Default.Lock,
        "mistakes" to Icons.Default.Info,
        "supervision" to Icons.Default.Person,
    )
    for ((subject, icon) in icons) {
        Row(horizontalArrangement = Arrangement.spacedBy(16.dp)) {
            Icon(icon, null, tint = MaterialTheme.colorScheme.primary)
            Column(verticalArrangement = Arrangement.spacedBy(2.dp)) {
                Heading(words("welcome-$subject-title"))
                Note(words("welcome-$subject"))
            }
        }
    }
}

@Composable
fun PlacementScreen(firstRun: Boolean, send: Send) = Page(words("place-title"), send, 2.takeIf { firstRun }) {
    for ((key, withChild) in mapOf("place-with-child" to true, "place-with-me" to false)) {
        OutlinedCard({ send(Event.Place(withChild, firstRun)) }, Modifier.fillMaxWidth()) {
            Row(Modifier.padding(20.dp), Arrangement.spacedBy(12.dp), CENTERED) {
                Column(Modifier.weight(1f), Arrangement.spacedBy(4.dp)) {
                    Text(words(key), style = MaterialTheme.typography.titleLarge)
                    Note(words(if (withChild) "place-with-child-text" else "place-with-me-text"))
                }
                Icon(Icons.AutoMirrored.Default.KeyboardArrowRight, null)
            }
        }
    }
}

@Composable
fun UnreadableScreen(isTooNew: Boolean, send: Send) = Page(words("damaged-title")) {
    if (isTooNew) Problem(words("too-new-text")) else Text(words("damaged-text"))
    MainButton(words("damaged-action")) { send(Event.EraseSetup) }
}
