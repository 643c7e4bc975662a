package org.heedful.demo

import android.app.Activity
import android.app.Application
import android.util.Log
import androidx.compose.runtime.Composable
import androidx.compose.runtime.getValue
import androidx.compose.runtime.mutableStateOf
import androidx.compose.runtime.remember
import androidx.compose.runtime.rememberUpdatedState
import androidx.compose.runtime.setValue
import androidx.lifecycle.AndroidViewModel
import androidx.lifecycle.compose.collectAsStateWithLifecycle
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.flow.MutableStateFlow
import kotlinx.coroutines.flow.first
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.flow.flowOn
import kotlinx.coroutines.withTimeoutOrNull
import org.heedful.DayRange
import org.heedful.HeedfulException
import org.heedful.MicrophoneException
import org.heedful.Setup
import org.heedful.android.HeedfulPhone
import org.heedful.asSentence
import org.heedful.words
import java.util.concurrent.Executors

enum class Tab { HOME, HISTORY, INSIGHTS, SETTINGS }

/** A screen that lies on top of the tabs, or of the welcome. */
sealed interface Screen {
    data class Placement(val firstRun: Boolean) : Screen

    data class Pairing(val staysWithChild: Boolean, val firstRun: Boolean) : Screen

    data class Check(val firstRun: Boolean) : Screen

    data class Incident(val id: String) : Screen

    data class Report(val days: DayRange) : Screen

    data class Correction(val id: String) : Screen

    data object AddIncident : Screen

    data object Days : Screen

    data object Presence : Screen

    data object Unsure : Screen

    data object Teach : Screen

    data object About : Screen
}

/** Where the caregiver is, and the way to the session, whose calls must stay off the main thread. */
class Care(application: Application) : AndroidViewModel(application) {
    val phone = HeedfulPhone.of(application)
    val session get() = phone.session
    val journal get() = session.storage.journal

    var tab by mutableStateOf(Tab.HOME)
    var stack by mutableStateOf(emptyList<Screen>())

    /** What the last action has to say, until it is dismissed. */
    var message by mutableStateOf<String?>(null)

    /** The last start failed for want of permission. */
    var wasRefused by mutableStateOf(false)

    private val actions = MutableStateFlow(0)
    private val worker = Executors.newSingleThreadExecutor()

    fun open(screen: Screen) {
        stack += screen
    }

    fun back() {
        stack = stack.dropLast(1)
    }

    fun goHome() {
        stack = emptyList()
        tab = Tab.HOME
    }

    /** Runs actions in order, to their end even if the screen is left. All that is watched is then read again. */
    fun act(action: () -> Unit) = worker.execute {
        runCatching(action).onFailure { message = explain(it) }
        actions.value++
    }

    fun configure(change: (Setup) -> Setup) = act { session.configure(change(session.setup)) }

    fun start(activity: Activity) = phone.start(activity) { failure ->
        if (failure is MicrophoneException.PermissionDenied) wasRefused = true else message = explain(failure)
    }

    /** What [read] gives now, after each action, and every [periodMs], for as long as the screen can be seen. */
    @Composable
    fun <T> watch(key: Any? = null, periodMs: Long = 1000, read: () -> T): Result<T>? {
        val latest by rememberUpdatedState(read)
        val results = remember(key) {
            flow {
                while (true) {
                    val seen = actions.value
                    emit(runCatching(latest))
                    withTimeoutOrNull(periodMs) { actions.first { it != seen } }
                }
            }.flowOn(Dispatchers.IO)
        }
        return results.collectAsStateWithLifecycle(null, context = Dispatchers.Main).value
    }

    override fun onCleared() = worker.shutdown()
}

/** A failure in a parent's words. Only some messages are meant for them; the rest can name files. */
fun explain(failure: Throwable): String = when (failure) {
    is HeedfulException.BadRoute, is HeedfulException.NotLearned, is HeedfulException.BadArgument ->
        asSentence(failure.message.orEmpty())

    is HeedfulException.Storage -> words("failure-storage")

    is HeedfulException.Stopped -> words("failure-not-listening")

    is MicrophoneException -> words("failure-microphone")

    else -> words("failure").also { Log.w("Heedful", failure) }
}
