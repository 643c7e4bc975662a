package org.heedful.demo

import android.content.Context
import android.webkit.WebView
import androidx.compose.foundation.background
import androidx.compose.foundation.layout.Box
import androidx.compose.foundation.layout.Column
import androidx.compose.foundation.layout.Row
import androidx.compose.foundation.layout.Spacer
import androidx.compose.foundation.layout.fillMaxSize
import androidx.compose.foundation.layout.height
import androidx.compose.foundation.layout.padding
import androidx.compose.foundation.layout.size
import androidx.compose.foundation.shape.RoundedCornerShape
import androidx.compose.material3.MaterialTheme
import androidx.compose.material3.Text
import androidx.compose.runtime.Composable
import androidx.compose.runtime.CompositionLocalProvider
import androidx.compose.runtime.getValue
import androidx.compose.runtime.mutableStateOf
import androidx.compose.runtime.saveable.rememberSaveable
import androidx.compose.runtime.setValue
import androidx.compose.ui.Alignment
import androidx.compose.ui.Modifier
import androidx.compose.ui.platform.LocalDensity
import androidx.compose.ui.semantics.clearAndSetSemantics
import androidx.compose.ui.semantics.contentDescription
import androidx.compose.ui.unit.Density
import androidx.compose.ui.unit.dp
import androidx.compose.ui.viewinterop.AndroidView
import org.heedful.InsightDay
import org.heedful.InsightsState

@Composable
fun InsightsScreen(insights: Result<InsightsState>?, send: Send) = Page(words("tab-insights")) {
    insights.Show {
        Findings(it)
        ReportPanel(send)
    }
}

@Composable
private fun Findings(insights: InsightsState) {
    Panel {
        Note(words("insights-week"))
        Text(insights.headline, style = MaterialTheme.typography.headlineSmall)
        Note(insights.detail)
        Row(Modifier.padding(top = 8.dp)) { insights.days.forEach { DayBar(it, Modifier.weight(1f)) } }
        if (insights.days.any { it.incidents == null }) Note(words("insights-unheard-key"))
    }
    insights.falseAlerts?.let { Panel { Text(it) } }
    Panel {
        Note(words("insights-patterns"))
        val findings = mapOf(
            "report-before" to insights.precursors,
            "report-helped" to insights.helped,
            "report-changed" to insights.changes,
        )
        for ((key, sentences) in findings) {
            Heading(words(key), Modifier.padding(top = 4.dp))
            sentences.forEach { Text(it, style = MaterialTheme.typography.bodyMedium) }
        }
    }
}

@Composable
private fun DayBar(day: InsightDay, modifier: Modifier) {
    val described = modifier.clearAndSetSemantics { contentDescription = day.description }
    // Seven labels must fit side by side, and a screen reader has the description.
    val density = LocalDensity.current.run { Density(density, minOf(fontScale, 1.3f)) }
    CompositionLocalProvider(LocalDensity provides density) {
        Column(described, horizontalAlignment = Alignment.CenterHorizontally) {
            Spacer(Modifier.height(80.dp * (1 - day.share)))
            Text(day.incidents?.toString() ?: "–", style = MaterialTheme.typography.labelLarge)
            val color = MaterialTheme.colorScheme.run { if (day.incidents == null) outlineVariant else primary }
            Box(Modifier.size(24.dp, 3.dp + 80.dp * day.share).background(color, RoundedCornerShape(4.dp, 4.dp)))
            Text(day.label, Modifier.padding(top = 4.dp), style = MaterialTheme.typography.labelMedium)
        }
    }
}

@Composable
private fun ReportPanel(send: Send) = Panel {
    var wholeTime by rememberSaveable { mutableStateOf(false) }
    Heading(words("insights-report"))
    Chips {
        Chip(words("insights-period-month"), !wholeTime) { wholeTime = false }
        Chip(words("insights-period-all"), wholeTime) { wholeTime = true }
    }
    MainButton(words("insights-view")) { send(Event.Open(Screen.Report(wholeTime))) }
    Link(words("insights-share")) { send(Event.ShareReport(wholeTime)) }
    Link(words("insights-share-table")) { send(Event.ShareTable(wholeTime)) }
    Note(words("insights-share-warning"))
}

@Composable
fun ReportScreen(report: Result<String>?, send: Send) = Column {
    BackButton(Modifier.padding(4.dp), send)
    report.Show { html ->
        val page = { context: Context ->
            WebView(context).apply { loadDataWithBaseURL(null, html, "text/html", "UTF-8", null) }
        }
        AndroidView(page, Modifier.fillMaxSize(), onRelease = WebView::destroy)
    }
}
