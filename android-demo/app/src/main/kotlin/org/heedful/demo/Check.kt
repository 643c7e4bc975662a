package org.heedful.demo

import androidx.compose.material3.Text
import androidx.compose.runtime.Composable
import androidx.compose.runtime.DisposableEffect
import androidx.compose.ui.platform.LocalView
import org.heedful.CheckResult
import org.heedful.HomeLook
import org.heedful.HomeState

/** How the two checks stand. One that has not begun is null. */
data class Checks(val cry: CheckResult? = null, val distance: CheckResult? = null)

/** A test cry shows that protest is detected. A voice from the child's place then shows that the phone is near enough. */
@Composable
fun CheckScreen(checks: Checks, home: HomeState, wasRefused: Boolean, firstRun: Boolean, send: Send, play: () -> Unit) =
    Page(words("check-title"), send.takeUnless { firstRun }, 3.takeIf { firstRun }) {
        if (wasRefused) MicrophoneRefusal(send)
        if (checks.distance == null) CryCheck(checks.cry, home, send, play) else Distance(checks.distance, home, send)
        if (firstRun && checks.distance != CheckResult.HEARD) {
            SideButton(words("check-skip")) { send(Event.ShowTab(Tab.HOME)) }
        }
    }

@Composable
private fun CryCheck(result: CheckResult?, home: HomeState, send: Send, play: () -> Unit) = when (result) {
    null -> {
        Text(words("check-cry-text"))
        MainButton(words("check-cry-start"), onClick = play)
    }

    CheckResult.WAITING -> StatePanel(HomeLook.STARTING, words("check-cry-waiting"), null, home.level, small = true)

    CheckResult.HEARD -> {
        StatePanel(HomeLook.LISTENING, words("check-cry-heard"), home.input, null, small = true)
        Text(words("check-text"))
        MainButton(words("check-start")) { send(Event.CheckDistance) }
    }

    CheckResult.NOT_HEARD -> {
        StatePanel(HomeLook.CANNOT_HEAR, words("check-cry-missed"), words("check-cry-missed-text"), null, small = true)
        MainButton(words("check-cry-start"), onClick = play)
    }
}

@Composable
private fun Distance(result: CheckResult, home: HomeState, send: Send) {
    val view = LocalView.current
    // The caregiver has walked away from the phone, and comes back to read the result.
    DisposableEffect(view) {
        view.keepScreenOn = true
        onDispose { view.keepScreenOn = false }
    }
    when (result) {
        CheckResult.WAITING -> StatePanel(HomeLook.STARTING, words("check-waiting"), null, home.level, small = true)

        CheckResult.HEARD -> {
            StatePanel(HomeLook.LISTENING, words("check-heard"), words("check-heard-text"), null, small = true)
            MainButton(words("done")) { send(Event.ShowTab(Tab.HOME)) }
        }

        CheckResult.NOT_HEARD -> {
            StatePanel(HomeLook.CANNOT_HEAR, words("check-faint"), words("check-faint-text"), null, small = true)
            MainButton(words("check-again")) { send(Event.CheckDistance) }
        }
    }
}
