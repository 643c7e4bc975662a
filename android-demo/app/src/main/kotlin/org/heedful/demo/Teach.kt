package org.heedful.demo

import androidx.compose.foundation.layout.Column
import androidx.compose.material3.Text
import androidx.compose.runtime.Composable
import androidx.compose.ui.Modifier
import org.heedful.LessonSound
import org.heedful.words
import java.time.Duration

@Composable
fun TeachScreen(care: Care, isListening: Boolean) = Page(words("settings-teach"), care::back) {
    val storage = care.session.storage
    fun learn(sound: LessonSound, minutes: Long) = care.act { care.session.learn(sound, Duration.ofMinutes(minutes)) }
    Text(words("teach-text"))
    Text(words("teach-answers"))
    if (isListening) {
        Panel {
            Link(words("teach-protest")) { learn(LessonSound.PROTEST, 1) }
            Link(words("teach-happy")) { learn(LessonSound.HAPPY, 1) }
            Link(words("teach-home")) { learn(LessonSound.HOME, 5) }
        }
    }
    Heading(words("teach-learned"))
    val lessons = care.watch(periodMs = 10_000) { storage.profile.lessons() }
    lessons.Show { all ->
        Column(Modifier.announced()) {
            all.map { it.title }.ifEmpty { listOf(words("teach-nothing")) }.forEach { Text(it) }
        }
        if (all.isNotEmpty()) SideButton(words("teach-undo")) { care.act { storage.profile.undo() } }
    }
    // Also when they cannot be read, since that is the way out.
    if (lessons != null && lessons.getOrNull()?.isEmpty() != true) {
        DangerButton(words("teach-forget"), words("teach-forget-question"), words("teach-forget-text")) {
            care.act { storage.profile.reset() }
        }
    }
}
