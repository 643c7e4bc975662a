package org.heedful.watch

import android.os.Looper
import android.widget.TextView
import org.heedful.AlertAnswer
import org.heedful.AlertCard
import org.heedful.HomeLook
import org.heedful.NoticeAction
import org.heedful.NoticeTopic
import org.heedful.testing.AndroidTest
import org.heedful.testing.assertBaselines
import org.heedful.testing.picture
import org.junit.Test
import org.robolectric.Robolectric
import org.robolectric.Shadows.shadowOf
import org.robolectric.annotation.Config
import org.robolectric.annotation.GraphicsMode
import kotlin.math.hypot
import kotlin.test.assertTrue

@Config(sdk = [35], qualifiers = "w192dp-h192dp-round-watch-xhdpi")
class WatchTest : AndroidTest() {
    private val activity by lazy { Robolectric.buildActivity(WatchActivity::class.java).setup().get() }

    private fun view(id: Int) = activity.findViewById<TextView>(id)

    @Test
    @GraphicsMode(GraphicsMode.Mode.NATIVE)
    fun `each state looks as its baseline does`() {
        // It is never started, so the session's own state is not drawn over these.
        val still = Robolectric.buildActivity(WatchActivity::class.java).create().visible().get()
        val off = session.home
        val listening =
            off.copy(HomeLook.LISTENING, "Listening", actionLabel = "Snooze alerts for 15 min", isListening = true)
        val answers = listOf(AlertAnswer(NoticeAction.ACKNOWLEDGE, "Got it"))
        val alert = AlertCard(NoticeTopic.PROTEST, "", null, "", "Crying heard", "", answers)
        val states = mapOf(
            "Off" to off,
            "Listening" to listening,
            "Alert" to listening.copy(alerts = listOf(alert)),
            "Deaf" to listening.copy(HomeLook.CANNOT_HEAR, "Cannot hear", actionLabel = "Try the microphone again"),
        )
        val pictures = states.mapValues { (_, home) ->
            still.draw(home)
            shadowOf(Looper.getMainLooper()).idle()
            still.window.decorView.picture(round = true)
        }
        assertBaselines("watch", pictures)
    }

    @Test
    @Config(sdk = [26])
    fun `it listens, alerts and is answered`() = tour {}

    @Test
    @GraphicsMode(GraphicsMode.Mode.NATIVE)
    fun `every state fits the round display`() = tour {
        val radius = activity.window.decorView.width / 2f
        for (part in listOf(R.id.title, R.id.action).map(::view)) {
            val (left, top) = IntArray(2).also(part::getLocationInWindow)
            val corners = listOf(left to top, left + part.width to top + part.height)
            assertTrue(corners.all { (x, y) -> hypot(x - radius, y - radius) <= radius }, "${part.text} is cut off")
        }
    }

    private fun tour(check: () -> Unit) {
        fun look(title: String) {
            until("\"$title\"") { title in view(R.id.title).text }
            pass(0.1)
            check()
        }
        look("Not listening")
        view(R.id.action).performClick()
        look("Listening")
        room.cry()
        look(awaitNotification("PROTEST").title)
        view(R.id.action).performClick()
        until("the notification's end") { notification("PROTEST") == null }
        room.isDead = true
        look("Cannot hear")
        view(R.id.stop).performClick()
        look("Not listening")
    }
}
