package org.heedful.demo.screens

import org.heedful.AlertSettings
import org.heedful.AlertStage
import org.heedful.QuietHours
import org.heedful.Sensitivity
import org.heedful.Session
import org.heedful.defaultMessage

private val SENSITIVITIES = mapOf(
    Sensitivity.LOW to "Low: fewer false alarms, more misses",
    Sensitivity.MEDIUM to "Medium",
    Sensitivity.HIGH to "High: fewer misses, more false alarms",
)

private val STAGES = mapOf(
    AlertStage.SUSTAINED to "When crying or shouting lasts",
    AlertStage.REPEATED to "After several short cries",
    AlertStage.SCREAM to "After a scream or shout",
    AlertStage.ONGOING to "When it goes on",
    AlertStage.UNACKNOWLEDGED to "When nobody has answered",
    AlertStage.CALM to "When it has been quiet again",
)

private fun Session.change(change: AlertSettings.() -> AlertSettings) =
    configure(setup.run { copy(settings = settings.change()) })

internal class Settings(app: CareApp) : Screen("Settings", app) {
    override fun rows() = buildList {
        val setup = session.setup
        add(
            choice("Sensitivity", SENSITIVITIES, setup.settings.sensitivity) {
                session.change { copy(sensitivity = it) }
            },
        )
        addAll(quietHours(setup.settings.quietHours))
        add(Row.Button("Your own messages") { app.open(Messages(app)) })
        add(Row.Heading("Phones"))
        if (session.state.listening) {
            add(Row.Text("Stop listening to change these."))
        } else {
            add(Row.Button("Where this phone stays") { app.open(Placement(app)) })
            add(Row.Button("Set up a second phone") { app.open(SecondPhone(app, setup.staysWithChild)) })
            if (setup.routes.isNotEmpty()) {
                add(Row.Button("Remove the second phone") { session.configure(setup.copy(routes = emptyList())) })
            }
            if (phone.hasNativeCapture || setup.nativeCapture) {
                add(
                    Row.Toggle("Capture through Oboe", setup.nativeCapture) {
                        session.configure(session.setup.copy(nativeCapture = it))
                    },
                )
            }
        }
        add(Row.Heading("Privacy"))
        add(Row.Button("About Heedful") { app.open(About(app)) })
        add(Row.Button("Erase everything") { app.open(Erase(app)) })
    }

    private fun quietHours(hours: QuietHours?) = buildList {
        fun set(next: QuietHours?) = session.change { copy(quietHours = next) }
        add(Row.Toggle("Quiet hours", hours != null) { set(if (it) QuietHours(22 * 60, 7 * 60) else null) })
        if (hours != null) {
            add(Row.Time("From", hours.fromMinute) { set(hours.copy(fromMinute = it)) })
            add(Row.Time("Until", hours.untilMinute) { set(hours.copy(untilMinute = it)) })
            add(Row.Text("You are still alerted after a minute of protest, or if Heedful cannot hear."))
        }
    }
}

internal class Messages(app: CareApp) : Screen("Your own messages", app) {
    override fun rows() = listOf(Row.Text("Write what helps your child. An empty field keeps the usual words.")) +
        STAGES.map { (stage, label) ->
            Row.Field(label, session.setup.settings.messages[stage].orEmpty(), defaultMessage(stage)) {
                session.change { copy(messages = if (it.isBlank()) messages - stage else messages + (stage to it)) }
            }
        }
}

internal class Erase(app: CareApp) : Screen("Erase everything?", app) {
    override fun rows() = listOf(
        Row.Text("This stops listening, and erases the history, notes, lessons and settings. It cannot be undone."),
        Row.Button("Keep everything", app::back),
        Row.Button("Erase it all for good") {
            session.eraseEverything()
            phone.eraseSharedFiles()
            app.goHome()
        },
    )
}
