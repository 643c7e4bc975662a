package org.heedful.demo

import androidx.compose.foundation.layout.Arrangement
import androidx.compose.foundation.layout.Box
import androidx.compose.foundation.layout.Row
import androidx.compose.foundation.layout.WindowInsets
import androidx.compose.foundation.layout.consumeWindowInsets
import androidx.compose.foundation.layout.fillMaxSize
import androidx.compose.foundation.layout.fillMaxWidth
import androidx.compose.foundation.layout.padding
import androidx.compose.foundation.layout.safeDrawing
import androidx.compose.foundation.layout.statusBarsPadding
import androidx.compose.foundation.layout.widthIn
import androidx.compose.material.icons.Icons
import androidx.compose.material.icons.automirrored.filled.KeyboardArrowRight
import androidx.compose.material.icons.automirrored.filled.List
import androidx.compose.material.icons.filled.Home
import androidx.compose.material.icons.filled.Info
import androidx.compose.material.icons.filled.Notifications
import androidx.compose.material.icons.filled.Settings
import androidx.compose.material3.AlertDialog
import androidx.compose.material3.Icon
import androidx.compose.material3.MaterialTheme
import androidx.compose.material3.NavigationBar
import androidx.compose.material3.NavigationBarItem
import androidx.compose.material3.Scaffold
import androidx.compose.material3.Surface
import androidx.compose.material3.Text
import androidx.compose.material3.TextButton
import androidx.compose.runtime.Composable
import androidx.compose.runtime.CompositionLocalProvider
import androidx.compose.ui.Alignment
import androidx.compose.ui.Modifier
import androidx.compose.ui.platform.LocalDensity
import androidx.compose.ui.unit.Density
import androidx.compose.ui.unit.dp
import org.heedful.AlertCard
import org.heedful.HomeLook

private val TAB_ICONS =
    listOf(Icons.Default.Home, Icons.AutoMirrored.Default.List, Icons.Default.Info, Icons.Default.Settings)

/** What surrounds a screen. The tabs show if it is one of them, and away from Home so does an open [alert]. */
@Composable
fun Frame(tab: Tab?, alert: AlertCard?, send: Send, screen: @Composable () -> Unit) = Scaffold(
    topBar = { if (alert != null && tab != Tab.HOME) AlertStrip(alert) { send(Event.ShowTab(Tab.HOME)) } },
    bottomBar = { if (tab != null) Tabs(tab, send) },
    contentWindowInsets = WindowInsets.safeDrawing,
) { insets ->
    Box(Modifier.padding(insets).consumeWindowInsets(insets).fillMaxSize(), Alignment.TopCenter) {
        Box(Modifier.widthIn(max = 640.dp)) { screen() }
    }
}

@Composable
fun Message(text: String, dismiss: () -> Unit) =
    AlertDialog(dismiss, { TextButton(dismiss) { Text(words("dismiss")) } }, text = { Text(text) })

@Composable
private fun Tabs(chosen: Tab, send: Send) = NavigationBar {
    // Four labels must fit side by side, so they grow less than other text.
    val density = LocalDensity.current.run { Density(density, minOf(fontScale, 1.3f)) }
    CompositionLocalProvider(LocalDensity provides density) {
        for ((tab, icon) in Tab.entries.zip(TAB_ICONS)) {
            val label = words("tab-${tab.name.lowercase()}")
            val show = { send(Event.ShowTab(tab)) }
            NavigationBarItem(chosen == tab, show, { Icon(icon, null) }, label = { Text(label) })
        }
    }
}

@Composable
private fun AlertStrip(alert: AlertCard, onClick: () -> Unit) {
    val (background, ink) = lookColors(HomeLook.HEARD)
    Surface(onClick, Modifier.announced(), color = background, contentColor = ink) {
        Row(
            Modifier.statusBarsPadding().fillMaxWidth().padding(16.dp),
            Arrangement.spacedBy(12.dp),
            CENTERED,
        ) {
            Icon(Icons.Default.Notifications, null)
            Text(alert.title, Modifier.weight(1f), style = MaterialTheme.typography.titleMedium)
            Icon(Icons.AutoMirrored.Default.KeyboardArrowRight, null)
        }
    }
}
