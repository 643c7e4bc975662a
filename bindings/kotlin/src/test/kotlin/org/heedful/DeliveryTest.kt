package org.heedful

import com.sun.net.httpserver.HttpExchange
import com.sun.net.httpserver.HttpServer
import org.heedful.quickstart.leaveWithChild
import org.heedful.testing.eventually
import org.heedful.testing.ntfyServer
import java.net.HttpURLConnection
import java.net.InetSocketAddress
import java.net.URL
import java.util.concurrent.CopyOnWriteArrayList
import java.util.concurrent.atomic.AtomicBoolean
import kotlin.test.AfterTest
import kotlin.test.Test
import kotlin.test.assertContains
import kotlin.test.assertEquals
import kotlin.test.assertFailsWith
import kotlin.test.assertFalse

class DeliveryTest : SessionFixture() {
    private val server = HttpServer.create(InetSocketAddress("127.0.0.1", 0), 0).apply { start() }
    private val webhook = Route(RouteKind.WEBHOOK, "http://127.0.0.1:${server.address.port}/hook", "secret")

    @AfterTest
    fun stopServer() = server.stop(0)

    private fun HttpExchange.answer(status: Int) = sendResponseHeaders(status, -1).also { close() }

    @Test
    fun `a cry reaches a real ntfy server, and the second phone acknowledges it`() {
        val route = leaveWithChild(session, ntfyServer)
        val notice = hearCrying()
        assertEquals(NoticeLoudness.SILENT, notice.loudness)
        fun topicHolds(text: String) = eventually(text) { text in URL("${route.url}/json?poll=1").readText() }
        topicHolds(notice.title)

        val button = (URL("${route.url}-ack").openConnection() as HttpURLConnection).apply { doOutput = true }
        button.outputStream.use { it.write(notice.alert!!.id.toByteArray()) }
        assertEquals(200, button.responseCode)
        eventually("the notification to go") { NoticeTopic.PROTEST !in device.notices.keys }

        session.stop()
        session.awaitDelivery()
        topicHolds(words("alert-switched_off-title"))
    }

    @Test
    fun `a webhook that fails is warned of, and tried until it takes the alert`() {
        val taken = CopyOnWriteArrayList<String>()
        val works = AtomicBoolean()
        server.createContext("/hook") {
            if (!works.get()) return@createContext it.answer(503)
            taken += it.requestHeaders.getFirst("Authorization") + it.requestBody.reader().readText()
            it.answer(204)
        }
        session.configure(defaultSetup().copy(routes = listOf(webhook)))
        val alert = hearCrying().alert!!
        eventually("the warning") { Warning.SECOND_PHONE_UNREACHABLE in session.state.warnings }
        works.set(true)
        log.await<MonitorEvent.Delivered> { it.alertId == alert.id }
        assertContains(taken.first { alert.id in it }, "Bearer secret")
        eventually("the warning to go") { session.state.warnings.isEmpty() }
    }

    @Test
    fun `a redirect is not followed, and no secret is printed`() {
        server.createContext("/elsewhere") { it.answer(200) }
        server.createContext("/hook") { it.apply { responseHeaders.add("Location", "/elsewhere") }.answer(302) }
        val failure = assertFailsWith<HeedfulException.BadRoute> { session.checkRoute(webhook) }
        assertContains(failure.message.orEmpty(), "redirect")
        val printed = "$failure ${defaultSetup().copy(routes = listOf(webhook))}"
        assertFalse("secret" in printed || "/hook" in printed, printed)
    }
}
