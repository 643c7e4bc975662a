package org.heedful

import java.nio.ByteBuffer
import java.util.concurrent.CountDownLatch
import java.util.concurrent.TimeUnit
import kotlin.concurrent.thread

/** Audio from memory, in a microphone's place. Unless it is [paced], it plays as fast as it can be scored. */
class Recording(private val audio: ByteArray, private val format: PcmFormat, private val paced: Boolean = false) :
    Microphone {
    override val realTime = false

    override fun open(sink: AudioSink, variant: Int): AutoCloseable {
        sink.setFormat(format)
        val closed = CountDownLatch(1)
        val player = thread(name = "heedful-player", isDaemon = true) { play(sink, closed) }
        return AutoCloseable {
            closed.countDown()
            player.join()
        }
    }

    private fun play(sink: AudioSink, closed: CountDownLatch) {
        val frameBytes = format.channels.toInt() * if (format.encoding == PcmEncoding.I16_LE) 2 else 4
        val tenth = ByteBuffer.allocateDirect(format.sampleRate.toInt() / 10 * frameBytes)
        var played = 0
        while (played < audio.size) {
            if (closed.await(if (paced) 100 else 0, TimeUnit.MILLISECONDS)) return
            val count = minOf(tenth.capacity(), audio.size - played)
            tenth.clear()
            tenth.put(audio, played, count).flip()
            sink.write(tenth)
            played += count
        }
        sink.finished()
    }

    companion object {
        /** The synthesized scene: a quiet room, speech, and after 8 s a cry. It lasts 19 s. */
        fun demo(paced: Boolean = true) = Recording(demoScene(), PcmFormat(16_000u, PcmEncoding.I16_LE), paced)
    }
}
