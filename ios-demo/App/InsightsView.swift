import Care
import Heedful
import QuickLook
import SwiftUI

struct InsightsView: View {
    @EnvironmentObject private var model: AppModel
    @State private var isWholeTime = false
    @State private var previewed: URL?

    private var days: DayRange { isWholeTime ? DayRange() : lastMonth() }

    var body: some View {
        Page(title: words("tab-insights")) {
            Watching(every: 10, read: { try $0.storage.journal.insights(utcOffsetSeconds: utcOffsetSeconds()) }) {
                insights in
                VStack(spacing: 16) {
                    week(insights)
                    if let line = insights.falseAlerts { Panel { Text(line) } }
                    Panel {
                        Note(words("insights-patterns"))
                        findings(words("report-before"), insights.precursors)
                        findings(words("report-helped"), insights.helped)
                        findings(words("report-changed"), insights.changes)
                    }
                }
            }
            report
        }
        .quickLookPreview($previewed)
    }

    private func week(_ insights: InsightsState) -> some View {
        Panel {
            Note(words("insights-week"))
            Text(insights.headline).font(.title2)
            Note(insights.detail)
            HStack(alignment: .bottom) { ForEach(insights.days, id: \.description, content: bar) }
                .dynamicTypeSize(...DynamicTypeSize.xxLarge)
            if insights.days.contains(where: { $0.incidents == nil }) { Note(words("insights-unheard-key")) }
        }
    }

    private func bar(_ day: InsightDay) -> some View {
        VStack(spacing: 4) {
            Text(day.incidents.map { String($0) } ?? "–").font(.subheadline)
            RoundedRectangle(cornerRadius: 2).fill(day.incidents == nil ? Color.secondary : Color.heedful)
                .frame(width: 24, height: 3 + 80 * CGFloat(day.share))
            Text(day.label).font(.caption)
        }
        .frame(maxWidth: .infinity)
        .accessibilityElement(children: .ignore).accessibilityLabel(day.description)
    }

    @ViewBuilder
    private func findings(_ title: String, _ sentences: [String]) -> some View {
        Heading(title)
        ForEach(sentences, id: \.self) { Text($0) }
    }

    private var report: some View {
        Panel {
            Heading(words("insights-report"))
            Chips {
                Chip(text: words("insights-period-month"), isChosen: !isWholeTime) { isWholeTime = false }
                Chip(text: words("insights-period-all"), isChosen: isWholeTime) { isWholeTime = true }
            }
            MainButton(text: words("insights-view")) {
                model.attempt { previewed = try await model.care.reportFile(days) }
            }
            LineButton(text: words("insights-share")) { model.share { try await model.care.reportFile(days) } }
            LineButton(text: words("insights-share-table")) { model.share { try await model.care.tableFile(days) } }
            Note(words("insights-share-warning"))
        }
    }
}
