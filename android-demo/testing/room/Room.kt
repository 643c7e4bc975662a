package org.heedful.testing

import android.media.AudioRecord
import org.robolectric.shadows.ShadowAudioRecord
import java.nio.ByteBuffer
import java.util.Random
import java.util.concurrent.TimeUnit

private const val BYTES_A_SECOND = 32_000

/** What the microphone hears, in real time: faint noise, or a stretch of the corpus. */
class Room : ShadowAudioRecord.AudioRecordSource {
    /** Reads fail, as they do once the audio server has died. */
    @Volatile var isDead = false

    @Volatile private var sound = ByteBuffer.allocate(0)
    private val noise = Random(1)
    private var due = 0L

    fun cry() = Reference.episodes[0].let { (start, end) -> play(start.toInt() - 500, end.toInt()) }

    fun speak() = play(0, 3000)

    /** What the phone's loudspeaker plays. */
    fun play(pcm: ByteArray) {
        sound = ByteBuffer.wrap(pcm)
    }

    fun hush() = play(0, 0)

    override fun readInDirectBuffer(buffer: ByteBuffer, size: Int, isBlocking: Boolean): Int {
        // A real read waits for its samples, and leaves the buffer's position alone.
        due = maxOf(due, System.nanoTime() - 1_000_000_000) + size * 1_000_000_000L / BYTES_A_SECOND
        TimeUnit.NANOSECONDS.sleep(due - System.nanoTime())
        if (isDead) return AudioRecord.ERROR_DEAD_OBJECT
        val playing = sound
        for (place in 0 until size step 2) {
            val faint = (noise.nextGaussian() * 20).toInt()
            buffer.put(place, if (playing.hasRemaining()) playing.get() else faint.toByte())
            buffer.put(place + 1, if (playing.hasRemaining()) playing.get() else (faint shr 8).toByte())
        }
        return size
    }

    private fun play(fromMs: Int, toMs: Int) {
        sound =
            ByteBuffer.wrap(Reference.audio, fromMs * BYTES_A_SECOND / 1000, (toMs - fromMs) * BYTES_A_SECOND / 1000)
    }
}
