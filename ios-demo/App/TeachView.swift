import Care
import Heedful
import SwiftUI

struct TeachView: View {
    let lessons: Result<[String], any Error>
    let send: Send

    var body: some View {
        Page(title: words("settings-teach")) {
            Text(words("teach-text"))
            Text(words("teach-answers"))
            Panel {
                LineButton(text: words("teach-protest")) { send(.learn(.protest)) }
                LineButton(text: words("teach-happy")) { send(.learn(.happy)) }
                LineButton(text: words("teach-home")) { send(.learn(.home)) }
            }
            Heading(words("teach-learned"))
            switch lessons {
            case .failure(let error): ProblemView(text: explain(error))
            case .success(let titles) where titles.isEmpty: Text(words("teach-nothing"))
            case .success(let titles):
                Text(titles.joined(separator: "\n"))
                Button(words("teach-undo")) { send(.undoLesson) }
            }
            DangerButton(
                text: words("teach-forget"), question: words("teach-forget-question"),
                detail: words("teach-forget-text")
            ) { send(.forgetLessons) }
        }
    }
}
