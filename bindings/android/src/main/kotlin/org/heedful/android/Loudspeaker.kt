package org.heedful.android

import android.content.Context
import android.media.AudioAttributes
import android.media.AudioDeviceInfo
import android.media.AudioFormat
import android.media.AudioManager
import android.media.AudioTrack
import kotlin.concurrent.thread

/** Plays mono 16-bit [pcm] at 16 kHz on the phone's own loudspeaker, at the volume of media. It does not wait. */
internal fun Context.playAloud(pcm: ByteArray) {
    val format = AudioFormat.Builder()
        .setSampleRate(16_000)
        .setChannelMask(AudioFormat.CHANNEL_OUT_MONO)
        .setEncoding(AudioFormat.ENCODING_PCM_16BIT)
    val track = AudioTrack.Builder()
        .setAudioAttributes(AudioAttributes.Builder().setUsage(AudioAttributes.USAGE_MEDIA).build())
        .setAudioFormat(format.build())
        .setBufferSizeInBytes(pcm.size)
        .setTransferMode(AudioTrack.MODE_STATIC)
        .build()
    track.preferredDevice = getSystemService(AudioManager::class.java)
        .getDevices(AudioManager.GET_DEVICES_OUTPUTS)
        .find { it.type == AudioDeviceInfo.TYPE_BUILTIN_SPEAKER }
    track.write(pcm, 0, pcm.size)
    track.play()
    thread(name = "heedful-loudspeaker", isDaemon = true) {
        Thread.sleep(pcm.size / 32 + 1000L)
        track.release()
    }
}
