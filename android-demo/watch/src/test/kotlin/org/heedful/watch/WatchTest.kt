package org.heedful.watch

import android.widget.TextView
import org.heedful.testing.AndroidTest
import org.junit.Test
import org.robolectric.Robolectric
import org.robolectric.annotation.Config
import org.robolectric.annotation.GraphicsMode
import kotlin.math.hypot
import kotlin.test.assertTrue

@Config(sdk = [35], qualifiers = "w192dp-h192dp-round-watch-xhdpi")
class WatchTest : AndroidTest() {
    private val activity by lazy { Robolectric.buildActivity(WatchActivity::class.java).setup().get() }

    private fun view(id: Int) = activity.findViewById<TextView>(id)

    @Test
    @Config(sdk = [26])
    fun `it listens, alerts and is answered`() = tour {}

    @Test
    @GraphicsMode(GraphicsMode.Mode.NATIVE)
    fun `each state fits the round display`() = tour { name ->
        picture("watch-$name", listOf(activity.window.decorView), round = true)
        val radius = activity.window.decorView.width / 2f
        for (part in listOf(R.id.title, R.id.action).map(::view)) {
            val (left, top) = IntArray(2).also(part::getLocationInWindow)
            val corners = listOf(left to top, left + part.width to top + part.height)
            assertTrue(corners.all { (x, y) -> hypot(x - radius, y - radius) <= radius }, "${part.text} is cut off")
        }
    }

    private fun tour(check: (String) -> Unit) {
        fun look(name: String, title: String) {
            until("\"$title\"") { title in view(R.id.title).text }
            pass(0.1)
            check(name)
        }
        look("1-off", "Not listening")
        view(R.id.action).performClick()
        look("2-listening", "Listening")
        room.cry()
        look("3-alert", awaitNotification("PROTEST").title)
        view(R.id.action).performClick()
        until("the notification's end") { notification("PROTEST") == null }
        room.isDead = true
        look("4-cannot-hear", "Cannot hear")
        view(R.id.stop).performClick()
        look("1-off", "Not listening")
    }
}
