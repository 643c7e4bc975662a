package org.heedful

import java.time.OffsetDateTime
import kotlin.concurrent.thread

/** How far this device's clock is ahead of UTC now. */
fun utcOffsetSeconds(): Int = OffsetDateTime.now().offset.totalSeconds

/** Performs what the core decides, in order and one at a time. */
internal class Effects(
    private val core: SessionCore,
    private val device: Device,
    private val http: HttpClient,
    private val listeners: Listeners,
) {
    private var microphone: Microphone? = null
    private var stream: AutoCloseable? = null
    private var openFailure: Throwable? = null

    /** Starts a run. A failure to open [source] the first time reaches the caller. */
    @Synchronized
    fun start(model: Model, source: Microphone, demo: Boolean): Boolean {
        readDevice()
        if (!core.start(model, source.realTime, demo)) return false
        microphone = source
        performAll()
        openFailure?.let { throw it }
        return true
    }

    @Synchronized
    fun performAll() = generateSequence(core::nextEffect).forEach { logFailure("performing an effect") { perform(it) } }

    fun readDevice() = core.reportDevice(device.canNotify, device.isMuted, device.batteryPercent, utcOffsetSeconds())

    private fun perform(effect: SessionEffect): Any? = when (effect) {
        SessionEffect.KeepPolling -> spawn("heedful-session") { while (core.awaitEffects()) performAll() }
        is SessionEffect.OpenMicrophone -> effect.sink.report(open(effect.sink, effect.variant.toInt()))
        SessionEffect.CloseMicrophone -> stream.also { stream = null }?.close()
        SessionEffect.ReleaseMicrophone -> Unit
        SessionEffect.ReadDevice -> readDevice()
        is SessionEffect.Show -> device.show(effect.notice)
        is SessionEffect.Withdraw -> device.withdraw(effect.topic)
        is SessionEffect.ShowActivity -> device.show(effect.activity)
        is SessionEffect.Send -> send(effect.request)
        is SessionEffect.Tell -> listeners.tell(effect.event)
        is SessionEffect.Log -> device.log(effect.warning, effect.text)
    }

    private fun open(sink: AudioSink, variant: Int): MicrophoneFact {
        openFailure = runCatching { stream = microphone?.open(sink, variant) }.exceptionOrNull()
        return openingFact(openFailure)
    }

    private fun send(request: HttpRequest) =
        spawn("heedful-http") { core.reportOutcome(request.ticket, http.outcomeOf(request)) }

    private fun spawn(name: String, work: () -> Unit) =
        thread(name = name, isDaemon = true) { logFailure("running $name", work) }
}
