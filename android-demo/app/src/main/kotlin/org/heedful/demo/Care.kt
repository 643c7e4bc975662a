package org.heedful.demo

import android.app.Activity
import android.app.Application
import android.content.Intent
import android.net.Uri
import androidx.compose.runtime.getValue
import androidx.compose.runtime.mutableIntStateOf
import androidx.compose.runtime.mutableStateOf
import androidx.compose.runtime.setValue
import androidx.lifecycle.AndroidViewModel
import org.heedful.DayRange
import org.heedful.ExportTable
import org.heedful.HomeAction
import org.heedful.MicrophoneException
import org.heedful.Setup
import org.heedful.android.HeedfulPhone
import org.heedful.pairing
import org.heedful.randomTopic
import org.heedful.utcOffsetSeconds
import org.heedful.withAdvice
import java.time.Duration
import java.time.LocalDate
import java.time.ZonedDateTime
import java.util.concurrent.Executors

/** Where the caregiver is, and what comes of each [Event]. The session's calls must stay off the main thread. */
class Care(private val app: Application) : AndroidViewModel(app) {
    val phone = HeedfulPhone.of(app)
    val session get() = phone.session
    val journal get() = session.storage.journal

    var tab by mutableStateOf(Tab.HOME)
    var stack by mutableStateOf(emptyList<Screen>())
    var attempt by mutableStateOf(PairingAttempt())

    /** What the last action has to say, until it is dismissed. */
    var message by mutableStateOf<String?>(null)

    /** A start failed for want of permission, which has not been given since. */
    var wasRefused by mutableStateOf(false)

    /** Counts the switchings of the daily copy, which the session knows nothing of. */
    var copySwitched by mutableIntStateOf(0)

    private val worker = Executors.newSingleThreadExecutor()

    fun handle(event: Event, activity: Activity): Unit = with(event) {
        when (this) {
            is Event.Open -> open(screen)
            is Event.ShowTab -> show(tab)
            Event.Back -> if (stack.isEmpty()) show(Tab.HOME) else stack = stack.dropLast(1)
            Event.OpenSystemSettings -> phone.openSystemSettings(activity)
            is Event.Import -> act { import(source) }
            is Event.Place -> act { place(withChild, firstRun) }
            is Event.EditPairing -> attempt = PairingAttempt(form)
            Event.SendRingTest -> sendRingTest(attempt)
            is Event.AnswerRingTest -> answerRingTest(attempt, rang, screen)
            Event.CheckDistance -> act(session::checkDistance)
            Event.EraseSetup -> act(session::eraseSetup)
            is Event.Perform -> perform(action, activity)
            is Event.Respond -> act { session.respond(action, alert.topic, alert.id, alert.episode) }
            Event.MissedOne -> act { message = session.missedOne() }
            Event.PlayDemo -> phone.playDemo(activity)
            Event.Stop -> act(session::stop)
            is Event.Review -> act { journal.review(listOf(incident), verdict) }
            is Event.ReviewUnsure -> act { journal.setVerdict(episode, verdict) }
            is Event.ToggleTag -> act { journal.toggleTag(incident, kind, chip) }
            is Event.SetIntensity -> act { journal.setIntensity(incident, level) }
            is Event.SetText -> act { journal.setText(incident, text) }
            is Event.AddIncident -> act { addIncident(start, minutes, silent) }
            is Event.Correct -> correct(incident) { journal.saveTime(incident, start, minutes?.toUInt()) }
            is Event.UndoCorrection -> correct(incident) { journal.correctIncident(incident, null, null) }
            is Event.EraseIncident -> eraseIncident(incident)
            is Event.SetDayNote -> act { journal.setDayNote("$day", text) }
            is Event.BeginPhase -> act { journal.beginPhase("$day", name) }
            is Event.EndPhase -> act { journal.endPhase("$day") }
            is Event.RemovePhase -> act { journal.removePhase(firstDay) }
            is Event.SetAway -> act { journal.setAway(utcOffsetSeconds(), isAway) }
            is Event.MarkDays -> act { journal.markDays("$first", "$last", place) }
            is Event.SaveWeek -> act(words("presence-saved")) { journal.saveWeek(utcOffsetSeconds(), week, always) }
            is Event.ShareReport -> share(activity, "heedful-report.html") { report(wholeTime).toByteArray() }
            is Event.ShareTable -> share(activity, "heedful-incidents.csv") { table(wholeTime) }
            is Event.ChangeAlerts -> configure { it.copy(settings = change(it.settings)) }
            is Event.SetAdvice -> configure { withAdvice(it, text) }
            is Event.SetNativeCapture -> configure { it.copy(nativeCapture = isOn) }
            Event.TestAlert -> act(session::testAlert)
            Event.RemovePhones -> configure { it.copy(routes = emptyList(), staysWithChild = false) }
            is Event.Learn -> act { session.learn(sound) }
            Event.UndoLesson -> act { session.storage.profile.undo() }
            Event.ForgetLessons -> act { session.storage.profile.reset() }
            is Event.CopyDaily -> act { copyDaily(target) }
            is Event.Merge -> act(words("settings-merged")) { withPicked(app, source) { journal.mergeFile(it.path) } }
            is Event.Export -> act { exportTransfer(app, session, target) }
            Event.EraseEverything -> eraseEverything()
        }
    }

    /** Runs actions in order, to their end even if the screen is left. */
    fun act(action: () -> Unit) = worker.execute { runCatching(action).onFailure { message = explain(it) } }

    fun report(wholeTime: Boolean) = journal.reportHtml(days(wholeTime), null)

    override fun onCleared() = worker.shutdown()

    private fun act(success: String, action: () -> Unit) = act { action().also { message = success } }

    private fun configure(change: (Setup) -> Setup) = act { session.configure(change(session.setup)) }

    private fun open(screen: Screen) {
        if (screen is Screen.Pairing) attempt = PairingAttempt()
        stack += screen
    }

    private fun show(next: Tab) {
        stack = emptyList()
        tab = next
    }

    private fun perform(action: HomeAction, activity: Activity) = when (action) {
        HomeAction.START -> phone.start(activity) { failure ->
            if (failure is MicrophoneException.PermissionDenied) wasRefused = true else message = explain(failure)
        }

        HomeAction.SNOOZE -> act { session.snooze() }

        HomeAction.END_SNOOZE -> act { session.snooze(Duration.ZERO) }

        HomeAction.RETRY_MICROPHONE -> act(session::retryMicrophone)

        HomeAction.STOP_DEMO -> act(session::stop)
    }

    private fun import(source: Uri) {
        withPicked(app, source, session::importTransfer)
        open(Screen.Placement(firstRun = true))
    }

    private fun place(withChild: Boolean, firstRun: Boolean) =
        if (session.place(withChild)) placed(firstRun) else open(Screen.Pairing(withChild, firstRun))

    private fun placed(firstRun: Boolean) {
        stack = listOfNotNull(Screen.Check(firstRun).takeIf { firstRun })
    }

    private fun sendRingTest(attempt: PairingAttempt) = with(attempt) {
        isSending = true
        act { pairing = Result.success(session.testPairing(pairing.getOrThrow())) }
        act { isSending = false }
    }

    private fun answerRingTest(attempt: PairingAttempt, rang: Boolean, screen: Screen.Pairing) = act {
        val next = session.answerPairing(attempt.pairing.getOrThrow(), rang, screen.staysWithChild)
        if (next == null) placed(screen.firstRun) else attempt.pairing = Result.success(next)
    }

    private fun addIncident(start: ZonedDateTime, minutes: Int?, silent: Boolean) {
        val length = minutes?.let { Duration.ofMinutes(it.toLong()) }
        val id = journal.addIncident(start.toInstant(), start.offset.totalSeconds, length, silent)
        stack = listOf(Screen.Incident(id))
    }

    private fun correct(id: String, change: () -> Unit) = act { change().also { stack -= Screen.Correction(id) } }

    private fun eraseIncident(id: String) {
        stack -= Screen.Incident(id)
        act { journal.eraseIncident(id) }
    }

    private fun table(wholeTime: Boolean) = journal.exportCsv(ExportTable.INCIDENTS, days(wholeTime))

    private fun days(wholeTime: Boolean) =
        if (wholeTime) DayRange() else LocalDate.now().run { DayRange("${minusDays(29)}", "$this") }

    private fun share(activity: Activity, name: String, contents: () -> ByteArray) =
        act { activity.startActivity(Intent.createChooser(SharedFiles.offer(app, name, contents()), null)) }

    private fun copyDaily(target: Uri?) {
        if (target == null) DailyCopy.stop(app) else DailyCopy.start(app, target)
        copySwitched++
    }

    private fun eraseEverything() {
        show(Tab.HOME)
        act {
            DailyCopy.stop(app)
            SharedFiles.erase(app)
            session.eraseEverything()
        }
    }
}

/** Each edit of the form makes a new one, so a test that is still on its way counts for no other address. */
class PairingAttempt(val form: PairingForm = PairingForm(randomTopic())) {
    var isSending by mutableStateOf(false)
    var pairing by mutableStateOf(
        form.runCatching { pairing(server.takeIf { ownServer }, topic, if (ownServer) token else "", iphone) },
    )
}
