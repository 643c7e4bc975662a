package org.heedful.demo

import android.app.Activity
import android.content.Intent
import android.net.Uri
import android.security.NetworkSecurityPolicy
import androidx.compose.ui.semantics.SemanticsActions
import androidx.compose.ui.semantics.SemanticsNode
import androidx.compose.ui.semantics.SemanticsProperties
import androidx.compose.ui.semantics.getOrNull
import androidx.compose.ui.test.SemanticsMatcher
import androidx.compose.ui.test.hasClickAction
import androidx.compose.ui.test.hasContentDescription
import androidx.compose.ui.test.hasSetTextAction
import androidx.compose.ui.test.hasText
import androidx.compose.ui.test.isEnabled
import androidx.compose.ui.test.junit4.createEmptyComposeRule
import androidx.compose.ui.test.onLast
import androidx.compose.ui.test.performSemanticsAction
import androidx.compose.ui.test.performTextReplacement
import androidx.compose.ui.text.TextLayoutResult
import org.heedful.DayRange
import org.heedful.Setup
import org.heedful.defaultSetup
import org.heedful.testing.AndroidTest
import org.heedful.testing.ntfyServer
import org.heedful.words
import org.junit.Rule
import org.robolectric.Robolectric
import org.robolectric.Shadows.shadowOf
import org.robolectric.android.controller.ActivityController
import org.robolectric.annotation.Config
import org.robolectric.annotation.Implementation
import org.robolectric.annotation.Implements
import org.robolectric.shadows.ShadowAudioTrack
import java.io.File
import kotlin.test.assertFalse
import kotlin.test.assertTrue

/** Uses the app as a caregiver does: by what is on the screen. */
@Config(sdk = [26, 35], qualifiers = "w393dp-h800dp-xhdpi", shadows = [LoopbackOnly::class])
abstract class AppTest : AndroidTest() {
    @get:Rule val compose = createEmptyComposeRule()
    lateinit var activity: ActivityController<MainActivity>

    fun launch() {
        activity = Robolectric.buildActivity(MainActivity::class.java).setup()
    }

    /** Launches an app whose first run is behind it. */
    fun launchReady(setup: Setup = defaultSetup()) {
        session.configure(setup)
        launch()
    }

    fun listen(setup: Setup = defaultSetup()) {
        launchReady(setup)
        tap(words("home-start"))
        see(words("home-listening-detail"))
    }

    fun nodes(matcher: SemanticsMatcher = SemanticsMatcher("anything") { true }): List<SemanticsNode> =
        compose.onAllNodes(matcher).fetchSemanticsNodes(atLeastOneRootRequired = false)

    fun SemanticsNode.texts() = config.getOrNull(SemanticsProperties.Text).orEmpty().map { it.text } +
        config.getOrNull(SemanticsProperties.ContentDescription).orEmpty()

    fun texts() = nodes().flatMap { it.texts() }

    fun see(text: String) = until("\"$text\"") { texts().any { text in it } }

    fun seeNo(text: String) = until("the end of \"$text\"") { texts().none { text in it } }

    fun tap(label: String) {
        val button = (hasText(label) or hasContentDescription(label)) and hasClickAction() and isEnabled()
        until("the button \"$label\"") { nodes(button).isNotEmpty() }
        compose.onAllNodes(button).onLast().performSemanticsAction(SemanticsActions.OnClick)
    }

    fun type(label: String, text: String) {
        see(label)
        compose.onNode(hasText(label) and hasSetTextAction()).performTextReplacement(text)
    }

    /** Never the public server: the address is in before a test alert is sent. */
    fun useLoopbackServer(server: String = ntfyServer) {
        tap(words("pair-own-server"))
        type(words("pair-server"), server)
    }

    /** Plays the test cry, which the microphone hears unless the loudspeaker [isOff]. */
    fun playTestCry(isOff: Boolean = false) {
        val loudspeaker = ShadowAudioTrack.OnAudioDataWrittenListener { _, pcm, _ -> if (!isOff) room.play(pcm) }
        ShadowAudioTrack.addAudioDataListener(loudspeaker)
        tap(words("check-cry-start"))
        see(words("check-cry-waiting"))
        ShadowAudioTrack.removeAudioDataListener(loudspeaker)
    }

    /** What a screen reader and a finger need, and that no text is cut off. */
    fun checkScreen() {
        for (button in nodes(hasClickAction())) assertTrue(button.texts().any(String::isNotBlank), "${button.config}")
        val isText = SemanticsMatcher.keyIsDefined(SemanticsActions.GetTextLayoutResult)
        for (node in compose.onAllNodes(isText, useUnmergedTree = true).fetchSemanticsNodes()) {
            val layouts = mutableListOf<TextLayoutResult>()
            node.config[SemanticsActions.GetTextLayoutResult].action?.invoke(layouts)
            assertFalse(layouts.any { it.didOverflowHeight }, "${node.texts()} is cut off")
        }
    }

    fun topic() = texts().single { it.startsWith("heedful-") }

    fun incidents() = session.storage.journal.incidents(DayRange(), 100u)

    /** Gives the app the file that the user would pick. */
    fun pick(file: File) {
        until("the file picker") { handedOn.isNotEmpty() }
        val chosen = Intent().setData(Uri.fromFile(file))
        shadowOf(activity.get()).receiveResult(handedOn.removeAt(0), Activity.RESULT_OK, chosen)
    }

    override fun describe() = "${texts()}, with ${super.describe()}"
}

/** Robolectric allows plain HTTP everywhere. The app allows it nowhere, and these tests need it on this machine. */
@Implements(NetworkSecurityPolicy::class)
class LoopbackOnly {
    @Implementation
    fun isCleartextTrafficPermitted(host: String) = host == "127.0.0.1"
}
