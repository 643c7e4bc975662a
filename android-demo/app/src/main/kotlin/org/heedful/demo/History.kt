package org.heedful.demo

import androidx.compose.foundation.clickable
import androidx.compose.foundation.layout.Arrangement
import androidx.compose.foundation.layout.Box
import androidx.compose.foundation.layout.Column
import androidx.compose.foundation.layout.PaddingValues
import androidx.compose.foundation.layout.Row
import androidx.compose.foundation.layout.fillMaxSize
import androidx.compose.foundation.layout.fillMaxWidth
import androidx.compose.foundation.layout.padding
import androidx.compose.foundation.lazy.LazyColumn
import androidx.compose.foundation.lazy.items
import androidx.compose.foundation.shape.CircleShape
import androidx.compose.material.icons.Icons
import androidx.compose.material.icons.automirrored.filled.KeyboardArrowRight
import androidx.compose.material.icons.filled.Add
import androidx.compose.material3.Card
import androidx.compose.material3.Icon
import androidx.compose.material3.MaterialTheme
import androidx.compose.material3.OutlinedButton
import androidx.compose.material3.Surface
import androidx.compose.material3.Text
import androidx.compose.runtime.Composable
import androidx.compose.ui.Modifier
import androidx.compose.ui.unit.dp
import org.heedful.HistoryState
import org.heedful.IncidentCard
import org.heedful.Verdict

@Composable
fun HistoryScreen(history: Result<HistoryState>?, send: Send, older: () -> Unit) {
    fun open(screen: Screen) = send(Event.Open(screen))
    LazyColumn(
        Modifier.fillMaxSize(),
        contentPadding = PaddingValues(16.dp),
        verticalArrangement = Arrangement.spacedBy(12.dp),
    ) {
        item { Title(words("tab-history")) }
        item {
            OutlinedButton({ open(Screen.AddIncident) }) {
                Icon(Icons.Default.Add, null, Modifier.padding(end = 8.dp))
                Text(words("history-add"))
            }
            Link(words("history-days")) { open(Screen.Days) }
            Link(words("presence-title")) { open(Screen.Presence) }
            Link(words("history-unsure")) { open(Screen.Unsure) }
            history.Show { if (it.days.isEmpty()) Note(words("history-empty"), Modifier.padding(top = 16.dp)) }
        }
        val (days, hasMore) = history?.getOrNull() ?: return@LazyColumn
        for (day in days) {
            item {
                Heading(day.title, Modifier.padding(top = 4.dp))
                day.note?.let { Note(it) }
            }
            items(day.incidents, IncidentCard::id) { IncidentPanel(it, send) }
        }
        if (hasMore) item { SideButton(words("history-older"), older) }
    }
}

@Composable
private fun IncidentPanel(card: IncidentCard, send: Send) = Card(Modifier.fillMaxWidth()) {
    val open = Modifier.clickable(onClickLabel = words("incident-details")) {
        send(Event.Open(Screen.Incident(card.id)))
    }
    Row(open.padding(start = 16.dp, top = 12.dp, end = 12.dp, bottom = 8.dp), verticalAlignment = CENTERED) {
        Column(Modifier.weight(1f), Arrangement.spacedBy(2.dp)) {
            Text(card.time, style = MaterialTheme.typography.titleLarge)
            Note(card.summary)
            Chips { card.tags.forEach { Tag(it) } }
        }
        Icon(Icons.AutoMirrored.Default.KeyboardArrowRight, words("incident-details"))
    }
    Box(Modifier.padding(start = 16.dp, end = 8.dp, bottom = 6.dp)) { if (card.canReview) Review(card, send) }
}

@Composable
private fun Tag(text: String) =
    Surface(Modifier.padding(top = 6.dp), CircleShape, MaterialTheme.colorScheme.background) {
        Text(text, Modifier.padding(horizontal = 10.dp, vertical = 4.dp), style = MaterialTheme.typography.labelMedium)
    }

/** One tap says what it was, and a second takes that back. */
@Composable
fun Review(card: IncidentCard, send: Send) = Chips {
    for ((verdict, label) in wording.verdicts()) {
        Chip(label, card.verdict == verdict) { send(Event.Review(card.id, verdict.takeIf { it != card.verdict })) }
    }
}

/** The sounds that made no incident. One tap says that one was the child after all. */
@Composable
fun UnsureScreen(history: Result<HistoryState>?, send: Send, older: () -> Unit) = Page(words("history-unsure"), send) {
    Note(words("history-unsure-text"))
    history.Show { (days, hasMore) ->
        if (days.isEmpty()) Note(words("history-unsure-empty"))
        for (day in days) {
            Heading(day.title)
            Panel {
                for (card in day.incidents) {
                    val confirmed = card.verdict == Verdict.RIGHT
                    Line(card.time, detail = card.summary) {
                        Chip(words("incident-right"), confirmed) {
                            send(Event.ReviewUnsure(card.id, Verdict.RIGHT.takeUnless { confirmed }))
                        }
                    }
                }
            }
        }
        if (hasMore) SideButton(words("history-older"), older)
    }
}
