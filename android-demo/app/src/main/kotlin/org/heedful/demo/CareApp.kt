package org.heedful.demo

import androidx.activity.compose.BackHandler
import androidx.compose.foundation.background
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
import androidx.compose.runtime.key
import androidx.compose.ui.Alignment
import androidx.compose.ui.Modifier
import androidx.compose.ui.platform.LocalDensity
import androidx.compose.ui.unit.Density
import androidx.compose.ui.unit.dp
import org.heedful.HomeLook
import org.heedful.HomeState
import org.heedful.Readiness
import org.heedful.words

private val TAB_ICONS =
    listOf(Icons.Default.Home, Icons.AutoMirrored.Default.List, Icons.Default.Info, Icons.Default.Settings)

/** The whole app, as a function of the session's state and of where the caregiver is. */
@Composable
fun CareApp(care: Care) {
    val now = care.watch(periodMs = 200) { care.session.run { readiness to home } }?.getOrNull()
    BackHandler(care.stack.isNotEmpty() || care.tab != Tab.HOME) {
        if (care.stack.isEmpty()) care.goHome() else care.back()
    }
    Surface(Modifier.fillMaxSize(), color = MaterialTheme.colorScheme.background) {
        val (readiness, home) = now ?: return@Surface
        val screen = care.stack.lastOrNull()
        Scaffold(
            topBar = { if (screen != null || care.tab != Tab.HOME) AlertStrip(home, care::goHome) },
            bottomBar = { if (screen == null && readiness == Readiness.READY) Tabs(care) },
            contentWindowInsets = WindowInsets.safeDrawing,
        ) { insets ->
            Box(Modifier.padding(insets).consumeWindowInsets(insets).fillMaxSize(), Alignment.TopCenter) {
                Box(Modifier.widthIn(max = 640.dp)) {
                    key(screen ?: care.tab) {
                        if (screen ==
                            null
                        ) {
                            Root(care, readiness, home)
                        } else {
                            Opened(care, screen, home)
                        }
                    }
                }
            }
        }
    }
    care.message?.let { text ->
        val dismiss = { care.message = null }
        AlertDialog(dismiss, { TextButton(dismiss) { Text(words("dismiss")) } }, text = { Text(text) })
    }
}

@Composable
private fun Root(care: Care, readiness: Readiness, home: HomeState) = when (readiness) {
    Readiness.FIRST_RUN -> WelcomeScreen(care)

    Readiness.DAMAGED, Readiness.TOO_NEW -> UnreadableScreen(care, readiness)

    Readiness.READY -> when (care.tab) {
        Tab.HOME -> HomeScreen(care, home)
        Tab.HISTORY -> HistoryScreen(care)
        Tab.INSIGHTS -> InsightsScreen(care)
        Tab.SETTINGS -> SettingsScreen(care, home.isListening)
    }
}

@Composable
private fun Opened(care: Care, screen: Screen, home: HomeState) = when (screen) {
    is Screen.Placement -> PlacementScreen(care, screen.firstRun)
    is Screen.Pairing -> PairingScreen(care, screen)
    is Screen.Check -> CheckScreen(care, home, screen.firstRun)
    is Screen.Incident -> IncidentScreen(care, screen.id)
    is Screen.Report -> ReportScreen(care, screen.days)
    is Screen.Correction -> CorrectionScreen(care, screen.id)
    Screen.AddIncident -> AddIncidentScreen(care)
    Screen.Days -> DaysScreen(care)
    Screen.Presence -> PresenceScreen(care)
    Screen.Unsure -> UnsureScreen(care)
    Screen.Teach -> TeachScreen(care, home.isListening)
    Screen.About -> Page(words("settings-about"), care::back) { About() }
}

@Composable
private fun Tabs(care: Care) = NavigationBar {
    // Four labels must fit side by side, so they grow less than other text.
    val density = LocalDensity.current.run { Density(density, minOf(fontScale, 1.3f)) }
    CompositionLocalProvider(LocalDensity provides density) {
        for ((tab, icon) in Tab.entries.zip(TAB_ICONS)) {
            val label = words("tab-${tab.name.lowercase()}")
            NavigationBarItem(care.tab == tab, { care.tab = tab }, { Icon(icon, null) }, label = { Text(label) })
        }
    }
}

/** Away from the home screen, an open alert is a strip that leads there. */
@Composable
private fun AlertStrip(home: HomeState, onClick: () -> Unit) {
    val alert = home.alerts.firstOrNull() ?: return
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
