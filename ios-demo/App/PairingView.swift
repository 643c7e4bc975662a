import Care
import Heedful
import SwiftUI

struct PairingView: View {
    /// It keeps its own text, so that the way through the model never moves the cursor.
    @State var form: PairingForm
    /// Nil while the form holds no usable address. A test then says why.
    let pairing: Pairing?
    let withChild: Bool
    let firstRun: Bool
    let send: Send

    var body: some View {
        let kind = form.isIphone ? "iphone" : "android"
        Page(title: words("pair-title"), step: firstRun ? 2 : nil) {
            Chips {
                Chip(text: words("pair-iphone"), isChosen: form.isIphone) { form.isIphone = true }
                Chip(text: words("pair-android"), isChosen: !form.isIphone) { form.isIphone = false }
            }
            Text(words("pair-steps-\(kind)"))
            if let pairing { QrCodeView(rows: pairing.code).frame(maxWidth: .infinity) }
            Note(words("pair-name"))
            Text(form.topic).font(.body.monospaced()).textSelection(.enabled)
            Note(words("pair-secret"))
            Panel { serverFields }
            Panel {
                Heading(words("pair-night-title"))
                Note(words("pair-night-\(kind)"))
            }
            ringTest
        }
        .onChange(of: form) { send(.editPairing($0)) }
    }

    @ViewBuilder private var serverFields: some View {
        Toggle(words("pair-own-server"), isOn: $form.hasOwnServer)
        if form.hasOwnServer {
            TextField(words("pair-server"), text: $form.server)
                .keyboardType(.URL).textInputAutocapitalization(.never).autocorrectionDisabled()
            SecureField(words("pair-token"), text: $form.token)
        }
    }

    @ViewBuilder private var ringTest: some View {
        if let problem = pairing?.problem { ProblemView(text: problem) }
        Text(pairing?.prompt ?? words("pair-lock"))
        if pairing?.isAsking == true {
            MainButton(text: words("pair-arrived")) { answer(rang: true) }
            SideButton(text: words("pair-silent")) { answer(rang: false) }
        } else {
            MainButton(text: words(pairing?.isUrgent == true ? "pair-test-urgent" : "pair-test")) {
                send(.sendRingTest)
            }
        }
    }

    private func answer(rang: Bool) { send(.answerRingTest(rang: rang, staysWithChild: withChild, firstRun: firstRun)) }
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
