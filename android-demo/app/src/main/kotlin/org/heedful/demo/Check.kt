package org.heedful.demo

import androidx.activity.compose.LocalActivity
import androidx.compose.material3.Text
import androidx.compose.runtime.Composable
import androidx.compose.runtime.DisposableEffect
import androidx.compose.runtime.LaunchedEffect
import androidx.compose.runtime.getValue
import androidx.compose.runtime.key
import androidx.compose.runtime.mutableIntStateOf
import androidx.compose.runtime.mutableStateOf
import androidx.compose.runtime.remember
import androidx.compose.runtime.saveable.rememberSaveable
import androidx.compose.runtime.setValue
import androidx.compose.ui.platform.LocalView
import org.heedful.CheckResult
import org.heedful.HearingCheck
import org.heedful.HomeLook
import org.heedful.HomeState
import org.heedful.words

/** A test cry shows that protest is detected. A voice from the child's place then shows that the phone is near enough. */
@Composable
fun CheckScreen(care: Care, home: HomeState, firstRun: Boolean) {
    var distanceAttempt by rememberSaveable { mutableIntStateOf(0) }
    KeepMetering(care.session)
    Page(words("check-title"), if (firstRun) null else care::back, 3.takeIf { firstRun }) {
        MicrophoneRefusal(care)
        val isDone = if (distanceAttempt == 0) {
            CryCheck(care, home) { distanceAttempt++ }
            false
        } else {
            key(distanceAttempt) { distanceCheck(care, home) { distanceAttempt++ } } == CheckResult.HEARD
        }
        if (firstRun && !isDone) SideButton(words("check-skip"), care::goHome)
    }
}

@Composable
private fun CryCheck(care: Care, home: HomeState, next: () -> Unit) {
    val activity = checkNotNull(LocalActivity.current)
    // The consent is for one cry, once the microphone is open. It does not outlive the screen.
    var hasConsent by remember { mutableStateOf(false) }
    var hasPlayed by rememberSaveable { mutableStateOf(false) }
    val begin = {
        hasConsent = true
        hasPlayed = false
        care.start(activity)
    }
    LaunchedEffect(hasConsent, home.isListening) {
        if (hasConsent && home.isListening) {
            hasConsent = false
            care.act { care.phone.playTestCry().also { hasPlayed = true } }
        }
    }
    when (if (hasPlayed) care.watch(periodMs = 100) { care.session.cryCheck }?.getOrNull() else null) {
        null -> {
            Text(words("check-cry-text"))
            MainButton(words("check-cry-start"), onClick = begin)
        }

        CheckResult.WAITING -> StatePanel(HomeLook.STARTING, words("check-cry-waiting"), null, home.level, small = true)

        CheckResult.HEARD -> {
            StatePanel(HomeLook.LISTENING, words("check-cry-heard"), home.input, null, small = true)
            Text(words("check-text"))
            MainButton(words("check-start"), onClick = next)
        }

        CheckResult.NOT_HEARD -> {
            val advice = words("check-cry-missed-text")
            StatePanel(HomeLook.CANNOT_HEAR, words("check-cry-missed"), advice, null, small = true)
            MainButton(words("check-cry-start"), onClick = begin)
        }
    }
}

@Composable
private fun distanceCheck(care: Care, home: HomeState, again: () -> Unit): CheckResult {
    val check = remember { HearingCheck() }
    val view = LocalView.current
    // The check stops with the screen, and the caregiver has walked away from it.
    DisposableEffect(view) {
        view.keepScreenOn = true
        onDispose { view.keepScreenOn = false }
    }
    val result = care.watch(periodMs = 100) { care.session.checkHearing(check) }?.getOrNull() ?: CheckResult.WAITING
    when (result) {
        CheckResult.WAITING -> StatePanel(HomeLook.STARTING, words("check-waiting"), null, home.level, small = true)

        CheckResult.HEARD -> {
            StatePanel(HomeLook.LISTENING, words("check-heard"), words("check-heard-text"), null, small = true)
            MainButton(words("done"), onClick = care::goHome)
        }

        CheckResult.NOT_HEARD -> {
            StatePanel(HomeLook.CANNOT_HEAR, words("check-faint"), words("check-faint-text"), null, small = true)
            MainButton(words("check-again"), onClick = again)
        }
    }
    return result
}
