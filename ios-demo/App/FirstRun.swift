import Care
import Heedful
import SwiftUI
import UniformTypeIdentifiers

struct WelcomeView: View {
    @EnvironmentObject private var model: AppModel
    @State private var isPicking = false

    var body: some View {
        Page(title: words("welcome-title"), step: 1) {
            AboutText()
            MainButton(text: words("welcome-agree")) { model.stack = [.placement(firstRun: true)] }
            Button(words("welcome-import")) { isPicking = true }.frame(maxWidth: .infinity, minHeight: 44)
        }
        .fileImporter(isPresented: $isPicking, allowedContentTypes: [.data]) { picked in
            model.attempt {
                let file = try picked.get()
                let isScoped = file.startAccessingSecurityScopedResource()
                defer { if isScoped { file.stopAccessingSecurityScopedResource() } }
                try await model.care.run { try $0.importTransfer(from: file) }
                model.stack = [.placement(firstRun: true)]
            }
        }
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
    @EnvironmentObject private var model: AppModel

    var body: some View {
        Page(title: words("place-title"), step: firstRun ? 2 : nil) {
            Panel {
                LineButton(text: words("place-with-child"), detail: words("place-with-child-text")) { place(true) }
            }
            Panel { LineButton(text: words("place-with-me"), detail: words("place-with-me-text")) { place(false) } }
        }
    }

    private func place(_ withChild: Bool) {
        model.attempt {
            if try await model.care.place(withChild: withChild) {
                model.stack = firstRun ? [.check(firstRun: true)] : []
            } else {
                model.stack.append(.pairing(staysWithChild: true, firstRun: firstRun))
            }
        }
    }
}

struct UnreadableView: View {
    let isTooNew: Bool
    @EnvironmentObject private var model: AppModel

    var body: some View {
        Page(title: words("damaged-title")) {
            if isTooNew { ProblemView(text: words("too-new-text")) } else { Text(words("damaged-text")) }
            MainButton(text: words("damaged-action")) { model.act { try $0.eraseSetup() } }
        }
    }
}
