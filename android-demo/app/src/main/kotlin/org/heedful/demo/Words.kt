package org.heedful.demo

import android.util.Log
import org.heedful.HeedfulException
import org.heedful.MicrophoneException
import org.heedful.asSentence
import org.heedful.clockTime
import org.heedful.dayWords
import org.heedful.verdictChoices
import java.time.LocalDate

/** All that a screen needs of the native library. Android Studio cannot load that, so a preview brings its own. */
open class Wording {
    open fun text(key: String, count: Int?) = org.heedful.words(key, count)

    open fun time(minute: Int) = clockTime(minute)

    open fun day(day: LocalDate) = dayWords("$day")

    open fun verdicts() = verdictChoices()
}

var wording = Wording()

fun words(key: String, count: Int? = null) = wording.text(key, count)

/** A failure in a parent's words. Only some messages are meant for them; the rest can name files. */
fun explain(failure: Throwable): String = when (failure) {
    is HeedfulException.BadRoute, is HeedfulException.NotLearned, is HeedfulException.BadArgument ->
        asSentence(failure.message.orEmpty())

    is HeedfulException.Storage -> words("failure-storage")

    is HeedfulException.Stopped -> words("failure-not-listening")

    is MicrophoneException -> words("failure-microphone")

    else -> words("failure").also { Log.w("Heedful", failure) }
}
