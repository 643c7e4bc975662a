package org.heedful.demo.screens

import org.heedful.Route
import org.heedful.RouteKind
import org.heedful.ntfyAdvice
import org.heedful.randomTopic

internal val ABOUT = listOf(
    Row.Text("Heedful listens for crying, screaming and shouting, and tells you when your child may need support."),
    Row.Heading("What is kept"),
    Row.Text(
        "No audio is ever stored or sent. This phone keeps when each episode happened, how long and loud it was, " +
            "a few numbers that describe its sound, and your notes. They stay out of backups, and you can erase " +
            "them. If you add a second phone, the words and time of each alert pass through a server.",
    ),
    Row.Heading("What it can get wrong"),
    Row.Text(
        "The model learned mostly from infants, and has not been tested on autistic children. It will miss some " +
            "distress and raise some false alarms. It cannot tell who made a sound, or notice silent distress.",
    ),
    Row.Heading("It does not replace supervision"),
    Row.Text("Heedful is not a medical or emergency device. No alert does not mean that all is well."),
)

internal class Welcome(app: CareApp) : Screen("Welcome to Heedful", app) {
    override fun rows() = ABOUT + Row.Button("I understand") { app.open(Placement(app)) }
}

internal class About(app: CareApp) : Screen("About Heedful", app) {
    override fun rows() = ABOUT
}

internal class Placement(app: CareApp) : Screen("Where will this phone be?", app) {
    override fun rows() = listOf(
        Row.Text(
            "A sudden sound can make overload worse. If this phone stays with your child, Heedful makes no sound " +
                "or vibration on it, and alerts go to a second phone. Silence its calls and other apps yourself.",
        ),
        Row.Button("It stays with my child") { app.open(SecondPhone(app, staysWithChild = true)) },
        Row.Button("It stays with me") {
            session.configure(session.setup.copy(staysWithChild = false))
            app.goHome()
        },
    )
}

/** Nothing is saved until a test alert has been seen on the other phone. */
internal class SecondPhone(app: CareApp, private val staysWithChild: Boolean) : Screen("The second phone", app) {
    private val saved = session.setup.routes.find { it.kind == RouteKind.NTFY }
    private val topic = saved?.url?.substringAfterLast('/') ?: randomTopic()
    private var server = saved?.url?.substringBeforeLast('/') ?: "https://ntfy.sh"
    private var token = saved?.token.orEmpty()
    private var tested: Route? = null
    private val route get() = Route(RouteKind.NTFY, "${server.trim().trimEnd('/')}/$topic", token.ifBlank { null })

    override fun rows() = buildList {
        add(Row.Text("On the second phone, install the ntfy app and subscribe to this topic:"))
        add(Row.Text(topic))
        add(Row.Text("Anyone who knows the topic can read the alerts, so share it only with those who should."))
        add(Row.Button("Share the topic") { phone.shareText(route.url) })
        add(Row.Text(ntfyAdvice()))
        add(Row.Field("Server", server, entry = Row.Entry.ADDRESS) { server = it })
        add(Row.Field("Access token, if the server needs one", token, entry = Row.Entry.SECRET) { token = it })
        add(Row.Button("Send a test alert", ::test))
        if (tested == route) {
            add(Row.Text("The server has taken the test alert. Did the second phone show it?", Row.Tone.STATUS))
            add(Row.Button("Yes, it arrived", ::save))
        }
    }

    private fun test() {
        tested = null
        tested = route.also(session::checkRoute)
    }

    private fun save() {
        session.configure(session.setup.copy(routes = listOf(route), staysWithChild = staysWithChild))
        app.goHome()
    }
}
