package org.heedful.demo

import androidx.compose.runtime.Composable
import androidx.compose.ui.tooling.preview.Preview
import org.heedful.CheckResult
import org.heedful.HeedfulException
import org.heedful.HistoryState
import org.heedful.HomeState
import kotlin.Result.Companion.success

// PreviewsTest draws every public function of this file, and compares it with its picture in android-demo/screens.

private val FIRST_PAIRING = Screen.Pairing(staysWithChild = true, firstRun = true)

@Preview @Composable
fun WelcomePreview() = Sample { WelcomeScreen {} }

@Preview @Composable
fun AboutPreview() = Sample { AboutScreen {} }

@Preview @Composable
fun PlacementPreview() = Sample { PlacementScreen(firstRun = true) {} }

@Preview @Composable
fun PairingPreview() = Sample { PairingScreen(FIRST_PAIRING, Samples.form, Samples.pairing, isSending = false) {} }

@Preview @Composable
fun PairingQuestionPreview() = Sample {
    val asking = Samples.pairing.copy(prompt = words("pair-sent"), isAsking = true)
    PairingScreen(FIRST_PAIRING, Samples.form.copy(iphone = true, ownServer = true), asking, isSending = false) {}
}

@Preview @Composable
fun CheckRefusedPreview() = Sample { CheckScreen(Checks(), Samples.off, wasRefused = true, firstRun = true, {}) {} }

@Preview @Composable
fun CheckCryPreview() = Sample { Check(Checks(CheckResult.HEARD)) }

@Preview @Composable
fun CheckDistancePreview() = Sample { Check(Checks(CheckResult.HEARD, CheckResult.WAITING)) }

@Preview @Composable
fun CheckFaintPreview() = Sample { Check(Checks(CheckResult.HEARD, CheckResult.NOT_HEARD)) }

@Preview @Composable
fun UnreadablePreview() = Sample { UnreadableScreen(isTooNew = false) {} }

@Preview @Composable
fun HomeOffPreview() = Sample(Tab.HOME) { Home(Samples.off) }

@Preview @Composable
fun HomeListeningPreview() = Sample(Tab.HOME) { Home(Samples.listening) }

@Preview @Composable
fun HomeAlertPreview() = Sample(Tab.HOME) { Home(Samples.heard) }

@Preview @Composable
fun HomeSnoozedPreview() = Sample(Tab.HOME) { Home(Samples.snoozed) }

@Preview @Composable
fun HomeDeafPreview() = Sample(Tab.HOME) { Home(Samples.deaf) }

@Preview @Composable
fun HomeInterruptedPreview() = Sample(Tab.HOME) { Home(Samples.interrupted) }

@Preview @Composable
fun HistoryPreview() = Sample(Tab.HISTORY, withAlert = true) { HistoryScreen(success(Samples.history), {}) {} }

@Preview @Composable
fun HistoryEmptyPreview() = Sample(Tab.HISTORY) { HistoryScreen(success(HistoryState(listOf(), false)), {}) {} }

@Preview @Composable
fun UnsurePreview() = Sample { UnsureScreen(success(Samples.unsure), {}) {} }

@Preview @Composable
fun IncidentPreview() = Sample { IncidentScreen(success(Samples.incident)) {} }

@Preview @Composable
fun CorrectionPreview() = Sample { CorrectionScreen(success(Samples.incident), Samples.now.zone) {} }

@Preview @Composable
fun AddIncidentPreview() = Sample { AddIncidentScreen(Samples.now) {} }

@Preview @Composable
fun DaysPreview() = Sample { DaysScreen(Samples.today, success(Samples.day), {}) {} }

@Preview @Composable
fun PresencePreview() = Sample { PresenceScreen(success(Samples.presence), Samples.today) {} }

@Preview @Composable
fun InsightsPreview() = Sample(Tab.INSIGHTS) { InsightsScreen(success(Samples.insights)) {} }

@Preview @Composable
fun ReportFailurePreview() = Sample { ReportScreen(Result.failure(HeedfulException.Storage(""))) {} }

@Preview @Composable
fun SettingsPreview() = Sample(Tab.SETTINGS) { SettingsScreen(success(Samples.settings), isListening = false) {} }

@Preview @Composable
fun TeachPreview() = Sample { TeachScreen(success(listOf(words("taught-happy"))), listening = true) {} }

@Preview @Composable
fun QuestionPreview() = Sample {
    Question(words("settings-erase-question"), words("settings-erase-text"), words("erase-confirm"), {}) {}
}

@Composable
private fun Home(home: HomeState) = HomeScreen(home, isAway = false, wasRefused = false) {}

@Composable
private fun Check(checks: Checks) = CheckScreen(checks, Samples.listening, wasRefused = false, firstRun = false, {}) {}
