package org.heedful.watch

import android.app.Activity
import android.os.Bundle
import android.view.View
import android.widget.TextView
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.Job
import kotlinx.coroutines.launch
import org.heedful.HomeAction
import org.heedful.HomeLook
import org.heedful.HomeState
import org.heedful.Session
import org.heedful.android.HeedfulPhone
import org.heedful.words
import java.time.Duration
import java.util.concurrent.Executors

/** One screen, in plain views: the state or the open alert, and what can be done about it. */
class WatchActivity : Activity() {
    private val phone by lazy { HeedfulPhone.of(this) }
    private val worker = Executors.newSingleThreadExecutor()
    private var watching: Job? = null
    private var wasRefused = false

    override fun onCreate(savedInstanceState: Bundle?) {
        super.onCreate(savedInstanceState)
        setContentView(R.layout.watch)
        val content = findViewById<View>(R.id.content)
        // The square that fits in a round display has this share of its width at each side.
        val share = if (resources.configuration.isScreenRound) 0.147 else 0.05
        val inset = (resources.displayMetrics.widthPixels * share).toInt()
        content.setPadding(inset, inset, inset, inset)
    }

    override fun onStart() {
        super.onStart()
        watching = CoroutineScope(Dispatchers.Default).launch {
            phone.session.watchState { home }.collect { runOnUiThread { draw(it) } }
        }
    }

    override fun onStop() {
        watching?.cancel()
        super.onStop()
    }

    override fun onDestroy() {
        worker.shutdown()
        super.onDestroy()
    }

    internal fun draw(home: HomeState) {
        val alert = home.alerts.firstOrNull()
        val refusal = words("home-not-allowed").takeIf { wasRefused && !phone.microphoneAllowed }
        val problem =
            refusal ?: home.warnings.firstOrNull()?.text ?: home.detail.takeIf { home.look == HomeLook.SNOOZED }
        val ink = when {
            alert != null || home.look == HomeLook.HEARD -> R.color.heard
            home.look == HomeLook.CANNOT_HEAR || home.look == HomeLook.INTERRUPTED -> R.color.trouble
            home.isListening -> R.color.listening
            else -> R.color.off
        }
        show(R.id.title, alert?.title ?: home.title).setTextColor(getColor(ink))
        show(R.id.detail, problem.takeIf { alert == null })
        val answer = alert?.answers?.first()
        show(R.id.action, answer?.label ?: home.actionLabel).apply {
            backgroundTintList = getColorStateList(ink)
            setOnClickListener {
                when (answer) {
                    null -> perform(home.action)
                    else -> act { respond(answer.action, alert.topic, alert.id, alert.episode) }
                }
            }
        }
        show(R.id.stop, words("home-stop").takeIf { home.isListening && alert == null })
            .setOnClickListener { phone.stop() }
    }

    private fun showRefusal() {
        wasRefused = true
        draw(phone.session.home)
    }

    private fun perform(action: HomeAction) = when (action) {
        HomeAction.START -> phone.start(this) { runOnUiThread(::showRefusal) }
        HomeAction.SNOOZE -> act { snooze() }
        HomeAction.END_SNOOZE -> act { snooze(Duration.ZERO) }
        HomeAction.RETRY_MICROPHONE -> act { retryMicrophone() }
        HomeAction.STOP_DEMO -> phone.stop()
    }

    private fun act(call: Session.() -> Unit) = worker.execute { phone.session.call() }

    // Only a change is set, since a screen reader would announce each.
    private fun show(id: Int, words: String?) = findViewById<TextView>(id).apply {
        visibility = if (words == null) View.GONE else View.VISIBLE
        if (text.toString() != words.orEmpty()) text = words
    }
}
