package org.heedful.android

import android.app.PendingIntent
import android.content.BroadcastReceiver
import android.content.Context
import android.content.Intent
import android.net.Uri
import org.heedful.Notice
import org.heedful.NoticeAction
import java.time.Duration

/** Takes the notifications' buttons. After a restart or an update, it says if listening was cut off. */
internal class Receiver : BroadcastReceiver() {
    override fun onReceive(context: Context, intent: Intent) {
        val phone = HeedfulPhone.of(context)
        val result = goAsync()
        phone.inBackground {
            try {
                when (intent.action) {
                    in NEW_PROCESS -> phone.session.showWarnings()

                    STOP -> phone.session.stop()

                    END_SNOOZE -> phone.session.snooze(Duration.ZERO)

                    RESPOND -> intent.data?.pathSegments?.let {
                        val (action, topic, alert) = it
                        val episode = it.getOrNull(3)
                        phone.session.respond(enumValueOf(action), enumValueOf(topic), alert, episode)
                    }
                }
            } finally {
                if (intent.action in NEW_PROCESS) phone.afterDelivery(result::finish) else result.finish()
            }
        }
    }

    companion object {
        private val NEW_PROCESS = setOf(Intent.ACTION_BOOT_COMPLETED, Intent.ACTION_MY_PACKAGE_REPLACED)
        private const val STOP = "org.heedful.STOP"
        private const val END_SNOOZE = "org.heedful.END_SNOOZE"
        private const val RESPOND = "org.heedful.RESPOND"

        fun stop(context: Context) = pending(context, STOP, null)

        fun endSnooze(context: Context) = pending(context, END_SNOOZE, null)

        // In the address and not in extras, which Android ignores when it tells pending intents apart.
        fun respond(context: Context, action: NoticeAction, notice: Notice): PendingIntent {
            val parts = listOfNotNull(action.name, notice.topic.name, notice.alert?.id, notice.alert?.episode)
            return pending(context, RESPOND, Uri.parse("heedful://notice/" + parts.joinToString("/")))
        }

        private fun pending(context: Context, action: String, data: Uri?): PendingIntent {
            val intent = Intent(action, data, context, Receiver::class.java).addFlags(Intent.FLAG_RECEIVER_FOREGROUND)
            return PendingIntent.getBroadcast(context, 0, intent, PendingIntent.FLAG_IMMUTABLE)
        }
    }
}
