import Care
import Heedful
import SwiftUI

/// Nothing is saved until both test alerts have rung on the other phone.
struct PairingView: View {
    let staysWithChild: Bool
    let firstRun: Bool

    @EnvironmentObject private var model: AppModel
    @State private var topic = (try? randomTopic()) ?? ""
    @State private var isIphone = true
    @State private var hasOwnServer = false
    @State private var server = "https://"
    @State private var token = ""

    private func current() throws -> Pairing {
        try pairing(
            server: hasOwnServer ? server : "https://ntfy.sh", topic: topic, token: hasOwnServer ? token : "",
            forIphone: isIphone)
    }

    var body: some View {
        let kind = isIphone ? "iphone" : "android"
        let shown = try? current()
        Page(title: words("pair-title"), step: firstRun ? 2 : nil) {
            Chips {
                Chip(text: words("pair-iphone"), isChosen: isIphone) { isIphone = true }
                Chip(text: words("pair-android"), isChosen: !isIphone) { isIphone = false }
            }
            Text(words("pair-steps-\(kind)"))
            if let shown { QrCodeView(rows: shown.code).frame(maxWidth: .infinity) }
            Note(words("pair-name"))
            Text(topic).font(.body.monospaced()).textSelection(.enabled)
            Note(words("pair-secret"))
            Panel { serverFields }
            Panel {
                Heading(words("pair-night-title"))
                Note(words("pair-night-\(kind)"))
            }
            RingingTest(route: { try current().route }, passed: save).id([shown?.route.url, shown?.route.token])
        }
    }

    @ViewBuilder private var serverFields: some View {
        Toggle(words("pair-own-server"), isOn: $hasOwnServer)
        if hasOwnServer {
            TextField(words("pair-server"), text: $server)
                .keyboardType(.URL).textInputAutocapitalization(.never).autocorrectionDisabled()
            SecureField(words("pair-token"), text: $token)
        }
    }

    private func save(_ route: Route) {
        model.attempt {
            try await model.care.pair(route, staysWithChild: staysWithChild)
            model.stack = firstRun ? [.check(firstRun: true)] : []
        }
    }
}

/// Sends a first alert and then an urgent one, and asks whether each rang.
private struct RingingTest: View {
    let route: () throws -> Route
    let passed: (Route) -> Void

    @EnvironmentObject private var model: AppModel
    @State private var isUrgent = false
    @State private var wasSilent = false
    @State private var sent: Route?

    var body: some View {
        if let sent {
            Text(words("pair-sent"))
            MainButton(text: words("pair-arrived")) { if isUrgent { passed(sent) } else { answer(rang: true) } }
            Button(words("pair-silent")) { answer(rang: false) }.frame(maxWidth: .infinity, minHeight: 44)
        } else {
            if wasSilent { ProblemView(text: words("pair-silent-text")) }
            Text(words(isUrgent ? "pair-lock-again" : "pair-lock"))
            MainButton(text: words(isUrgent ? "pair-test-urgent" : "pair-test"), action: send)
        }
    }

    private func answer(rang: Bool) { (isUrgent, wasSilent, sent) = (rang, !rang, nil) }

    private func send() {
        model.attempt {
            let tested = try route()
            try await model.care.session.checkRoute(tested, isUrgent: isUrgent)
            sent = tested
        }
    }
}

/// Black on white in any theme, as scanners expect.
private struct QrCodeView: View {
    let rows: [[Bool]]

    var body: some View {
        let module = CGFloat(240 / rows.count)
        Path { path in
            for (y, row) in rows.enumerated() {
                for x in row.indices where row[x] {
                    path.addRect(CGRect(x: CGFloat(x) * module, y: CGFloat(y) * module, width: module, height: module))
                }
            }
        }
        .fill(Color.black)
        .frame(width: module * CGFloat(rows.count), height: module * CGFloat(rows.count)).background(Color.white)
        .accessibilityLabel(words("pair-code"))
    }
}
