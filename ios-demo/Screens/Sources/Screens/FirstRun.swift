import Foundation
import Heedful

struct About: Screen {
    let isFirstRun: Bool
    var title: String { isFirstRun ? "Welcome to Heedful" : "About Heedful" }

    func rows(_ app: CareApp) -> [Row] {
        let rows: [Row] = [
            .text(
                "Heedful listens for crying, screaming and shouting, and tells you when your child may need support."),
            .heading("What is kept"),
            .text(
                """
                No audio is ever stored or sent. This phone keeps when each episode happened, how long and loud it \
                was, a few numbers that describe its sound, and your notes. They stay out of backups, and you can \
                erase them. If you add a second phone, the words and time of each alert pass through a server.
                """),
            .heading("What it can get wrong"),
            .text(
                """
                The model learned mostly from infants, and has not been tested on autistic children. It will miss \
                some distress and raise some false alarms. It cannot tell who made a sound, or notice silent distress.
                """),
            .heading("It does not replace supervision"),
            .text("Heedful is not a medical or emergency device. No alert does not mean that all is well."),
        ]
        return isFirstRun ? rows + [app.link("I understand") { Placement() }] : rows
    }
}

struct Placement: Screen {
    let title = "Where will this phone be?"

    func rows(_ app: CareApp) -> [Row] {
        [
            .text(
                """
                A sudden sound can make overload worse. If this phone stays with your child, Heedful makes no sound \
                or vibration on it, and alerts go to a second phone. Silence its calls and other apps yourself.
                """),
            app.link("It stays with my child") { try SecondPhone(app.session.setup, staysWithChild: true) },
            .button("It stays with me") {
                try app.session.configure { $0.staysWithChild = false }
                app.goHome()
            },
        ]
    }
}

/// Nothing is saved until a test alert has been seen on the other phone.
final class SecondPhone: Screen {
    let title = "The second phone"
    private let staysWithChild: Bool
    private let topic: String
    private var server: String
    private var token: String
    private var tested: Route?

    init(_ setup: Setup, staysWithChild: Bool) throws {
        let saved = setup.routes.first { $0.kind == .ntfy }
        let parts = saved?.url.components(separatedBy: "/")
        topic = try parts?.last ?? randomTopic()
        server = parts?.dropLast().joined(separator: "/") ?? "https://ntfy.sh"
        token = saved?.token ?? ""
        self.staysWithChild = staysWithChild
    }

    private var route: Route {
        let base = server.trimmingCharacters(in: CharacterSet.whitespacesAndNewlines.union(["/"]))
        return Route(kind: .ntfy, url: "\(base)/\(topic)", token: token.isEmpty ? nil : token)
    }

    func rows(_ app: CareApp) -> [Row] {
        var rows: [Row] = [
            .text("On the second phone, install the ntfy app and subscribe to this topic:"),
            .text(topic),
            .text("Anyone who knows the topic can read the alerts, so share it only with those who should."),
            .button("Share the topic") { app.view.yield(.shareText(self.route.url)) },
            .text(ntfyAdvice()),
            .field("Server", initial: server, hint: "", entry: .address) { self.server = $0 },
            .field("Access token, if the server needs one", initial: token, hint: "", entry: .secret) {
                self.token = $0
            },
            .button("Send a test alert") { try await self.test(app) },
        ]
        if tested == route {
            rows.append(.text("The server has taken the test alert. Did the second phone show it?", .status))
            rows.append(.button("Yes, it arrived") { try self.save(app) })
        }
        return rows
    }

    private func test(_ app: CareApp) async throws {
        let route = route
        tested = nil
        try await app.session.checkRoute(route)
        tested = route
    }

    private func save(_ app: CareApp) throws {
        try app.session.configure { ($0.routes, $0.staysWithChild) = ([route], staysWithChild) }
        app.goHome()
    }
}
