package org.heedful.android

import android.app.Notification
import android.app.NotificationChannel
import android.app.NotificationManager
import android.app.PendingIntent
import android.content.Context
import android.content.Intent
import android.content.IntentFilter
import android.media.AudioAttributes
import android.os.BatteryManager
import android.provider.Settings
import android.util.Log
import org.heedful.Device
import org.heedful.ListeningActivity
import org.heedful.Notice
import org.heedful.NoticeAction
import org.heedful.NoticeLoudness
import org.heedful.NoticeTopic
import org.heedful.Session

/** Android's notifications and battery. What to show, and how loudly, has been decided by the session. */
internal class Notifications(private val context: Context) : Device {
    private val manager = checkNotNull(context.getSystemService(NotificationManager::class.java))

    /** The service's notification, while there is a service. */
    private var shown: Notification? = null

    init {
        manager.createNotificationChannels(
            listOf(
                // As an alarm, it sounds when the ringer is off, and by default in Do Not Disturb.
                channel(NoticeLoudness.URGENT.channel, R.string.heedful_channel_urgent, loud = true).apply {
                    val alarm = AudioAttributes.Builder().setUsage(AudioAttributes.USAGE_ALARM).build()
                    setSound(Settings.System.DEFAULT_NOTIFICATION_URI, alarm)
                },
                channel(NoticeLoudness.ALERT.channel, R.string.heedful_channel_alert, loud = true),
                channel(NoticeLoudness.QUIET.channel, R.string.heedful_channel_quiet, loud = false),
                channel(NoticeLoudness.SILENT.channel, R.string.heedful_channel_silent, loud = false),
                channel(LISTENING_CHANNEL, R.string.heedful_channel_listening, loud = false),
            ),
        )
    }

    override val canNotify
        get() = manager.areNotificationsEnabled() &&
            listOf(NoticeLoudness.ALERT, NoticeLoudness.URGENT).none {
                manager.getNotificationChannel(it.channel)?.importance == NotificationManager.IMPORTANCE_NONE
            }

    override val batteryPercent: Int?
        get() = context.registerReceiver(null, IntentFilter(Intent.ACTION_BATTERY_CHANGED))
            ?.takeIf { it.getIntExtra(BatteryManager.EXTRA_PLUGGED, 0) == 0 }
            ?.run { 100 * getIntExtra(BatteryManager.EXTRA_LEVEL, 100) / getIntExtra(BatteryManager.EXTRA_SCALE, 100) }

    override fun show(notice: Notice) {
        val resumes = notice.topic == NoticeTopic.INTERRUPTED
        val title = notice.alert?.title
            ?: context.getString(if (resumes) R.string.heedful_tap_to_resume else R.string.heedful_warning)
        val builder = builder(notice.loudness.channel, title, notice.text)
        notice.alert?.let { builder.setWhen(it.time.toEpochMilli()).setShowWhen(true) }
        if (resumes) builder.setContentIntent(pending(StartActivity.intent(context, demo = false)))
        if (notice.loudness == NoticeLoudness.URGENT) builder.setCategory(Notification.CATEGORY_ALARM)
        for (action in notice.actions) builder.addButton(label(action), Receiver.respond(context, action, notice))
        manager.notify(tag(notice.topic), 0, builder.build())
    }

    override fun withdraw(topic: NoticeTopic) = manager.cancel(tag(topic), 0)

    @Synchronized
    override fun show(activity: ListeningActivity) {
        if (shown != null) manager.notify(LISTENING_ID, listening(activity).also { shown = it })
    }

    override fun log(warning: Boolean, text: String) {
        Log.println(if (warning) Log.WARN else Log.INFO, "Heedful", text)
    }

    /** The service's notification, which is kept up from now on. */
    @Synchronized
    fun enterForeground(): Notification = shown ?: listening(ListeningActivity.Starting).also { shown = it }

    @Synchronized
    fun leaveForeground() {
        shown = null
        manager.cancel(LISTENING_ID)
    }

    private fun listening(activity: ListeningActivity): Notification {
        val (title, text) = when (activity) {
            ListeningActivity.Starting -> R.string.heedful_starting to null
            is ListeningActivity.Listening -> R.string.heedful_listening to activity.remark
            is ListeningActivity.NotHearing -> R.string.heedful_not_hearing to activity.cause
        }
        val reassurance = context.getString(R.string.heedful_no_audio_kept)
        return builder(LISTENING_CHANNEL, context.getString(title), text ?: reassurance)
            .setOngoing(true)
            .setCategory(Notification.CATEGORY_SERVICE)
            .addButton(context.getString(R.string.heedful_stop), Receiver.stop(context))
            .build()
    }

    private fun label(action: NoticeAction) = when (action) {
        NoticeAction.ACKNOWLEDGE -> context.getString(R.string.heedful_acknowledge)
        NoticeAction.SNOOZE -> context.getString(R.string.heedful_snooze, Session.SNOOZE.toMinutes())
        NoticeAction.NOT_A_PROTEST -> context.getString(R.string.heedful_not_a_protest)
    }

    private fun builder(channel: String, title: String, text: String) = Notification.Builder(context, channel)
        .setSmallIcon(R.drawable.heedful_notification)
        .setContentTitle(title)
        .setContentText(text)
        .setStyle(Notification.BigTextStyle().bigText(text))
        .setContentIntent(context.packageManager.getLaunchIntentForPackage(context.packageName)?.let(::pending))

    private fun Notification.Builder.addButton(label: String, intent: PendingIntent) =
        addAction(Notification.Action.Builder(null, label, intent).build())

    private fun pending(intent: Intent) = PendingIntent.getActivity(
        context,
        0,
        intent.addFlags(Intent.FLAG_ACTIVITY_NEW_TASK),
        PendingIntent.FLAG_IMMUTABLE,
    )

    private fun channel(id: String, name: Int, loud: Boolean): NotificationChannel {
        val importance = if (loud) NotificationManager.IMPORTANCE_HIGH else NotificationManager.IMPORTANCE_LOW
        return NotificationChannel(id, context.getString(name), importance).apply {
            enableVibration(loud)
            if (!loud) setSound(null, null)
        }
    }

    private fun tag(topic: NoticeTopic) = "heedful.${topic.name}"

    private val NoticeLoudness.channel get() = "heedful.${name.lowercase()}"

    companion object {
        const val LISTENING_ID = 0x48656564
        private const val LISTENING_CHANNEL = "heedful.listening"
    }
}
