package org.heedful

import java.util.concurrent.ArrayBlockingQueue
import java.util.concurrent.CopyOnWriteArrayList
import java.util.concurrent.ThreadPoolExecutor
import java.util.concurrent.TimeUnit
import kotlin.concurrent.thread

/** Gives each listener its events in order on a thread of its own, so that none can hold up or break another. */
internal class Listeners {
    private val all = CopyOnWriteArrayList<Mailbox>()

    fun add(listener: (MonitorEvent) -> Unit, onClose: () -> Unit): AutoCloseable {
        val mailbox = Mailbox(listener, onClose).also(all::add)
        return AutoCloseable {
            all.remove(mailbox)
            mailbox.executor.queue.clear()
        }
    }

    fun tell(event: MonitorEvent) = all.forEach { it.post { it.listener(event) } }

    fun close() {
        all.forEach { it.post(it.onClose) }
        all.clear()
    }

    private class Mailbox(val listener: (MonitorEvent) -> Unit, val onClose: () -> Unit) {
        // Its thread ends when idle, so there is nothing to shut down.
        val executor = ThreadPoolExecutor(
            1,
            1,
            1,
            TimeUnit.SECONDS,
            ArrayBlockingQueue(BACKLOG),
            { task -> thread(start = false, name = "heedful-listener", isDaemon = true, block = task::run) },
            ThreadPoolExecutor.DiscardOldestPolicy(),
        ).apply { allowCoreThreadTimeOut(true) }

        fun post(call: () -> Unit) = executor.execute { logFailure("calling a listener", call) }
    }
}
