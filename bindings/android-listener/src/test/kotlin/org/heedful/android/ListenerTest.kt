package org.heedful.android

import android.Manifest
import android.app.NotificationManager
import android.content.pm.PackageManager
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.launch
import kotlinx.coroutines.runBlocking
import org.heedful.MicrophoneException
import org.heedful.quickstart.listen
import org.heedful.testing.Room
import org.heedful.testing.eventually
import org.junit.Test
import org.junit.runner.RunWith
import org.robolectric.RobolectricTestRunner
import org.robolectric.RuntimeEnvironment
import org.robolectric.Shadows.shadowOf
import org.robolectric.annotation.Config
import org.robolectric.shadows.ShadowAudioRecord
import java.util.concurrent.CopyOnWriteArrayList
import kotlin.test.assertEquals
import kotlin.test.assertFailsWith

/** Runs the quick start in an app that has no other part of Heedful. */
@RunWith(RobolectricTestRunner::class)
@Config(sdk = [26, 35])
class ListenerTest {
    private val app = RuntimeEnvironment.getApplication()

    @Test
    fun `it tells of a cry and of a dead microphone, and leaves nothing behind`() = runBlocking {
        val (room, told) = Room() to CopyOnWriteArrayList<String>()
        ShadowAudioRecord.setSourceProvider { room }
        assertFailsWith<MicrophoneException.PermissionDenied> { listen(app, told::add) }
        shadowOf(app).grantPermissions(Manifest.permission.RECORD_AUDIO)
        val job = launch(Dispatchers.IO) { listen(app, told::add) }
        fun await(text: String) = eventually(text) { text in told }.also { told.clear() }
        await("Listening")
        room.cry()
        await("A child may need you")
        room.isDead = true
        await("Cannot hear")
        room.isDead = false
        await("Listening")
        job.cancelAndJoin()

        assertEquals(emptyList(), Thread.getAllStackTraces().keys.filter { it.name == "heedful-recorder" })
        assertEquals(emptyList(), app.dataDir.walk().filter { it.isFile }.toList())
        assertEquals(emptyList(), app.getSystemService(NotificationManager::class.java).notificationChannels)
    }

    @Test
    fun `it brings one permission, and no service or receiver`() {
        val parts = PackageManager.GET_PERMISSIONS or PackageManager.GET_SERVICES or PackageManager.GET_RECEIVERS
        val info = app.packageManager.getPackageInfo(app.packageName, parts)
        assertEquals(listOf(Manifest.permission.RECORD_AUDIO), info.requestedPermissions?.toList())
        assertEquals(0, info.services.orEmpty().size + info.receivers.orEmpty().size)
    }
}
