package org.heedful.demo

import androidx.activity.compose.rememberLauncherForActivityResult
import androidx.activity.result.contract.ActivityResultContracts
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
import androidx.compose.ui.platform.LocalContext
import androidx.compose.ui.unit.dp
import org.heedful.Readiness
import org.heedful.words

@Composable
fun WelcomeScreen(care: Care) = Page(words("welcome-title"), step = 1) {
    val context = LocalContext.current
    val import = rememberLauncherForActivityResult(ActivityResultContracts.OpenDocument()) { source ->
        if (source != null) {
            care.act {
                withPicked(context, source, care.session::importTransfer)
                care.open(Screen.Placement(firstRun = true))
            }
        }
    }
    About()
    MainButton(words("welcome-agree")) { care.open(Screen.Placement(firstRun = true)) }
    SideButton(words("welcome-import")) { import.launch(arrayOf("*/*")) }
}

@Composable
fun About() {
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
fun PlacementScreen(care: Care, firstRun: Boolean) = Page(words("place-title"), care::back, 2.takeIf { firstRun }) {
    fun place(withChild: Boolean) = care.act {
        val setup = care.session.setup
        if (withChild && setup.routes.isEmpty()) {
            care.open(Screen.Pairing(staysWithChild = true, firstRun))
        } else {
            care.session.configure(setup.copy(staysWithChild = withChild))
            care.stack = listOfNotNull(Screen.Check(firstRun).takeIf { firstRun })
        }
    }
    for ((key, withChild) in mapOf("place-with-child" to true, "place-with-me" to false)) {
        OutlinedCard({ place(withChild) }, Modifier.fillMaxWidth()) {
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
fun UnreadableScreen(care: Care, readiness: Readiness) = Page(words("damaged-title")) {
    if (readiness == Readiness.TOO_NEW) Problem(words("too-new-text")) else Text(words("damaged-text"))
    MainButton(words("damaged-action")) { care.act(care.session::eraseSetup) }
}
