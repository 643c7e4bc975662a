import Care
import Heedful
import SwiftUI

@main
struct DemoApp: App {
    // Made while the app launches, so that Heedful gets a button press that woke it.
    private let care = Care(
        phone: .shared, exports: URL.temporaryDirectory.appending(path: "exports"),
        dailyCopy: URL.applicationSupportDirectory.appending(path: "daily-copy"))

    init() {
        // Listening keeps the process alive, so this goes on in the background too.
        Task.detached { [care] in await care.keepDailyCopy() }
        // For a script that starts the app on a simulator and cannot tap.
        if CommandLine.arguments.contains("--play-demo") {
            Task.detached {
                let session = HeedfulPhone.shared.session
                let events = session.events()
                try session.playDemo()
                for await case .alertRaised(let alert) in events { NSLog("Heedful alert: %@", alert.title) }
            }
        }
    }

    var body: some Scene {
        WindowGroup { RootView(model: Model(care: care)) }
    }
}
