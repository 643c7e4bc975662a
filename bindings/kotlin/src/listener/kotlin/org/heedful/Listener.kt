package org.heedful

import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.channels.BufferOverflow
import kotlinx.coroutines.currentCoroutineContext
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.FlowCollector
import kotlinx.coroutines.flow.buffer
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.flow.flowOn
import kotlinx.coroutines.isActive

/** How many events a reader may fall behind before it loses the oldest. */
internal const val BACKLOG = 1000

/** A [microphone] in; episodes, distress and health out. It shows nothing, stores nothing and sends nothing. */
class Listener(
    private val microphone: Microphone,
    private val sensitivity: Sensitivity = Sensitivity.MEDIUM,
    private val model: () -> Model = Model::embedded,
) {
    /**
     * Listens for as long as it is collected, or until a recording ends. It throws [MicrophoneException] if the
     * microphone cannot be opened at first. Later trouble is a change of health, and the microphone is tried again.
     */
    val events: Flow<ListenerEvent> = flow {
        ListenerCore(model(), sensitivity, microphone.realTime).use { listen(it) }
    }.flowOn(Dispatchers.IO).buffer(BACKLOG, BufferOverflow.DROP_OLDEST)

    private suspend fun FlowCollector<ListenerEvent>.listen(core: ListenerCore) {
        var stream: AutoCloseable? = null
        var hasOpened = false
        try {
            while (currentCoroutineContext().isActive) {
                for (effect in core.nextEffects()) {
                    when (effect) {
                        is ListenerEffect.OpenMicrophone -> {
                            val opened = runCatching { microphone.open(effect.sink, effect.variant.toInt()) }
                            stream = if (hasOpened) opened.getOrNull() else opened.getOrThrow()
                            hasOpened = true
                            effect.sink.report(openingFact(opened.exceptionOrNull()))
                        }

                        // One that has broken may fail to close, and must still be tried again.
                        ListenerEffect.CloseMicrophone -> runCatching { stream.also { stream = null }?.close() }

                        is ListenerEffect.Tell -> emit(effect.event)

                        ListenerEffect.Finished -> return
                    }
                }
            }
        } finally {
            core.shutDown()
            stream?.close()
        }
    }
}
