package org.heedful.demo

import android.app.Notification
import android.app.NotificationManager
import android.content.Intent
import org.heedful.Session
import org.heedful.defaultSetup
import org.heedful.words
import org.junit.Test
import org.robolectric.RuntimeEnvironment
import org.robolectric.Shadows.shadowOf
import java.io.File
import kotlin.test.assertEquals
import kotlin.test.assertTrue

private const val MICROPHONE = "android.permission.RECORD_AUDIO"

class TroubleTest : AppTest() {
    private fun file(name: String) = File(app.noBackupFilesDir, "heedful").apply { mkdirs() }.resolve(name)

    @Test
    fun `a refused microphone is shown until it is allowed`() {
        refused += MICROPHONE
        launchReady()
        listOf("Start listening", "Open the phone’s settings").forEach(::tap)
        until("the settings") { handedOn.isNotEmpty() }
        shadowOf(app).grantPermissions(MICROPHONE)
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
    fun `a dead microphone is shown and alerted, and listening comes back`() {
        listen(defaultSetup().run { copy(settings = settings.copy(deafAfterSeconds = 1.0)) })
        room.isDead = true
        awaitNotification(null, "Not hearing")
        awaitNotification("HEARING", "cannot hear")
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
