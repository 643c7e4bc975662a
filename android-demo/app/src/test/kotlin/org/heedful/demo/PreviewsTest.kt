package org.heedful.demo

import android.graphics.Bitmap
import android.widget.FrameLayout
import androidx.activity.ComponentActivity
import androidx.compose.runtime.CompositionLocalProvider
import androidx.compose.runtime.currentComposer
import androidx.compose.runtime.reflect.ComposableMethod
import androidx.compose.runtime.reflect.asComposableMethod
import androidx.compose.ui.platform.ComposeView
import androidx.compose.ui.platform.LocalInspectionMode
import androidx.compose.ui.semantics.SemanticsProperties
import androidx.compose.ui.semantics.getOrNull
import org.heedful.setCatalogue
import org.heedful.setPseudoCatalogue
import org.heedful.setTwelveHourClock
import org.heedful.testing.assertBaselines
import org.heedful.testing.picture
import org.junit.After
import org.junit.Test
import org.robolectric.Robolectric
import org.robolectric.annotation.Config
import org.robolectric.annotation.GraphicsMode
import org.robolectric.shadows.ShadowDialog
import kotlin.test.assertEquals

/** Draws every preview, checks it, and compares it with its baseline. One pixel to a dp keeps the files small. */
@Config(sdk = [35], qualifiers = "w360dp-h640dp-mdpi")
@GraphicsMode(GraphicsMode.Mode.NATIVE)
class PreviewsTest : AppTest() {
    private val previews = Class.forName("org.heedful.demo.PreviewsKt").methods
        .filter { it.name.endsWith("Preview") }
        .associate { it.name.removeSuffix("Preview") to checkNotNull(it.asComposableMethod()) }
    private val host by lazy { Robolectric.buildActivity(ComponentActivity::class.java).setup().get() }

    @After
    fun useTheLibrarysEnglish() {
        wording = Wording()
        setCatalogue("en", "")
    }

    @Test
    fun light() = compare("light", *previews.keys.toTypedArray())

    @Test
    @Config(qualifiers = "+night")
    fun dark() = compare("dark", "HomeListening", "HomeAlert", "HomeSnoozed", "HomeDeaf", "History")

    @Test
    @Config(fontScale = 2f)
    fun `large text`() = compare("large", "HomeAlert", "Insights")

    @Test
    @Config(qualifiers = "+land")
    fun landscape() = compare("landscape", "HomeListening", grows = false)

    @Test
    fun `in Android Studio the previews have the same words without the native library`() {
        setTwelveHourClock(false)
        val native = previews.mapValues { show(it.value).let { texts() } }
        setPseudoCatalogue()
        assertEquals(native, previews.mapValues { show(it.value, isStudio = true).let { texts() } })
    }

    /** Checks all, but only those [named] have a baseline in this style. */
    private fun compare(style: String, vararg named: String, grows: Boolean = true) {
        setTwelveHourClock(false)
        val pictures = previews.mapValues { draw(it.value, grows).also { checkScreen() } }
        assertBaselines(style, named.associateWith(pictures::getValue))
    }

    private fun show(preview: ComposableMethod, isStudio: Boolean = false) = ComposeView(host).also { view ->
        view.setContent {
            CompositionLocalProvider(LocalInspectionMode provides isStudio) { preview.invoke(currentComposer, null) }
        }
        val screen = host.resources.displayMetrics
        host.setContentView(view, FrameLayout.LayoutParams(screen.widthPixels, screen.heightPixels))
        compose.waitForIdle()
    }

    /** A screen that [grows] does so until nothing is left to scroll to. */
    private fun draw(preview: ComposableMethod, grows: Boolean): Bitmap {
        val view = show(preview)
        fun ranges() = nodes().mapNotNull { it.config.getOrNull(SemanticsProperties.VerticalScrollAxisRange) }
        while (grows) {
            val hidden = ranges().maxOfOrNull { it.maxValue() }?.toInt()?.takeIf { it > 0 } ?: break
            view.layoutParams = FrameLayout.LayoutParams(view.width, view.height + hidden)
            compose.waitForIdle()
        }
        return (ShadowDialog.getLatestDialog()?.takeIf { it.isShowing }?.window?.decorView ?: view).picture()
    }
}
