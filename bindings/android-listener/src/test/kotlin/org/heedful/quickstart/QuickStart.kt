package org.heedful.quickstart

import android.content.Context
import org.heedful.Listener
import org.heedful.ListenerEvent
import org.heedful.android.PhoneMicrophone

suspend fun listen(context: Context, tell: (String) -> Unit) {
    Listener(PhoneMicrophone(context)).events.collect { event ->
        when (event) {
            is ListenerEvent.Distress -> tell("A child may need you")
            is ListenerEvent.HealthChanged -> tell(if (event.hears) "Listening" else "Cannot hear")
            else -> Unit
        }
    }
}
