import Care
import Heedful
import SwiftUI

struct InsightsView: View {
    let insights: InsightsState
    let send: Send
    @State private var isWholeTime = false

    var body: some View {
        Page(title: words("tab-insights")) {
            week
            if let line = insights.falseAlerts { Panel { Text(line) } }
            Panel {
                Note(words("insights-patterns"))
                findings(words("report-before"), insights.precursors)
                findings(words("report-helped"), insights.helped)
                findings(words("report-changed"), insights.changes)
            }
            report
        }
    }

    private var week: some View {
        Panel {
            Note(words("insights-week"))
            Text(insights.headline).font(.title2)
            Note(insights.detail)
            HStack(alignment: .bottom) { ForEach(insights.days, id: \.description) { bar($0) } }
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
            MainButton(text: words("insights-view")) { send(.viewReport(wholeTime: isWholeTime)) }
            LineButton(text: words("insights-share")) { send(.shareReport(wholeTime: isWholeTime)) }
            LineButton(text: words("insights-share-table")) { send(.shareTable(wholeTime: isWholeTime)) }
            Note(words("insights-share-warning"))
        }
    }
}
