import Care
import SwiftUI

/// A scrolling screen with a title.
struct Page<Content: View>: View {
    let title: String
    var step: Int?
    @ViewBuilder let content: Content

    var body: some View {
        ScrollView {
            VStack(alignment: .leading, spacing: 16) {
                if let step { Note(words("step", step)) }
                Text(title).font(.largeTitle.bold()).accessibilityAddTraits(.isHeader)
                content
            }
            .frame(maxWidth: 640, alignment: .leading).padding()
        }
        .scrollDismissesKeyboard(.interactively)
        .navigationBarTitleDisplayMode(.inline)
    }
}

struct Panel<Content: View>: View {
    @ViewBuilder let content: Content

    var body: some View {
        VStack(alignment: .leading, spacing: 12) { content }
            .padding().frame(maxWidth: .infinity, alignment: .leading)
            .background(Color(.secondarySystemBackground), in: RoundedRectangle(cornerRadius: 14))
    }
}

struct Heading: View {
    let text: String
    init(_ text: String) { self.text = text }
    var body: some View { Text(text).font(.headline).accessibilityAddTraits(.isHeader) }
}

struct Note: View {
    let text: String
    init(_ text: String) { self.text = text }
    var body: some View { Text(text).font(.subheadline).foregroundColor(.secondary) }
}

/// A screen's one main action.
struct MainButton: View {
    let text: String
    let action: () -> Void

    var body: some View {
        Button(action: action) { Text(text).font(.headline).frame(maxWidth: .infinity, minHeight: 44) }
            .buttonStyle(.borderedProminent)
    }
}

struct SideButton: View {
    let text: String
    let action: () -> Void

    var body: some View { Button(text, action: action).frame(maxWidth: .infinity, minHeight: 44) }
}

struct SwitchLine: View {
    let text: String
    var detail: String?
    let isOn: Bool
    let set: (Bool) -> Void

    var body: some View {
        Toggle(isOn: Binding(get: { isOn }, set: { set($0) })) {
            VStack(alignment: .leading) {
                Text(text)
                if let detail { Note(detail) }
            }
        }
    }
}

struct LineButton: View {
    let text: String
    var detail: String?
    let action: () -> Void

    var body: some View {
        Button(action: action) {
            HStack {
                VStack(alignment: .leading) {
                    Text(text)
                    if let detail { Note(detail) }
                }
                Spacer()
                Image(systemName: "chevron.forward").accessibilityHidden(true)
            }
            .frame(minHeight: 44).contentShape(Rectangle())
        }
        .buttonStyle(.plain)
    }
}

struct Chips<Content: View>: View {
    @ScaledMetric private var width = 110.0
    @ViewBuilder let content: Content

    var body: some View { LazyVGrid(columns: [GridItem(.adaptive(minimum: width))], spacing: 8) { content } }
}

/// A chosen chip has a tick, as well as its colour.
struct Chip: View {
    let text: String
    let isChosen: Bool
    let action: () -> Void

    var body: some View {
        Button(action: action) {
            HStack(spacing: 4) {
                if isChosen { Image(systemName: "checkmark").accessibilityHidden(true) }
                Text(text)
            }
            .font(.subheadline).frame(maxWidth: .infinity, minHeight: 30)
        }
        .buttonStyle(.bordered).tint(isChosen ? Color.heedful : Color.secondary)
        .accessibilityAddTraits(isChosen ? .isSelected : [])
    }
}

/// Something that needs the caregiver, and perhaps the way to mend it.
struct ProblemView: View {
    let text: String
    var needsSettings = false

    var body: some View {
        VStack(alignment: .leading, spacing: 12) {
            Label(text, systemImage: "exclamationmark.triangle.fill")
            if needsSettings, let settings = URL(string: UIApplication.openSettingsURLString) {
                Link(words("open-phone-settings"), destination: settings)
            }
        }
        .padding().frame(maxWidth: .infinity, alignment: .leading)
        .background(Color.red.opacity(0.15), in: RoundedRectangle(cornerRadius: 14))
    }
}

/// A button that asks before it does what cannot be taken back.
struct DangerButton: View {
    let text: String
    let question: String
    let detail: String
    var confirm = words("erase-confirm")
    let action: () -> Void
    @State private var isAsking = false

    var body: some View {
        Button(text, role: .destructive) { isAsking = true }
            .frame(maxWidth: .infinity, minHeight: 44)
            .alert(question, isPresented: $isAsking) {
                Button(confirm, role: .destructive, action: action)
                Button(words("cancel"), role: .cancel) {}
            } message: {
                Text(detail)
            }
    }
}

/// It keeps its own text, so that a slow save never moves the cursor.
struct SavedField: View {
    let label: String
    @State var text: String
    let save: (String) -> Void

    var body: some View {
        TextField(label, text: $text, axis: .vertical).textFieldStyle(.roundedBorder).onChange(of: text, perform: save)
    }
}

/// A time of day, in minutes after midnight.
struct TimeLine: View {
    let text: String
    let minute: Int32
    let set: (Int32) -> Void

    var body: some View {
        let (hours, minutes) = Int(minute).quotientAndRemainder(dividingBy: 60)
        let date = Calendar.current.date(bySettingHour: hours, minute: minutes, second: 0, of: .now) ?? .now
        DatePicker(
            text, selection: Binding(get: { date }, set: { set($0.minuteOfDay) }), displayedComponents: .hourAndMinute)
    }
}

extension Date {
    var minuteOfDay: Int32 {
        Int32(Calendar.current.component(.hour, from: self) * 60 + Calendar.current.component(.minute, from: self))
    }
}

extension Color {
    static let heedful = Color(red: 0.13, green: 0.52, blue: 0.55)
}
