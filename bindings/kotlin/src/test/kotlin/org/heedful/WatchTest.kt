package org.heedful

import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.collect
import kotlinx.coroutines.flow.first
import kotlinx.coroutines.launch
import kotlinx.coroutines.runBlocking
import org.heedful.testing.eventually
import org.heedful.testing.ntfyServer
import java.util.concurrent.CopyOnWriteArrayList
import kotlin.test.Test
import kotlin.test.assertEquals
import kotlin.test.assertFailsWith
import kotlin.test.assertFalse
import kotlin.test.assertNull
import kotlin.test.fail

class WatchTest : SessionFixture() {
    private class Seen<T>(flow: Flow<T>) {
        val all = CopyOnWriteArrayList<T>()
        val job = CoroutineScope(Dispatchers.Default).launch { flow.collect(all::add) }

        fun await(value: T) = runCatching { eventually("$value") { all.lastOrNull() == value } }
            .onFailure { fail("never saw $value after $all") }
    }

    @Test
    fun `an alert and its button are pushed to the state and the records, until the session is closed`() {
        val alerts = Seen(session.watchState { home.alerts.size })
        val journal = session.storage.journal
        val verdicts = Seen(session.watchRecords { journal.incidents(DayRange(), 9u).mapNotNull { it.verdict } })
        alerts.await(0)
        val alert = checkNotNull(hearCrying().alert)
        alerts.await(1)
        session.stop()
        session.respond(NoticeAction.TELEVISION, NoticeTopic.PROTEST, alert.id, alert.episode)
        alerts.await(0)
        verdicts.await(listOf(Verdict.TELEVISION))
        session.close()
        eventually("the flows' end") { listOf(alerts, verdicts).all { it.job.isCompleted && !it.job.isCancelled } }
        assertEquals(listOf(0, 1, 0), alerts.all)
    }

    @Test
    fun `a watch that is left or fails keeps no thread`() {
        runBlocking {
            repeat(50) { assertEquals(Readiness.FIRST_RUN, session.watchRecords { readiness }.first()) }
            assertFailsWith<ArithmeticException> { session.watchState { throw ArithmeticException() }.collect() }
        }
        eventually("the threads' end") { Thread.getAllStackTraces().keys.none { it.name == "heedful-watch" } }
    }

    @Test
    fun `a phone stays with the child only once both tests have rung on a second`() {
        val routes = Seen(session.watchRecords { setup.routes })
        fun test(pairing: Pairing?, rang: Boolean) =
            session.answerPairing(session.testPairing(checkNotNull(pairing)), rang, staysWithChild = true)
        val first = pairing(ntfyServer, randomTopic(), "", forIphone = false)
        val again = test(test(first, rang = true), rang = false)
        assertFalse(session.place(withChild = true))
        assertNull(test(test(again, rang = true), rang = true))
        routes.await(listOf(first.route))
    }
}
