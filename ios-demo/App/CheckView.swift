import Care
import Heedful
import SwiftUI

/// A test cry shows that protest is detected. A voice from the child's place then shows that the phone is near enough.
struct CheckView: View {
    let checks: Checks
    let wasRefused: Bool
    let firstRun: Bool
    let send: Send

    var body: some View {
        Page(title: words("check-title"), step: firstRun ? 3 : nil) {
            if wasRefused { ProblemView(text: words("home-not-allowed"), needsSettings: true) }
            if let distance = checks.distance {
                VStack(spacing: 16) { progress(distance: distance) }
                    // The caregiver has walked away from the phone, and comes back to read the result.
                    .onAppear { UIApplication.shared.isIdleTimerDisabled = true }
                    .onDisappear { UIApplication.shared.isIdleTimerDisabled = false }
            } else if let cry = checks.cry {
                progress(cry: cry)
            } else {
                Text(words("check-cry-text"))
                MainButton(text: words("check-cry-start")) { send(.playTestCry) }
            }
            if firstRun { SideButton(text: words("check-skip")) { send(.goHome) } }
        }
    }

    @ViewBuilder
    private func progress(cry: CheckResult) -> some View {
        switch cry {
        case .waiting: StatePanel(look: .starting, title: words("check-cry-waiting"), level: checks.home.level)
        case .heard:
            StatePanel(look: .listening, title: words("check-cry-heard"), detail: checks.home.input)
            Text(words("check-text"))
            MainButton(text: words("check-start")) { send(.checkDistance) }
        case .notHeard:
            StatePanel(look: .cannotHear, title: words("check-cry-missed"), detail: words("check-cry-missed-text"))
            MainButton(text: words("check-cry-start")) { send(.playTestCry) }
        }
    }

    @ViewBuilder
    private func progress(distance: CheckResult) -> some View {
        switch distance {
        case .waiting: StatePanel(look: .starting, title: words("check-waiting"), level: checks.home.level)
        case .heard:
            StatePanel(look: .listening, title: words("check-heard"), detail: words("check-heard-text"))
            MainButton(text: words("done")) { send(.goHome) }
        case .notHeard:
            StatePanel(look: .cannotHear, title: words("check-faint"), detail: words("check-faint-text"))
            MainButton(text: words("check-again")) { send(.checkDistance) }
        }
    }
}
