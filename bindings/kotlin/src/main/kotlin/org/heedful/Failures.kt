package org.heedful

import java.util.logging.Level
import java.util.logging.Logger

/** Runs code that must not end the thread it runs on: on Android that would end the app, and with it the listening. */
internal fun logFailure(doing: String, call: () -> Unit) {
    try {
        call()
    } catch (failure: Throwable) {
        Logger.getLogger("Heedful").log(Level.WARNING, "Failed while $doing", failure)
    }
}
