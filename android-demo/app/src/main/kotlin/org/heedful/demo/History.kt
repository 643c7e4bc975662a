package org.heedful.demo

import androidx.compose.foundation.background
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
import androidx.compose.runtime.getValue
import androidx.compose.runtime.mutableIntStateOf
import androidx.compose.runtime.saveable.rememberSaveable
import androidx.compose.runtime.setValue
import androidx.compose.ui.Modifier
import androidx.compose.ui.unit.dp
import org.heedful.IncidentCard
import org.heedful.Verdict
import org.heedful.utcOffsetSeconds
import org.heedful.verdictChoices
import org.heedful.words

private const val PAGE = 40

@Composable
fun HistoryScreen(care: Care) {
    var limit by rememberSaveable { mutableIntStateOf(PAGE) }
    val history = care.watch { care.journal.history(utcOffsetSeconds(), limit.toUInt()) }
    LazyColumn(
        Modifier.fillMaxSize(),
        contentPadding = PaddingValues(16.dp),
        verticalArrangement = Arrangement.spacedBy(12.dp),
    ) {
        item { Title(words("tab-history")) }
        item {
            OutlinedButton({ care.open(Screen.AddIncident) }) {
                Icon(Icons.Default.Add, null, Modifier.padding(end = 8.dp))
                Text(words("history-add"))
            }
            Link(words("history-days")) { care.open(Screen.Days) }
            Link(words("presence-title")) { care.open(Screen.Presence) }
            Link(words("history-unsure")) { care.open(Screen.Unsure) }
            history.Show { if (it.days.isEmpty()) Note(words("history-empty"), Modifier.padding(top = 16.dp)) }
        }
        val (days, hasMore) = history?.getOrNull() ?: return@LazyColumn
        for (day in days) {
            item {
                Heading(day.title, Modifier.padding(top = 4.dp))
                day.note?.let { Note(it) }
            }
            items(day.incidents, IncidentCard::id) { IncidentPanel(care, it) }
        }
        if (hasMore) item { SideButton(words("history-older")) { limit += PAGE } }
    }
}

@Composable
private fun IncidentPanel(care: Care, card: IncidentCard) = Card(Modifier.fillMaxWidth()) {
    val open = Modifier.clickable(onClickLabel = words("incident-details")) { care.open(Screen.Incident(card.id)) }
    Row(open.padding(start = 16.dp, top = 12.dp, end = 12.dp, bottom = 8.dp), verticalAlignment = CENTERED) {
        Column(Modifier.weight(1f), Arrangement.spacedBy(2.dp)) {
            Text(card.time, style = MaterialTheme.typography.titleLarge)
            Note(card.summary)
            Chips { card.tags.forEach { Tag(it) } }
        }
        Icon(Icons.AutoMirrored.Default.KeyboardArrowRight, words("incident-details"))
    }
    Box(Modifier.padding(start = 16.dp, end = 8.dp, bottom = 6.dp)) { if (card.canReview) Review(care, card) }
}

@Composable
private fun Tag(text: String) =
    Surface(Modifier.padding(top = 6.dp), CircleShape, MaterialTheme.colorScheme.background) {
        Text(text, Modifier.padding(horizontal = 10.dp, vertical = 4.dp), style = MaterialTheme.typography.labelMedium)
    }

/** One tap says what it was, and a second takes that back. */
@Composable
fun Review(care: Care, card: IncidentCard) = Chips {
    for ((verdict, label) in verdictChoices()) {
        Chip(label, card.verdict == verdict) {
            care.act { care.journal.review(listOf(card.id), verdict.takeIf { it != card.verdict }) }
        }
    }
}

/** The sounds that made no incident. One tap says that one was the child after all. */
@Composable
fun UnsureScreen(care: Care) = Page(words("history-unsure"), care::back) {
    var limit by rememberSaveable { mutableIntStateOf(PAGE) }
    Note(words("history-unsure-text"))
    care.watch { care.journal.unsureHistory(utcOffsetSeconds(), limit.toUInt()) }.Show { (days, hasMore) ->
        if (days.isEmpty()) Note(words("history-unsure-empty"))
        for (day in days) {
            Heading(day.title)
            Panel {
                for (card in day.incidents) {
                    val confirmed = card.verdict == Verdict.RIGHT
                    Line(card.time, detail = card.summary) {
                        Chip(words("incident-right"), confirmed) {
                            care.act { care.journal.setVerdict(card.id, Verdict.RIGHT.takeUnless { confirmed }) }
                        }
                    }
                }
            }
        }
        if (hasMore) SideButton(words("history-older")) { limit += PAGE }
    }
}
