import Care
import SwiftUI
import UniformTypeIdentifiers

struct WelcomeView: View {
    let send: Send
    @State private var isPicking = false

    var body: some View {
        Page(title: words("welcome-title"), step: 1) {
            AboutText()
            MainButton(text: words("welcome-agree")) { send(.open(.placement(firstRun: true))) }
            SideButton(text: words("welcome-import")) { isPicking = true }
        }
        .fileImporter(isPresented: $isPicking, allowedContentTypes: [.data]) { send(.importFile($0)) }
    }
}

struct AboutText: View {
    var body: some View {
        Text(words("welcome-text"))
        ForEach(["private", "mistakes", "supervision"], id: \.self) { subject in
            VStack(alignment: .leading, spacing: 2) {
                Heading(words("welcome-\(subject)-title"))
                Note(words("welcome-\(subject)"))
            }
        }
    }
}

struct PlacementView: View {
    let firstRun: Bool
    let send: Send

    var body: some View {
        Page(title: words("place-title"), step: firstRun ? 2 : nil) {
            Panel {
                LineButton(text: words("place-with-child"), detail: words("place-with-child-text")) { place(true) }
            }
            Panel { LineButton(text: words("place-with-me"), detail: words("place-with-me-text")) { place(false) } }
        }
    }

    private func place(_ withChild: Bool) { send(.place(withChild: withChild, firstRun: firstRun)) }
}

struct UnreadableView: View {
    let isTooNew: Bool
    let send: Send

    var body: some View {
        Page(title: words("damaged-title")) {
            if isTooNew { ProblemView(text: words("too-new-text")) } else { Text(words("damaged-text")) }
            MainButton(text: words("damaged-action")) { send(.eraseSetup) }
        }
    }
}
