package org.heedful

import java.io.IOException

/** Where a [Listener] or a session gets its audio. It is opened again whenever it fails. */
interface Microphone {
    /** False for a recording, whose writes wait for room so that nothing is lost. It is opened only once. */
    val realTime: Boolean get() = true

    /**
     * Begins to write into [sink], from a thread of its own, until the result is closed.
     *
     * [variant] grows while the microphone has given nothing but silence, which asks for another way to record.
     *
     * @throws MicrophoneException if it cannot.
     */
    fun open(sink: AudioSink, variant: Int): AutoCloseable
}

/** Why a [Microphone] could not be opened. */
sealed class MicrophoneException(message: String, cause: Throwable?) : IOException(message, cause) {
    /** The user has not allowed it. */
    class PermissionDenied : MicrophoneException("the app is not allowed to use the microphone", null)

    /** It is missing, busy or broken. */
    class Unavailable(why: String, cause: Throwable? = null) :
        MicrophoneException("the microphone cannot be opened: $why", cause)
}

/** What the core is told of an opening that ended in [failure], or in none. */
internal fun openingFact(failure: Throwable?) = when (failure) {
    null -> MicrophoneFact.OPENED
    is MicrophoneException.PermissionDenied -> MicrophoneFact.DENIED
    else -> MicrophoneFact.UNAVAILABLE
}
