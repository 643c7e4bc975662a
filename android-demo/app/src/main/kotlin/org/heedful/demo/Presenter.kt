package org.heedful.demo

import android.annotation.SuppressLint
import android.app.Activity
import android.app.AlertDialog
import android.content.Context
import android.content.Intent
import android.os.Handler
import android.os.Looper
import android.webkit.WebView
import org.heedful.android.HeedfulPhone
import org.heedful.demo.screens.CareApp
import org.heedful.demo.screens.Page
import org.heedful.demo.screens.Phone
import org.heedful.nativeCaptureAvailable
import java.util.concurrent.Executors
import java.util.concurrent.TimeUnit

/** Runs the screens on a background thread, and does for them what takes Android. It outlives the activity. */
internal class Presenter private constructor(private val context: Context) : Phone {
    private class Window(val activity: Activity, val draw: (Page) -> Unit, val refresh: AutoCloseable)

    private val heedful = HeedfulPhone.of(context)
    private val worker = Executors.newSingleThreadScheduledExecutor()
    private val main = Handler(Looper.getMainLooper())
    private var window: Window? = null

    override val session = heedful.session
    override val hasNativeCapture by lazy(::nativeCaptureAvailable)
    private val app = CareApp(this)

    fun attach(activity: Activity, draw: (Page) -> Unit) {
        window?.refresh?.close()
        val refresh = worker.scheduleWithFixedDelay({ if (app.isLive) publish() }, 200, 200, TimeUnit.MILLISECONDS)
        val meter = session.meter()
        window = Window(activity, draw) { meter.use { refresh.cancel(false) } }
        worker.execute(::publish)
    }

    fun detach(activity: Activity) {
        if (window?.activity !== activity) return
        window?.refresh?.close()
        window = null
    }

    fun act(action: () -> Unit) = worker.execute {
        app.act(action)
        publish()
    }

    fun back() = act(app::back)

    override fun startListening(onFailure: (Exception) -> Unit) = inForeground { heedful.start(it, onFailure) }

    override fun playDemo() = inForeground(heedful::playDemo)

    override fun openSystemSettings() = inForeground(heedful::openSystemSettings)

    override fun showReport(html: String) = inForeground { activity ->
        val page = WebView(activity).apply { loadDataWithBaseURL(null, html, "text/html", "UTF-8", null) }
        AlertDialog.Builder(activity)
            .setView(page)
            .setPositiveButton(R.string.close, null)
            .setOnDismissListener { page.destroy() }
            .show()
    }

    override fun shareText(text: String) =
        share(Intent(Intent.ACTION_SEND).setType("text/plain").putExtra(Intent.EXTRA_TEXT, text))

    override fun shareFile(name: String, contents: ByteArray) = share(SharedFiles.offer(context, name, contents))

    override fun eraseSharedFiles() = SharedFiles.erase(context)

    private fun share(intent: Intent) = inForeground { it.startActivity(Intent.createChooser(intent, null)) }

    private fun publish() {
        val page = app.page()
        main.post { window?.draw?.invoke(page) }
    }

    private fun inForeground(call: (Activity) -> Unit) {
        main.post { window?.activity?.let(call) }
    }

    companion object {
        // It holds an activity only while that is visible.
        @SuppressLint("StaticFieldLeak")
        private var instance: Presenter? = null

        fun of(context: Context) = instance ?: Presenter(context.applicationContext).also { instance = it }
    }
}
