package org.heedful.android

import android.app.NotificationManager
import android.content.BroadcastReceiver
import android.content.Context
import android.content.Intent
import android.util.Log
import org.heedful.NoticeTopic
import java.io.File

/**
 * Says that listening was cut off, on a phone that has restarted and that nobody has unlocked. The session's files cannot
 * be read until then, so its notice waits in the storage that can.
 */
internal class LockedBootReceiver : BroadcastReceiver() {
    override fun onReceive(context: Context, intent: Intent) {
        if (intent.action != Intent.ACTION_LOCKED_BOOT_COMPLETED) return
        val kept = runCatching { file(context).readText().split(SEPARATOR) }.getOrNull()?.takeIf { it.size == 3 }
        val (channel, title, text) = kept ?: return
        val notification = context.notification(channel, title, text).tapToResume(context).build()
        context.getSystemService(NotificationManager::class.java).notify(NoticeTopic.INTERRUPTED.tag, 0, notification)
    }

    companion object {
        private const val SEPARATOR = "\u0000"

        fun keep(context: Context, channel: String, title: String, text: String) {
            val notice = listOf(channel, title, text).joinToString(SEPARATOR)
            runCatching { file(context).run { if (!exists() || readText() != notice) writeText(notice) } }
                .onFailure { Log.w("Heedful", "The notice for a restart cannot be kept", it) }
        }

        fun forget(context: Context) {
            file(context).delete()
        }

        private fun file(context: Context) =
            File(context.createDeviceProtectedStorageContext().noBackupFilesDir, "heedful-standby")
    }
}
