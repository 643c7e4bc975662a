package org.heedful.demo

import androidx.activity.compose.BackHandler
import androidx.activity.compose.LocalActivity
import androidx.compose.runtime.Composable
import androidx.compose.runtime.LaunchedEffect
import androidx.compose.runtime.getValue
import androidx.compose.runtime.key
import androidx.compose.runtime.mutableIntStateOf
import androidx.compose.runtime.mutableStateOf
import androidx.compose.runtime.produceState
import androidx.compose.runtime.remember
import androidx.compose.runtime.saveable.rememberSaveable
import androidx.compose.runtime.setValue
import androidx.compose.ui.platform.LocalContext
import androidx.lifecycle.compose.LifecycleResumeEffect
import androidx.lifecycle.compose.LifecycleStartEffect
import androidx.lifecycle.compose.collectAsStateWithLifecycle
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.withContext
import org.heedful.HomeAction
import org.heedful.HomeState
import org.heedful.Readiness
import org.heedful.Session
import org.heedful.nativeCaptureAvailable
import org.heedful.utcOffsetSeconds
import java.time.LocalDate
import java.time.ZoneId
import java.time.ZonedDateTime

private const val PAGE = 40

/** Gives each screen its state, and [care] its events. No screen knows the session. */
@Composable
fun CareApp(care: Care) {
    val activity = checkNotNull(LocalActivity.current)
    val send: Send = remember(care, activity) { { care.handle(it, activity) } }
    val (home, readiness) = care.state { home } to care.records { readiness }?.getOrNull()
    val screen = care.stack.lastOrNull()
    BackHandler(screen != null || care.tab != Tab.HOME) { send(Event.Back) }
    // The permission is given in the system's settings, or in its dialog, and either pauses the app.
    LifecycleResumeEffect(care) {
        if (care.phone.microphoneAllowed) care.wasRefused = false
        onPauseOrDispose {}
    }
    val alert = home?.alerts?.firstOrNull().takeIf { readiness != null }
    Frame(care.tab.takeIf { screen == null && readiness == Readiness.READY }, alert, send) {
        key(screen ?: care.tab) {
            when {
                home == null || readiness == null -> Unit
                screen != null -> care.Opened(screen, home, send)
                readiness == Readiness.READY -> care.Tabbed(home, send)
                readiness == Readiness.FIRST_RUN -> WelcomeScreen(send)
                else -> UnreadableScreen(isTooNew = readiness == Readiness.TOO_NEW, send)
            }
        }
    }
    care.message?.let { Message(it) { care.message = null } }
}

@Composable
private fun Care.Tabbed(home: HomeState, send: Send) = when (tab) {
    Tab.HOME -> {
        KeepMetering()
        val isAway = if (home.isListening) records { journal.presencePage().isAway }?.getOrNull() else null
        HomeScreen(home, isAway, wasRefused, send)
    }

    Tab.HISTORY -> {
        var limit by rememberSaveable { mutableIntStateOf(PAGE) }
        HistoryScreen(records(limit) { journal.history(utcOffsetSeconds(), limit.toUInt()) }, send) { limit += PAGE }
    }

    Tab.INSIGHTS -> InsightsScreen(records { journal.insights(utcOffsetSeconds()) }, send)

    Tab.SETTINGS -> {
        val context = LocalContext.current
        val settings =
            records(copySwitched) { SettingsState(setup, nativeCaptureAvailable(), DailyCopy.state(context)) }
        SettingsScreen(settings, home.isListening, send)
    }
}

@Composable
private fun Care.Opened(screen: Screen, home: HomeState, send: Send) = when (screen) {
    is Screen.Placement -> PlacementScreen(screen.firstRun, send)
    is Screen.Pairing -> PairingScreen(screen, attempt.form, attempt.pairing.getOrNull(), attempt.isSending, send)
    is Screen.Check -> CheckRoute(screen.firstRun, home, send)
    is Screen.Incident -> IncidentScreen(incident(screen.id), send)
    is Screen.Correction -> CorrectionScreen(incident(screen.id), ZoneId.systemDefault(), send)
    is Screen.Report -> ReportScreen(once { report(screen.wholeTime) }, send)
    Screen.AddIncident -> AddIncidentScreen(ZonedDateTime.now(), send)
    Screen.Days -> DaysRoute(send)
    Screen.Presence -> PresenceScreen(records { journal.presencePage() }, LocalDate.now(), send)
    Screen.Unsure -> UnsureRoute(send)
    Screen.Teach -> TeachScreen(records { storage.profile.lessons().map { it.title } }, home.isListening, send)
    Screen.About -> AboutScreen(send)
}

@Composable
private fun Care.CheckRoute(firstRun: Boolean, home: HomeState, send: Send) {
    // The consent is for one cry, once the microphone is open. It does not outlive the screen.
    var hasConsent by remember { mutableStateOf(false) }
    var hasPlayed by rememberSaveable { mutableStateOf(false) }
    LaunchedEffect(hasConsent, home.isListening) {
        if (hasConsent && home.isListening) {
            hasConsent = false
            act { phone.playTestCry().also { hasPlayed = true } }
        }
    }
    KeepMetering()
    val checks = if (hasPlayed) state { Checks(cryCheck, distanceCheck) } else null
    CheckScreen(checks ?: Checks(), home, wasRefused, firstRun, send) {
        hasConsent = true
        hasPlayed = false
        send(Event.Perform(HomeAction.START))
    }
}

@Composable
private fun Care.DaysRoute(send: Send) {
    var day by rememberSaveable { mutableStateOf(LocalDate.now()) }
    // No other day's page may show meanwhile, since the note's field starts from what it is first given.
    DaysScreen(day, key(day) { records { journal.dayPage("$day") } }, send) { day = it }
}

@Composable
private fun Care.UnsureRoute(send: Send) {
    var limit by rememberSaveable { mutableIntStateOf(PAGE) }
    UnsureScreen(records(limit) { journal.unsureHistory(utcOffsetSeconds(), limit.toUInt()) }, send) { limit += PAGE }
}

@Composable
private fun Care.incident(id: String) = records { journal.incidentPage(utcOffsetSeconds(), id) }

/** What [read] gives at each change of the session's state, for as long as the screen can be seen. */
@Composable
private fun <T> Care.state(read: Session.() -> T) =
    remember { session.watchState(read) }.collectAsStateWithLifecycle(null, context = Dispatchers.Main).value

/** The same for the records, which may fail to be read. It is also read again when [key] changes. */
@Composable
private fun <T> Care.records(key: Any? = null, read: Session.() -> T) =
    remember(key) { session.watchRecords { runCatching(read) } }
        .collectAsStateWithLifecycle(null, context = Dispatchers.Main).value

@Composable
private fun <T> once(read: () -> T): Result<T>? =
    produceState<Result<T>?>(null) { value = withContext(Dispatchers.IO) { runCatching(read) } }.value

/** Keeps the sound level fresh while it can be seen, which costs battery. */
@Composable
private fun Care.KeepMetering() = LifecycleStartEffect(session) {
    val meter = session.meter()
    onStopOrDispose { meter.close() }
}
