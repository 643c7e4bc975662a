import Care
import Heedful
import SwiftUI

/// A test cry shows that protest is detected. A voice from the child's place then shows that the phone is near enough.
struct CheckView: View {
    let firstRun: Bool
    @EnvironmentObject private var model: AppModel
    @State private var hasPlayed = false
    @State private var distance: HearingCheck?

    var body: some View {
        Page(title: words("check-title"), step: firstRun ? 3 : nil) {
            MicrophoneRefusal()
            if let distance {
                Watching(every: 0.1, read: { ($0.checkHearing(distance), $0.home.level) }, content: distanceProgress)
                    .id(ObjectIdentifier(distance))
                    .metering(model.care.session)
                    // The check stops with the screen, and the caregiver has walked away from it.
                    .onAppear { UIApplication.shared.isIdleTimerDisabled = true }
                    .onDisappear { UIApplication.shared.isIdleTimerDisabled = false }
            } else if hasPlayed {
                Watching(every: 0.1, read: { ($0.cryCheck ?? .notHeard, $0.home) }, content: cryProgress)
                    .metering(model.care.session)
            } else {
                Text(words("check-cry-text"))
                MainButton(text: words("check-cry-start"), action: play)
            }
            if firstRun { Button(words("check-skip"), action: model.goHome).frame(maxWidth: .infinity, minHeight: 44) }
        }
    }

    private func cryProgress(_ now: (result: CheckResult, home: HomeState)) -> some View {
        VStack(spacing: 16) {
            switch now.result {
            case .waiting: StatePanel(look: .starting, title: words("check-cry-waiting"), level: now.home.level)
            case .heard:
                StatePanel(look: .listening, title: words("check-cry-heard"), detail: now.home.input)
                Text(words("check-text"))
                MainButton(text: words("check-start")) { distance = HearingCheck() }
            case .notHeard:
                StatePanel(look: .cannotHear, title: words("check-cry-missed"), detail: words("check-cry-missed-text"))
                MainButton(text: words("check-cry-start"), action: play)
            }
        }
    }

    private func distanceProgress(_ now: (result: CheckResult, level: Float?)) -> some View {
        VStack(spacing: 16) {
            switch now.result {
            case .waiting: StatePanel(look: .starting, title: words("check-waiting"), level: now.level)
            case .heard:
                StatePanel(look: .listening, title: words("check-heard"), detail: words("check-heard-text"))
                MainButton(text: words("done"), action: model.goHome)
            case .notHeard:
                StatePanel(look: .cannotHear, title: words("check-faint"), detail: words("check-faint-text"))
                MainButton(text: words("check-again")) { distance = HearingCheck() }
            }
        }
    }

    private func play() {
        model.attempt {
            try await model.care.perform(.start)
            try await model.care.phone.playTestCry()
            hasPlayed = true
        }
    }
}
