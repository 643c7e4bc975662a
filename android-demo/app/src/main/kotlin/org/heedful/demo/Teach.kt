package org.heedful.demo

import androidx.compose.foundation.layout.Column
import androidx.compose.material3.Text
import androidx.compose.runtime.Composable
import androidx.compose.ui.Modifier
import org.heedful.LessonSound

@Composable
fun TeachScreen(lessons: Result<List<String>>?, listening: Boolean, send: Send) = Page(words("settings-teach"), send) {
    Text(words("teach-text"))
    Text(words("teach-answers"))
    if (listening) {
        Panel {
            Link(words("teach-protest")) { send(Event.Learn(LessonSound.PROTEST)) }
            Link(words("teach-happy")) { send(Event.Learn(LessonSound.HAPPY)) }
            Link(words("teach-home")) { send(Event.Learn(LessonSound.HOME)) }
        }
    }
    Heading(words("teach-learned"))
    lessons.Show { all ->
        Column(Modifier.announced()) { all.ifEmpty { listOf(words("teach-nothing")) }.forEach { Text(it) } }
        if (all.isNotEmpty()) SideButton(words("teach-undo")) { send(Event.UndoLesson) }
    }
    // Also when they cannot be read, since that is the way out.
    if (lessons != null && lessons.getOrNull()?.isEmpty() != true) {
        DangerButton(words("teach-forget"), words("teach-forget-question"), words("teach-forget-text")) {
            send(Event.ForgetLessons)
        }
    }
}
