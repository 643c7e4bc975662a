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

struct CheckView: View {
    let firstRun: Bool
    @EnvironmentObject private var model: AppModel
    @State private var check: HearingCheck?

    var body: some View {
        Page(title: words("check-title"), step: firstRun ? 3 : nil) {
            Text(words("check-text"))
            MicrophoneRefusal()
            if let check {
                Watching(every: 0.1, read: { ($0.checkHearing(check), $0.home.level) }, content: progress)
                    .metering(model.care.session)
                    // The check stops with the screen, and the caregiver has walked away from it.
                    .onAppear { UIApplication.shared.isIdleTimerDisabled = true }
                    .onDisappear { UIApplication.shared.isIdleTimerDisabled = false }
            } else {
                MainButton(text: words("check-start"), action: begin)
            }
            if firstRun { Button(words("check-skip"), action: model.goHome).frame(maxWidth: .infinity, minHeight: 44) }
        }
    }

    private func progress(_ now: (result: CheckResult, level: Float?)) -> some View {
        VStack(spacing: 16) {
            switch now.result {
            case .waiting: StatePanel(look: .starting, title: words("check-waiting"), level: now.level)
            case .heard:
                StatePanel(look: .listening, title: words("check-heard"), detail: words("check-heard-text"))
                MainButton(text: words("done"), action: model.goHome)
            case .notHeard:
                StatePanel(look: .cannotHear, title: words("check-faint"), detail: words("check-faint-text"))
                MainButton(text: words("check-again"), action: begin)
            }
        }
    }

    private func begin() {
        model.attempt {
            try await model.care.perform(.start)
            check = HearingCheck()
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
