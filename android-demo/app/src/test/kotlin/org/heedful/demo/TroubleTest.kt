package org.heedful.demo

import android.app.Notification
import android.app.NotificationManager
import android.app.NotificationManager.Policy
import android.content.Intent
import android.media.AudioManager
import android.net.Uri
import org.heedful.Route
import org.heedful.RouteKind
import org.heedful.Session
import org.heedful.android.HeedfulPhone
import org.heedful.defaultSetup
import org.heedful.words
import org.junit.Test
import org.robolectric.RuntimeEnvironment
import org.robolectric.Shadows.shadowOf
import org.robolectric.annotation.Config
import org.robolectric.annotation.Implementation
import org.robolectric.annotation.Implements
import org.robolectric.shadows.AudioDeviceInfoBuilder
import org.robolectric.shadows.ShadowNotificationManager
import org.robolectric.util.ReflectionHelpers
import java.io.File
import java.net.ServerSocket
import java.util.concurrent.CopyOnWriteArrayList
import kotlin.test.assertContains
import kotlin.test.assertEquals
import kotlin.test.assertNull
import kotlin.test.assertTrue
import kotlin.time.measureTime

private const val MICROPHONE = "android.permission.RECORD_AUDIO"

class TroubleTest : AppTest() {
    private fun file(name: String) = File(app.noBackupFilesDir, "heedful").apply { mkdirs() }.resolve(name)

    private fun closedRoute() = Route(RouteKind.WEBHOOK, "http://127.0.0.1:${ServerSocket(0).use { it.localPort }}/")

    @Test
    fun `a refused microphone is shown until it is allowed`() {
        refused += MICROPHONE
        launchReady()
        listOf("Start listening", "Open the phone’s settings").forEach(::tap)
        until("the settings") { handedOn.isNotEmpty() }
        activity.pause()
        shadowOf(app).grantPermissions(MICROPHONE)
        activity.resume()
        seeNo("not allowed")
        tap("Start listening")
        awaitNotification(null, "Listening")
    }

    @Test
    fun `notifications that are off or muted are warned of`() {
        shadowOf(manager).setNotificationsEnabled(false)
        manager.setInterruptionFilter(NotificationManager.INTERRUPTION_FILTER_NONE)
        listen()
        listOf("Notifications are off", "Do Not Disturb").forEach(::see)
        manager.setInterruptionFilter(NotificationManager.INTERRUPTION_FILTER_ALL)
        seeNo("Do Not Disturb")
    }

    @Test
    fun `a channel that is silent or has no sound is warned of`() {
        listen()
        val channel = manager.getNotificationChannel("heedful.urgent")
        val (sound, attributes) = channel.sound to channel.audioAttributes
        val silencings = listOf(
            { channel.importance = NotificationManager.IMPORTANCE_LOW },
            { channel.setSound(null, null) },
            { channel.setSound(Uri.EMPTY, attributes) },
        )
        for (silence in silencings) {
            silence()
            see(words("warning-muted"))
            channel.importance = NotificationManager.IMPORTANCE_HIGH
            channel.setSound(sound, attributes)
            seeNo(words("warning-muted"))
        }
    }

    @Test
    @Config(sdk = [35], shadows = [Bedtime::class])
    fun `a mode that blocks alarms is warned of, though Do Not Disturb itself allows them`() {
        manager.notificationPolicy = Policy(Policy.PRIORITY_CATEGORY_ALARMS, 0, 0)
        manager.setInterruptionFilter(NotificationManager.INTERRUPTION_FILTER_PRIORITY)
        listen()
        see(words("warning-muted"))
        Bedtime.allowed = Policy.PRIORITY_CATEGORY_ALARMS
        seeNo(words("warning-muted"))
    }

    @Test
    @Config(sdk = [35])
    fun `with a headset plugged in the phone's own microphone listens, and a saved Oboe needs none`() {
        // Robolectric builds only outputs. These are AudioSystem's DEVICE_IN_WIRED_HEADSET and DEVICE_IN_BUILTIN_MIC.
        val inputs = listOf(0x80000010, 0x80000004).map { type ->
            AudioDeviceInfoBuilder.newBuilder().build().also {
                val port = ReflectionHelpers.getField<Any>(it, "mPort")
                ReflectionHelpers.setField(port, "mType", type.toInt())
                ReflectionHelpers.setField(port, "mRole", 1)
            }
        }
        shadowOf(app.getSystemService(AudioManager::class.java)).setInputDevices(inputs)
        listen(defaultSetup().copy(nativeCapture = true))
        see("Microphone: this phone’s own")
    }

    @Test
    fun `a restart is told of before the first unlock, unless a person had stopped`() {
        fun restart() = app.sendBroadcast(Intent(Intent.ACTION_LOCKED_BOOT_COMPLETED))
        listen()
        assertNull(notification("INTERRUPTED"))
        restart()
        assertEquals("heedful.alarm", awaitNotification("INTERRUPTED", "Tap to resume").channelId)
        session.stop()
        restart()
        pass(0.5)
        assertNull(notification("INTERRUPTED"))
    }

    @Test
    fun `a second phone that cannot be told holds up no resuming`() {
        Session(file("")).use { it.configure(defaultSetup().copy(routes = listOf(closedRoute()))) }
        file("listening").writeText("")
        app.sendBroadcast(Intent(Intent.ACTION_BOOT_COMPLETED))
        val notice = awaitNotification("INTERRUPTED")
        val took = measureTime {
            notice.contentIntent.send()
            until("listening") { session.state.listening }
        }
        assertTrue(took.inWholeSeconds < 15, "$took")
    }

    @Test
    fun `a phone cannot be left with the child without a second one`() {
        launchReady()
        val failures = CopyOnWriteArrayList<Exception>()
        HeedfulPhone.of(app).start(activity.get(), staysWithChild = true) { failures += it }
        until("the refusal") { failures.isNotEmpty() }
        assertContains(failures[0].message.orEmpty(), "second phone")
        HeedfulPhone.of(app).start(activity.get(), staysWithChild = false)
        awaitNotification(null, "Listening")
    }

    @Test
    fun `a dead microphone is shown and alerted, and listening comes back`() {
        listen(defaultSetup().run { copy(settings = settings.copy(deafAfterSeconds = 1.0)) })
        room.isDead = true
        awaitNotification(null, "Not hearing")
        assertTrue(awaitNotification("HEARING", "cannot hear").flags and Notification.FLAG_INSISTENT != 0)
        room.isDead = false
        tap("Got it")
        see(words("home-listening-detail"))
        awaitNotification(null, "Listening")
    }

    @Test
    fun `a destroyed service is shown, and its notification resumes`() {
        listen()
        destroyService()
        see("Listening was cut off")
        awaitNotification("INTERRUPTED").also {
            assertEquals(Notification.CATEGORY_ALARM, it.category)
        }.contentIntent.send()
        see(words("home-listening-detail"))
        until("the notification's end") { notification("INTERRUPTED") == null }
    }

    @Test
    fun `after a reboot it offers to resume`() {
        Session(file("")).use { it.configure(defaultSetup()) }
        file("listening").writeText("")
        app.sendBroadcast(Intent(Intent.ACTION_BOOT_COMPLETED))
        awaitNotification("INTERRUPTED", "Tap to resume")
        launch()
        tap("Start listening again")
        awaitNotification(null, "Listening")
    }

    @Test
    fun `a rotation keeps the screen, what was typed, and the listening`() {
        listen()
        listOf("History", "Add one that you saw", "Add it", "Add your own").forEach(::tap)
        type("Add your own", "neighbour")
        RuntimeEnvironment.setQualifiers("+land")
        activity.configurationChange().visible()
        tap("Add")
        until("the tag") { incidents().single().record.seenBy == listOf("neighbour") }
        activity.get().onBackPressedDispatcher.onBackPressed()
        tap("Home")
        see(words("home-listening-detail"))
    }

    @Test
    fun `a damaged setup names no file and costs no history`() {
        session.storage.journal.addIncident(java.time.Instant.now(), 0, null, true)
        file("setup.json").writeText("{\"sett")
        launch()
        see("The settings cannot be read")
        assertTrue(texts().none { "/" in it })
        listOf("Set up again", "I understand", "It stays with me", "Skip for now", "History").forEach(::tap)
        see("Silent, added by you")
    }
}

/** A mode with a policy of its own. */
@Implements(NotificationManager::class)
class Bedtime : ShadowNotificationManager() {
    @Implementation
    override fun getConsolidatedNotificationPolicy() = Policy(allowed, 0, 0)

    companion object {
        @Volatile var allowed = 0
    }
}
