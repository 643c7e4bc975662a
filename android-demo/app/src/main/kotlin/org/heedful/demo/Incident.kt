package org.heedful.demo

import androidx.compose.foundation.background
import androidx.compose.foundation.layout.Arrangement
import androidx.compose.foundation.layout.Box
import androidx.compose.foundation.layout.Column
import androidx.compose.foundation.layout.Row
import androidx.compose.foundation.layout.fillMaxWidth
import androidx.compose.foundation.layout.height
import androidx.compose.foundation.text.KeyboardActions
import androidx.compose.material.icons.Icons
import androidx.compose.material.icons.filled.Add
import androidx.compose.material3.Icon
import androidx.compose.material3.IconButton
import androidx.compose.material3.MaterialTheme
import androidx.compose.material3.OutlinedTextField
import androidx.compose.material3.Text
import androidx.compose.material3.TextButton
import androidx.compose.runtime.Composable
import androidx.compose.runtime.getValue
import androidx.compose.runtime.mutableStateOf
import androidx.compose.runtime.saveable.rememberSaveable
import androidx.compose.runtime.setValue
import androidx.compose.ui.Alignment
import androidx.compose.ui.Modifier
import androidx.compose.ui.unit.dp
import org.heedful.IncidentPage
import org.heedful.TagChip
import org.heedful.TagGroup

/** Every change is saved at once, since a caregiver may be called away at any moment. */
@Composable
fun IncidentScreen(read: Result<IncidentPage>?, send: Send) = Page(read?.getOrNull()?.card?.time.orEmpty(), send) {
    read.Show { page ->
        val id = page.card.id
        Column { listOfNotNull(page.day, page.card.summary, page.heardBefore, page.heardAround).forEach { Note(it) } }
        if (page.loudness.isNotEmpty()) Panel { Loudness(page.loudness, page.loudnessCaption) }
        if (page.card.canReview) Group(words("incident-question")) { Review(page.card, send) }
        for (group in page.groups) Tags(group) { send(Event.ToggleTag(id, group.kind, it)) }
        Group(words("incident-intensity")) {
            Chips {
                for (level in 1..5) {
                    val chosen = page.intensity?.toInt() == level
                    Chip(words("incident-intensity-level", level), chosen) {
                        send(Event.SetIntensity(id, level.toUByte().takeUnless { chosen }))
                    }
                }
            }
        }
        SavedField(words("incident-note"), page.note) { send(Event.SetText(id, it)) }
        Link(words("incident-correct")) { send(Event.Open(Screen.Correction(id))) }
        MainButton(words("done")) { send(Event.Back) }
        DangerButton(words("incident-erase"), words("incident-erase-question"), words("incident-erase-text")) {
            send(Event.EraseIncident(id))
        }
    }
}

@Composable
private fun Loudness(bars: List<Float>, caption: String) {
    Row(Modifier.fillMaxWidth().height(66.dp), Arrangement.spacedBy(1.dp), Alignment.Bottom) {
        for (share in bars) {
            val color = MaterialTheme.colorScheme.run { if (share > 0) primary else outlineVariant }
            Box(Modifier.weight(1f).height(2.dp + 64.dp * share).background(color))
        }
    }
    Note(caption)
}

/** It starts from [initial] and then keeps its own text, so that a slow save never moves the cursor. */
@Composable
fun SavedField(label: String, initial: String, limit: Int = Int.MAX_VALUE, save: (String) -> Unit) {
    var text by rememberSaveable { mutableStateOf(initial) }
    val change = { typed: String -> text = typed.take(limit).also(save) }
    OutlinedTextField(text, change, Modifier.fillMaxWidth(), label = { Text(label) }, minLines = 2)
}

@Composable
private fun Group(title: String, content: @Composable () -> Unit) = Column {
    Heading(title)
    content()
}

@Composable
private fun Tags(group: TagGroup, toggle: (TagChip) -> Unit) = Group(group.title) {
    var typed by rememberSaveable { mutableStateOf<String?>(null) }
    Chips {
        for (chip in group.chips) Chip(chip.text, chip.isChosen) { toggle(chip) }
        if (typed == null) IconButton({ typed = "" }) { Icon(Icons.Default.Add, words("incident-own-tag")) }
    }
    typed?.let { text ->
        val add = { toggle(TagChip(text, isChosen = false)).also { typed = null } }
        OutlinedTextField(
            text,
            { typed = it },
            Modifier.fillMaxWidth(),
            label = { Text(words("incident-own-tag")) },
            trailingIcon = { TextButton(add) { Text(words("incident-add-tag")) } },
            keyboardActions = KeyboardActions { add() },
            singleLine = true,
        )
    }
}
