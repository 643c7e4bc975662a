import Heedful

func listen(to microphone: any Microphone, tell: (String) -> Void) async throws {
    for try await event in Listener(microphone).events() {
        switch event {
        case .distress: tell("A child may need you")
        case .healthChanged(_, let hears): tell(hears ? "Listening" : "Cannot hear")
        default: break
        }
    }
}

func listen(on phone: HeedfulPhone) async throws {
    let events = phone.session.events()
    // Alerts ring on this phone, unless it stays with the child. Then they need a second phone.
    try await phone.start(staysWithChild: false)  // Asks for permissions.
    for await case .alertRaised(let alert) in events {
        print(alert.title)
    }
}

func leaveWithChild(_ session: Session, server: String) async throws -> Route {
    let route = Route(kind: .ntfy, url: "\(server)/\(try randomTopic())")
    try await session.checkRoute(route)  // Sends a test alert, or throws with the reason.
    try session.configure { ($0.routes, $0.staysWithChild) = ([route], true) }
    return route
}
