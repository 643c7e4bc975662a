package org.heedful.android

import android.Manifest
import android.annotation.SuppressLint
import android.content.Context
import android.content.pm.PackageManager
import android.media.AudioDeviceInfo
import android.media.AudioFormat
import android.media.AudioManager
import android.media.AudioRecord
import android.media.AudioRecordingConfiguration
import android.media.AudioRouting
import android.media.MediaRecorder.AudioSource
import android.os.Build
import android.os.Handler
import android.os.Process
import org.heedful.AudioSink
import org.heedful.HeedfulException
import org.heedful.Microphone
import org.heedful.MicrophoneException
import org.heedful.NativeCapture
import org.heedful.PcmEncoding
import org.heedful.PcmFormat
import org.heedful.words
import java.nio.ByteBuffer
import kotlin.concurrent.thread

/** The device's own microphone, through [AudioRecord], in the one format that every device has. */
class PhoneMicrophone(context: Context) : Microphone {
    private val context = context.applicationContext

    override fun open(sink: AudioSink, variant: Int): AutoCloseable {
        context.requireMicrophone()
        val recorder = build(SOURCES[variant % SOURCES.size])
        try {
            watchForSilencing(recorder, sink)
            // Otherwise earbuds would take over from the microphone that is in the room.
            recorder.preferredDevice = context.builtInMicrophone()
            val onRouting = AudioRouting.OnRoutingChangedListener { sink.name(it.routedDevice) }
            recorder.addOnRoutingChangedListener(onRouting, Handler(context.mainLooper))
            sink.setFormat(PcmFormat(RATE.toUInt(), PcmEncoding.I16_LE))
            recorder.startRecording()
            check(recorder.recordingState == AudioRecord.RECORDSTATE_RECORDING) { "another app is using it" }
            sink.name(recorder.routedDevice ?: recorder.preferredDevice)
        } catch (failure: IllegalStateException) {
            recorder.release()
            throw MicrophoneException.Unavailable(failure.message.orEmpty(), failure)
        }
        val reader = thread(name = "heedful-recorder") { read(recorder, sink) }
        return AutoCloseable {
            try {
                // This also ends a read that is waiting.
                recorder.stop()
                reader.join(1000)
            } finally {
                recorder.release()
            }
        }
    }

    @SuppressLint("MissingPermission")
    private fun build(source: Int): AudioRecord {
        val format = AudioFormat.Builder()
            .setSampleRate(RATE)
            .setChannelMask(AudioFormat.CHANNEL_IN_MONO)
            .setEncoding(AudioFormat.ENCODING_PCM_16BIT)
            .build()
        val least = AudioRecord.getMinBufferSize(RATE, format.channelMask, format.encoding)
        return try {
            AudioRecord.Builder()
                .setAudioSource(source)
                .setAudioFormat(format)
                .setBufferSizeInBytes(maxOf(least, 4 * READ_BYTES))
                .build()
        } catch (failure: UnsupportedOperationException) {
            throw MicrophoneException.Unavailable("Android has no recorder to give", failure)
        }
    }

    // A call, another app or the privacy switch gives silence, not an error. Before Android 10 only the zeros tell.
    private fun watchForSilencing(recorder: AudioRecord, sink: AudioSink) {
        if (Build.VERSION.SDK_INT < 29) return
        val id = recorder.audioSessionId
        val callback = object : AudioManager.AudioRecordingCallback() {
            override fun onRecordingConfigChanged(configs: List<AudioRecordingConfiguration>) {
                configs.find { it.clientAudioSessionId == id }?.let { sink.setSilenced(it.isClientSilenced) }
            }
        }
        recorder.registerAudioRecordingCallback(context.mainExecutor, callback)
    }

    private fun read(recorder: AudioRecord, sink: AudioSink) {
        Process.setThreadPriority(Process.THREAD_PRIORITY_AUDIO)
        val buffer = ByteBuffer.allocateDirect(READ_BYTES)
        while (recorder.recordingState == AudioRecord.RECORDSTATE_RECORDING) {
            buffer.clear()
            val count = recorder.read(buffer, READ_BYTES)
            if (count < 0) break
            buffer.limit(count)
            sink.write(buffer)
        }
        sink.lost()
    }

    private companion object {
        const val RATE = 16_000

        /** 80 ms, which the detector scores as one block. */
        const val READ_BYTES = RATE * 2 * 80 / 1000

        /** The first has gain control and noise suppression off. Some phones give only zeros for one source. */
        val SOURCES = listOf(AudioSource.VOICE_RECOGNITION, AudioSource.MIC, AudioSource.CAMCORDER)
    }
}

/** The same through Oboe, in a build with `oboe`. It is not told of a call, which shows as silence 3 s later. */
class OboeMicrophone(context: Context) : Microphone {
    private val context = context.applicationContext

    override fun open(sink: AudioSink, variant: Int): AutoCloseable {
        context.requireMicrophone()
        val device = context.builtInMicrophone().also(sink::name)
        val capture = try {
            NativeCapture(sink, variant.toUInt(), device?.id ?: 0)
        } catch (failure: HeedfulException.BadAudio) {
            throw MicrophoneException.Unavailable(failure.message.orEmpty(), failure)
        }
        return AutoCloseable { capture.use { it.stop() } }
    }
}

private fun Context.builtInMicrophone() = getSystemService(AudioManager::class.java)
    .getDevices(AudioManager.GET_DEVICES_INPUTS)
    .find { it.type == AudioDeviceInfo.TYPE_BUILTIN_MIC }

private fun AudioSink.name(device: AudioDeviceInfo?) = when (device?.type) {
    null -> Unit

    AudioDeviceInfo.TYPE_BUILTIN_MIC -> setName(words("home-built-in"))

    // A wired headset has the phone's own product name.
    AudioDeviceInfo.TYPE_WIRED_HEADSET -> setName(words("home-headset"))

    else -> setName(device.productName.toString())
}

private fun Context.requireMicrophone() {
    val answer = checkSelfPermission(Manifest.permission.RECORD_AUDIO)
    if (answer != PackageManager.PERMISSION_GRANTED) throw MicrophoneException.PermissionDenied()
}
