import Care
import Heedful
import SwiftUI

struct TeachView: View {
    @EnvironmentObject private var model: AppModel

    var body: some View {
        Page(title: words("settings-teach")) {
            Text(words("teach-text"))
            Text(words("teach-answers"))
            Panel {
                learn(words("teach-protest"), .protest, minutes: 1)
                learn(words("teach-happy"), .happy, minutes: 1)
                learn(words("teach-home"), .home, minutes: 5)
            }
            Heading(words("teach-learned"))
            Watching(every: 10, read: { try $0.storage.profile.lessons() }) { lessons in
                VStack(alignment: .leading, spacing: 8) {
                    ForEach(lessons, id: \.id) { Text($0.title) }
                    if lessons.isEmpty {
                        Text(words("teach-nothing"))
                    } else {
                        Button(words("teach-undo")) { model.act { _ = try $0.storage.profile.undo() } }
                    }
                }
            }
            DangerButton(
                text: words("teach-forget"), question: words("teach-forget-question"),
                detail: words("teach-forget-text")
            ) { model.act { try $0.storage.profile.reset() } }
        }
    }

    private func learn(_ text: String, _ sound: LessonSound, minutes: Double) -> some View {
        LineButton(text: text) { model.act { _ = try $0.learn(sound, fromLast: minutes * 60) } }
    }
}
