package org.heedful

import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.flow.first
import kotlinx.coroutines.flow.toList
import kotlinx.coroutines.launch
import kotlinx.coroutines.runBlocking
import org.heedful.testing.FakeMicrophone
import org.heedful.testing.Reference
import org.heedful.testing.eventually
import java.util.concurrent.CopyOnWriteArrayList
import kotlin.test.Test
import kotlin.test.assertEquals
import kotlin.test.assertFailsWith
import kotlin.test.assertTrue

class ListenerTest {
    @Test
    fun `a recording gives Rust's episodes, and can be left before its end`() = runBlocking {
        val listener = Listener(Recording(Reference.audio + Reference.audio, Reference.format))
        assertTrue((listener.events.first { it is ListenerEvent.Distress } as ListenerEvent.Distress).episode.believed)
        val events = Listener(Recording(Reference.audio, Reference.format)).events.toList()
        val ended = events.filterIsInstance<ListenerEvent.EpisodeEnded>().map { it.episode }
        assertEquals(Reference.episodes, ended.map { listOf(it.start.toMillis(), it.end.toMillis()) })
    }

    @Test
    fun `only a first failure to open is thrown, and cancelling closes the microphone`() = runBlocking {
        val microphone = FakeMicrophone(realTime = true).apply { failure = MicrophoneException.PermissionDenied() }
        val listener = Listener(microphone)
        assertFailsWith<MicrophoneException.PermissionDenied> { listener.events.first() }

        microphone.failure = null
        val events = CopyOnWriteArrayList<ListenerEvent>()
        val job = launch(Dispatchers.IO) { listener.events.toList(events) }
        eventually("the microphone") { microphone.variants.size == 1 }
        microphone.failure = MicrophoneException.Unavailable("a test has it")
        microphone.sink.lost()
        eventually("the loss") { ListenerEvent.HealthChanged(Health.MICROPHONE_LOST, hears = false) in events }
        Thread.sleep(1000)
        microphone.failure = null
        eventually("another opening") { microphone.variants.size > 1 }
        job.cancelAndJoin()
        assertEquals(0, microphone.open.get())
    }
}
