package org.heedful.android

import android.Manifest
import android.annotation.SuppressLint
import android.app.Activity
import android.content.Context
import android.content.Intent
import android.content.pm.PackageManager
import android.net.Uri
import android.provider.Settings
import android.text.format.DateFormat
import android.util.Log
import org.heedful.HeedfulException
import org.heedful.MicrophoneException
import org.heedful.Model
import org.heedful.Session
import org.heedful.setCatalogue
import org.heedful.setTwelveHourClock
import org.heedful.words
import java.io.File
import java.util.concurrent.Executors
import kotlin.concurrent.thread

/** Heedful on an Android phone or watch: the [session], with a microphone service and notifications around it. */
class HeedfulPhone private constructor(private val context: Context) {
    init {
        setTwelveHourClock(!DateFormat.is24HourFormat(context))
        loadTranslation()
    }

    internal val notifications = Notifications(context)
    private val worker = Executors.newSingleThreadExecutor { Thread(it, "heedful-phone") }

    @Volatile private var onStartFailure: ((Exception) -> Unit)? = null

    /**
     * Events, state, setup and journal. Start it with [start], not by itself, and never close it.
     *
     * Its files are left out of backups, and stay writable while the phone is locked.
     */
    val session = Session(File(context.noBackupFilesDir, "heedful"), notifications) { loadModel(context) }

    /** Whether the user has allowed the microphone. */
    val microphoneAllowed get() = context.isAllowed(Manifest.permission.RECORD_AUDIO)

    /** Whether the system will show alerts. Android lets an app listen without this. */
    val notificationsAllowed get() = notifications.canNotify

    /**
     * Asks for the permissions that are missing, and starts listening. Android allows that only from the foreground.
     *
     * If it fails, [onFailure] is called on a background thread, with `MicrophoneException.PermissionDenied` if the
     * user said no. Without one, a notification gives the reason.
     */
    fun start(activity: Activity, onFailure: ((Exception) -> Unit)? = null) {
        onStartFailure = onFailure
        activity.startActivity(StartActivity.intent(activity, demo = false))
    }

    /**
     * The same, after saving where the phone will be. If it [staysWithChild] it makes no sound, and needs a route to a
     * second phone. Otherwise alerts ring on it, as loudly as its alarms.
     */
    fun start(activity: Activity, staysWithChild: Boolean, onFailure: ((Exception) -> Unit)? = null) = inBackground {
        onStartFailure = onFailure
        try {
            session.configure(session.setup.copy(staysWithChild = staysWithChild))
            start(activity, onFailure)
        } catch (failure: HeedfulException) {
            started(failure)
        }
    }

    /**
     * Plays the test cry aloud, so ask the user first. `session.cryCheck` then says whether it was detected. It must be
     * listening. Like the session's calls, it may block for a moment.
     */
    fun playTestCry() = context.playAloud(session.beginCryCheck())

    /** Asks to notify, and plays the demo scene, which needs no microphone. */
    fun playDemo(activity: Activity) = activity.startActivity(StartActivity.intent(activity, demo = true))

    /** Stops listening, without blocking. */
    fun stop() = inBackground { session.stop() }

    /** Opens the system's page for this app, the only place where a refused permission can be given after all. */
    fun openSystemSettings(activity: Activity) = activity.startActivity(
        Intent(Settings.ACTION_APPLICATION_DETAILS_SETTINGS, Uri.fromParts("package", context.packageName, null)),
    )

    /** Ends an attempt to start, and tells of its [failure], if any. */
    internal fun started(failure: Exception?) = inBackground {
        val callback = onStartFailure.also { onStartFailure = null }
        when {
            failure == null -> Unit
            callback != null -> callback(failure)
            failure is MicrophoneException.PermissionDenied -> session.offerToResume(words("cause-not-allowed"))
            else -> session.offerToResume(words("cause-start-failed"))
        }
    }

    // A faulty translation must not keep Heedful from listening.
    private fun loadTranslation() = runCatching {
        val locale = context.resources.configuration.locales[0]
        val assets = context.assets.list(TRANSLATIONS).orEmpty()
        listOf(locale.toLanguageTag(), locale.language).find { "$it.ftl" in assets }?.let { language ->
            setCatalogue(language, context.assets.open("$TRANSLATIONS/$language.ftl").reader().use { it.readText() })
        }
    }.onFailure { Log.e("Heedful", "The translation cannot be used", it) }

    /** Calls [then] once the other phones have been told. The wait holds up no start, and no button. */
    internal fun afterDelivery(then: () -> Unit) {
        thread(name = "heedful-closing") { session.awaitDelivery().also { then() } }
    }

    /** Runs calls in order, off the main thread. One that fails must not end the app. */
    internal fun inBackground(call: () -> Unit) = worker.execute {
        runCatching(call).onFailure { Log.w("Heedful", it) }
    }

    companion object {
        /** An asset of this name takes the embedded model's place. */
        const val MODEL_ASSET = "heedful-model.safetensors"

        /** The folder of assets that holds translations, such as `de.ftl`. */
        const val TRANSLATIONS = "heedful"

        // It holds only the application's context.
        @SuppressLint("StaticFieldLeak")
        private var instance: HeedfulPhone? = null

        /**
         * How the model is found. To load one from elsewhere, set this in `Application.onCreate`, since Android may
         * start the process without an activity.
         */
        @Volatile var loadModel: (Context) -> Model = { context ->
            if (MODEL_ASSET in context.assets.list("").orEmpty()) {
                Model.fromBytes(context.assets.open(MODEL_ASSET).use { it.readBytes() })
            } else {
                Model.embedded()
            }
        }

        /** The app's one instance. */
        @Synchronized
        fun of(context: Context): HeedfulPhone = instance?.takeIf { it.context === context.applicationContext }
            ?: HeedfulPhone(context.applicationContext).also { instance = it }
    }
}

internal fun Context.isAllowed(permission: String) =
    checkSelfPermission(permission) == PackageManager.PERMISSION_GRANTED
