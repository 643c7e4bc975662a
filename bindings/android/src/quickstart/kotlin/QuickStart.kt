package org.heedful.quickstart

import android.app.Activity
import org.heedful.MonitorEvent
import org.heedful.android.HeedfulPhone

suspend fun listen(activity: Activity) {
    val phone = HeedfulPhone.of(activity)
    // Alerts ring on this phone, unless it stays with the child. Then they need a second phone.
    phone.start(activity, staysWithChild = false) // Asks for permissions.
    phone.session.events.collect { event ->
        if (event is MonitorEvent.AlertRaised) println(event.alert.title)
    }
}
