package org.heedful

import java.util.logging.Level
import java.util.logging.Logger

/** What a [Session] needs of the phone, apart from its microphone. The defaults suit a program that shows nothing. */
interface Device {
    /** Whether a notification about protest would reach the user. */
    val canNotify: Boolean get() = true

    /** Whether it would make no sound, as in Do Not Disturb. */
    val isMuted: Boolean get() = false

    /** The battery's charge, unless it is charging or there is none. */
    val batteryPercent: Int? get() = null

    /**
     * Whether it takes a notice with a delay, and keeps that to show if the app dies unheard, as when the phone restarts.
     */
    val keepsStandbyNotice: Boolean get() = false

    /** Whether the system lets this app reach [host] without encryption. */
    fun allowsPlainHttp(host: String): Boolean = true

    /** Shows a notification, in place of any on the same topic. */
    fun show(notice: Notice) {}

    /** Removes the notification on this topic, if there is one. */
    fun withdraw(topic: NoticeTopic) {}

    /** Updates the notification that stays while Heedful listens. */
    fun show(activity: ListeningActivity) {}

    /** Takes a line of Heedful's log, which holds no URL, token, name or note. */
    fun log(warning: Boolean, text: String) =
        Logger.getLogger("Heedful").log(if (warning) Level.WARNING else Level.FINE, text)
}
