package org.heedful.testing

import android.app.Activity
import android.app.Application
import android.app.Notification
import android.app.NotificationManager
import android.app.Service
import android.content.Intent
import android.media.AudioManager
import android.os.Looper
import org.heedful.android.HeedfulPhone
import org.junit.After
import org.junit.Before
import org.junit.runner.RunWith
import org.robolectric.Robolectric
import org.robolectric.RobolectricTestRunner
import org.robolectric.RuntimeEnvironment
import org.robolectric.Shadows.shadowOf
import org.robolectric.android.controller.ServiceController
import org.robolectric.shadows.ShadowAudioRecord
import java.time.Duration
import java.util.concurrent.CopyOnWriteArrayList
import kotlin.test.assertTrue
import kotlin.test.fail

/**
 * Runs an app with the real service and core. Robolectric has no system server, so this plays its part: it starts what
 * the app asks for, answers for the user, and feeds `AudioRecord`.
 */
@RunWith(RobolectricTestRunner::class)
abstract class AndroidTest {
    val app: Application = RuntimeEnvironment.getApplication()
    val session get() = HeedfulPhone.of(app).session
    val manager: NotificationManager = app.getSystemService(NotificationManager::class.java)
    val room = Room()
    var service: ServiceController<out Service>? = null

    /** The permissions that the user says no to. */
    val refused = mutableSetOf<String>()

    /** What the app has asked other apps to do. */
    val handedOn = mutableListOf<Intent>()
    private val crashes = CopyOnWriteArrayList<Throwable>()
    private var startId = 0

    @Before
    fun boot() {
        Thread.setDefaultUncaughtExceptionHandler { _, failure -> crashes += failure }
        ShadowAudioRecord.setSourceProvider { room }
        app.getSystemService(AudioManager::class.java).setStreamVolume(AudioManager.STREAM_ALARM, 5, 0)
        manager.setInterruptionFilter(NotificationManager.INTERRUPTION_FILTER_ALL)
    }

    @After
    fun shutDown() {
        session.stop()
        until("the service's end") { service == null }
        crashes.firstOrNull()?.let { throw it }
    }

    /** Lets the app and the system run until [done]. The deadline is for a heavily loaded machine. */
    fun until(what: String, done: () -> Boolean) {
        val deadline = System.nanoTime() + 90_000_000_000
        do {
            Thread.sleep(20)
            shadowOf(Looper.getMainLooper()).idleFor(Duration.ofMillis(20))
            generateSequence(shadowOf(app)::getNextStartedActivity).toList().forEach(::startActivity)
            generateSequence(shadowOf(app)::getNextStartedService).toList().forEach(::startService)
            service?.takeIf {
                shadowOf(it.get()).run { isStoppedBySelf && stopSelfId == startId }
            }?.let { destroyService() }
            if (System.nanoTime() > deadline) fail("never saw $what in ${describe()}", crashes.firstOrNull())
        } while (!done())
    }

    fun pass(seconds: Double) {
        val end = System.nanoTime() + (seconds * 1e9).toLong()
        until("the time pass") { System.nanoTime() > end }
    }

    open fun describe(): String = manager.activeNotifications.map { it.tag to it.notification.title }.toString()

    fun destroyService() {
        service?.destroy()
        service = null
    }

    /** The notification on a topic, or with null the one that stays while Heedful listens. */
    fun notification(topic: String?): Notification? =
        manager.activeNotifications.find { it.tag == topic?.let { "heedful.$topic" } }?.notification

    fun awaitNotification(topic: String?, title: String = ""): Notification {
        until("\"$title\" on $topic") { notification(topic)?.title?.contains(title) == true }
        return checkNotNull(notification(topic))
    }

    val Notification.title get() = extras.getCharSequence(Notification.EXTRA_TITLE).toString()

    fun Notification.press(label: String) = actions.single { it.title == label }.actionIntent.send()

    private fun startActivity(intent: Intent) {
        val name = intent.component?.className?.takeIf { it.endsWith("StartActivity") }
        if (name == null) {
            handedOn += intent
            return
        }
        val controller = Robolectric.buildActivity(Class.forName(name).asSubclass(Activity::class.java), intent).setup()
        shadowOf(controller.get()).lastRequestedPermission?.let { request ->
            controller.pause()
            val asked = request.requestedPermissions
            shadowOf(app).grantPermissions(*asked.filterNot(refused::contains).toTypedArray())
            val answers = asked.map(app::checkSelfPermission).toIntArray()
            controller.get().onRequestPermissionsResult(request.requestCode, asked, answers)
            controller.resume()
        }
        assertTrue(controller.get().isFinishing)
        controller.pause().stop().destroy()
    }

    private fun startService(intent: Intent) {
        val type = Class.forName(checkNotNull(intent.component).className).asSubclass(Service::class.java)
        service = (service ?: Robolectric.buildService(type, intent).create()).startCommand(0, ++startId)
    }
}
