package org.heedful.android

import android.app.Notification
import android.app.NotificationChannel
import android.app.NotificationManager
import android.app.PendingIntent
import android.content.Context
import android.content.Intent
import android.content.IntentFilter
import android.media.AudioAttributes
import android.media.AudioManager
import android.net.Uri
import android.os.BatteryManager
import android.os.Build
import android.provider.Settings
import android.security.NetworkSecurityPolicy
import android.util.Log
import org.heedful.Device
import org.heedful.ListeningActivity
import org.heedful.Notice
import org.heedful.NoticeLoudness
import org.heedful.NoticeTopic
import org.heedful.actionLabel
import org.heedful.fittingActions
import org.heedful.words

/** Android's notifications and battery. What to show, and how loudly, has been decided by the session. */
internal class Notifications(private val context: Context) : Device {
    private val manager = checkNotNull(context.getSystemService(NotificationManager::class.java))

    /** The service's notification, while there is a service. */
    private var shown: Notification? = null

    init {
        // A channel's sound cannot be changed, and this one of version 0.1 was muted by Do Not Disturb.
        manager.deleteNotificationChannel("heedful.alert")
        manager.createNotificationChannels(
            NoticeLoudness.entries.map { channel(it.channel, words("channel-${it.name.lowercase()}"), it.isLoud) } +
                channel(LISTENING_CHANNEL, words("channel-listening"), loud = false),
        )
    }

    override val canNotify
        get() = manager.areNotificationsEnabled() &&
            loudChannels().none { it.importance == NotificationManager.IMPORTANCE_NONE }

    override val keepsStandbyNotice get() = true

    override val batteryPercent: Int?
        get() = context.registerReceiver(null, IntentFilter(Intent.ACTION_BATTERY_CHANGED))
            ?.takeIf { it.getIntExtra(BatteryManager.EXTRA_PLUGGED, 0) == 0 }
            ?.run { 100 * getIntExtra(BatteryManager.EXTRA_LEVEL, 100) / getIntExtra(BatteryManager.EXTRA_SCALE, 100) }

    override val isMuted: Boolean
        get() = when (manager.currentInterruptionFilter) {
            NotificationManager.INTERRUPTION_FILTER_NONE -> true
            NotificationManager.INTERRUPTION_FILTER_PRIORITY -> !priorityAllowsAlarms()
            else -> false
        } ||
            loudChannels().any { it.importance < NotificationManager.IMPORTANCE_DEFAULT || it.hasNoSound } ||
            context.getSystemService(AudioManager::class.java).getStreamVolume(AudioManager.STREAM_ALARM) == 0

    override fun allowsPlainHttp(host: String) = NetworkSecurityPolicy.getInstance().isCleartextTrafficPermitted(host)

    override fun show(notice: Notice) {
        val builder = context.notification(notice.loudness.channel, notice.title, notice.text)
        if (notice.topic == NoticeTopic.INTERRUPTED) {
            LockedBootReceiver.keep(context, notice.loudness.channel, notice.title, notice.text)
            if (!notice.delay.isZero) return
            builder.tapToResume(context)
        }
        notice.alert?.let { builder.setWhen(it.time.toEpochMilli()).setShowWhen(true) }
        if (notice.loudness.isLoud) builder.setCategory(Notification.CATEGORY_ALARM)
        for (action in fittingActions(notice.actions, MOST_BUTTONS)) {
            builder.addButton(actionLabel(action), Receiver.respond(context, action, notice))
        }
        val notification = builder.build()
        if (notice.loudness ==
            NoticeLoudness.URGENT
        ) {
            notification.flags = notification.flags or Notification.FLAG_INSISTENT
        }
        manager.notify(notice.topic.tag, 0, notification)
    }

    override fun withdraw(topic: NoticeTopic) {
        if (topic == NoticeTopic.INTERRUPTED) LockedBootReceiver.forget(context)
        manager.cancel(topic.tag, 0)
    }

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
            ListeningActivity.Starting -> "notice-starting" to null
            is ListeningActivity.Listening -> "notice-listening" to activity.remark
            is ListeningActivity.Snoozed -> "notice-snoozed" to activity.remark
            is ListeningActivity.NotHearing -> "notice-not-hearing" to activity.cause
        }
        val builder = context.notification(LISTENING_CHANNEL, words(title), text ?: words("notice-no-audio-kept"))
        if (activity is ListeningActivity.Snoozed) {
            builder.addButton(
                words("home-end-snooze"),
                Receiver.endSnooze(context),
            )
        }
        return builder.setOngoing(true)
            .setCategory(Notification.CATEGORY_SERVICE)
            .addButton(words("notice-stop"), Receiver.stop(context))
            .build()
    }

    private fun loudChannels() =
        NoticeLoudness.entries.filter { it.isLoud }.mapNotNull { manager.getNotificationChannel(it.channel) }

    // Before Android 9 it always does. A policy that cannot be read is taken not to.
    private fun priorityAllowsAlarms(): Boolean {
        if (Build.VERSION.SDK_INT < 28) return true
        // Bedtime and custom modes have policies of their own, which only the consolidated one includes.
        val policy = runCatching {
            if (Build.VERSION.SDK_INT >= 30) manager.consolidatedNotificationPolicy else manager.notificationPolicy
        }
        val allowed = policy.getOrNull()?.priorityCategories ?: 0
        return allowed and NotificationManager.Policy.PRIORITY_CATEGORY_ALARMS != 0
    }

    private fun Notification.Builder.addButton(label: String, intent: PendingIntent) =
        addAction(Notification.Action.Builder(null, label, intent).build())

    private fun channel(id: String, name: String, loud: Boolean): NotificationChannel {
        val importance = if (loud) NotificationManager.IMPORTANCE_HIGH else NotificationManager.IMPORTANCE_LOW
        // As an alarm, it sounds when the ringer is off, and by default in Do Not Disturb.
        val alarm = AudioAttributes.Builder().setUsage(AudioAttributes.USAGE_ALARM).build()
        return NotificationChannel(id, name, importance).apply {
            enableVibration(loud)
            if (loud) setSound(Settings.System.DEFAULT_NOTIFICATION_URI, alarm) else setSound(null, null)
        }
    }

    private val NotificationChannel.hasNoSound get() = sound == null || sound == Uri.EMPTY

    private val NoticeLoudness.isLoud get() = this == NoticeLoudness.ALERT || this == NoticeLoudness.URGENT

    private val NoticeLoudness.channel
        get() = if (this == NoticeLoudness.ALERT) "heedful.alarm" else "heedful.${name.lowercase()}"

    companion object {
        const val LISTENING_ID = 0x48656564
        private const val MOST_BUTTONS: UByte = 3u
        private const val LISTENING_CHANNEL = "heedful.listening"
    }
}

internal val NoticeTopic.tag get() = "heedful.$name"

internal fun Context.notification(channel: String, title: String, text: String) = Notification.Builder(this, channel)
    .setSmallIcon(R.drawable.heedful_notification)
    .setContentTitle(title)
    .setContentText(text)
    .setStyle(Notification.BigTextStyle().bigText(text))
    .setContentIntent(packageManager.getLaunchIntentForPackage(packageName)?.let(::pending))

internal fun Notification.Builder.tapToResume(context: Context) =
    setContentIntent(context.pending(StartActivity.intent(context, demo = false)))

private fun Context.pending(intent: Intent) =
    PendingIntent.getActivity(this, 0, intent.addFlags(Intent.FLAG_ACTIVITY_NEW_TASK), PendingIntent.FLAG_IMMUTABLE)
