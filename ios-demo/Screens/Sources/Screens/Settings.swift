import Foundation
import Heedful

struct Settings: Screen {
    private static let sensitivities: [(Sensitivity, String)] = [
        (.low, "Low: fewer false alarms, more misses"),
        (.medium, "Medium"),
        (.high, "High: fewer misses, more false alarms"),
    ]

    let title = "Settings"

    func rows(_ app: CareApp) throws -> [Row] {
        let (session, setup) = (app.session, try app.session.setup)
        var rows: [Row] = [
            .pick("Sensitivity", Self.sensitivities, setup.settings.sensitivity) { chosen in
                try session.configure { $0.settings.sensitivity = chosen }
            }
        ]
        rows += quietHours(setup.settings.quietHours, session)
        rows += [app.link("Your own messages") { Messages() }, .heading("Phones")]
        rows += session.state.isListening ? [.text("Stop listening to change these.")] : phones(setup, app)
        return rows + [
            .heading("Privacy"),
            app.link("About Heedful") { About(isFirstRun: false) },
            app.link("Erase everything") { Erase() },
        ]
    }

    private func quietHours(_ hours: QuietHours?, _ session: Session) -> [Row] {
        let toggle = Row.toggle("Quiet hours", hours != nil) { on in
            try session.configure {
                $0.settings.quietHours = on ? QuietHours(fromMinute: 22 * 60, untilMinute: 7 * 60) : nil
            }
        }
        guard let hours else { return [toggle] }
        return [
            toggle,
            .time("From", minute: Int(hours.fromMinute)) { minute in
                try session.configure { $0.settings.quietHours?.fromMinute = Int32(minute) }
            },
            .time("Until", minute: Int(hours.untilMinute)) { minute in
                try session.configure { $0.settings.quietHours?.untilMinute = Int32(minute) }
            },
            .text("You are still alerted after a minute of protest, or if Heedful cannot hear."),
        ]
    }

    private func phones(_ setup: Setup, _ app: CareApp) -> [Row] {
        let rows = [
            app.link("Where this phone stays") { Placement() },
            app.link("Set up a second phone") { try SecondPhone(setup, staysWithChild: setup.staysWithChild) },
        ]
        if setup.routes.isEmpty { return rows }
        return rows + [.button("Remove the second phone") { try app.session.configure { $0.routes = [] } }]
    }
}

struct Messages: Screen {
    private static let stages: [(AlertStage, String)] = [
        (.sustained, "When crying or shouting lasts"),
        (.repeated, "After several short cries"),
        (.scream, "After a scream or shout"),
        (.ongoing, "When it goes on"),
        (.unacknowledged, "When nobody has answered"),
        (.calm, "When it has been quiet again"),
    ]

    let title = "Your own messages"

    func rows(_ app: CareApp) throws -> [Row] {
        let messages = try app.session.setup.settings.messages
        let fields = Self.stages.map { stage, label in
            Row.field(label, initial: messages[stage] ?? "", hint: defaultMessage(stage: stage), entry: .prose) {
                typed in
                try app.session.configure {
                    $0.settings.messages[stage] = typed.allSatisfy(\.isWhitespace) ? nil : typed
                }
            }
        }
        return [.text("Write what helps your child. An empty field keeps the usual words.")] + fields
    }
}

struct Erase: Screen {
    let title = "Erase everything?"

    func rows(_ app: CareApp) -> [Row] {
        [
            .text("This stops listening, and erases the history, notes, lessons and settings. It cannot be undone."),
            .button("Keep everything") { app.back() },
            .button("Erase it all for good") {
                await app.phone.stop()
                try app.session.eraseEverything()
                try app.eraseExports()
                app.goHome()
            },
        ]
    }
}
