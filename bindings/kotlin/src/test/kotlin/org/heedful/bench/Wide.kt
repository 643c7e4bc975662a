package org.heedful.bench

import org.heedful.DayRange
import org.heedful.Journal
import org.heedful.PcmEncoding
import org.heedful.PcmFormat
import org.heedful.VoiceAnalyzer
import org.heedful.VoicePreset
import org.heedful.quickstart.episodesIn
import org.heedful.testing.direct
import java.io.File
import kotlin.system.measureNanoTime

private fun time(name: String, work: () -> Unit): Unit = println("$name ${measureNanoTime(work) / 1e9}")

/** The Kotlin column of `scripts/bench/wide.py`. */
fun main(arguments: Array<String>) {
    val folder = File(arguments[0])
    val (sound, session) = listOf("sound.pcm", "voice.pcm").map { direct(folder.resolve(it).readBytes()) }
    val format = PcmFormat(16_000u, PcmEncoding.I16_LE)
    Journal(folder.resolve("journal.db").path).use { journal ->
        time("detect") { episodesIn(sound) }
        time("voice") { VoiceAnalyzer(VoicePreset.TODDLER).use { it.analyze(session, format) } }
        time("list") { journal.incidents(DayRange(), 100u) }
        time("report") { journal.reportHtml(DayRange(), null) }
        time("export") { journal.exportJson(DayRange()) }
    }
}
