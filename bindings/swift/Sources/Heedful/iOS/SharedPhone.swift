#if os(iOS)
import UIKit
import UserNotifications

extension HeedfulPhone {
    /// The app's one phone. Use it first while the app launches, so that it gets a button press that woke the app.
    ///
    /// A resource named `heedful-model.safetensors` in the app's bundle takes the embedded model's place.
    public static let shared = system {
        let own = Bundle.main.path(forResource: "heedful-model", ofType: "safetensors")
        return try own.map { try Model.fromFile(path: $0) } ?? Model.embedded()
    }

    /// In place of ``shared``, for a model from elsewhere. Call it once.
    ///
    /// It becomes the notification center's delegate, unless the app has one. That must then call ``handle(_:done:)``.
    public static func system(model: @escaping @Sendable () throws -> Model) -> HeedfulPhone {
        useLanguageOfApp()
        let platform = SystemPlatform()
        let folder = URL.applicationSupportDirectory.appending(path: "Heedful")
        let phone = HeedfulPhone(folder: folder, platform: platform, model: model)
        let center = UNUserNotificationCenter.current()
        NotificationDelegate.shared.phone.value = phone
        if center.delegate == nil { center.delegate = NotificationDelegate.shared }
        Task { @MainActor in
            platform.audio.followApp {
                platform.refresh()
                phone.session.retryMicrophone()
            }
        }
        DispatchQueue.global().async { phone.session.showWarnings() }
        return phone
    }

    /// Acts on a response, if it is to one of Heedful's notifications. Either way it calls `done`, on the main actor.
    public func handle(_ response: UNNotificationResponse, done: @escaping () -> Void) {
        let request = response.notification.request
        let topic = NoticeTopic(identifier: request.identifier)
        let action = NoticeAction.allCases.first { "\($0)" == response.actionIdentifier }
        let alertId = request.content.userInfo["alert"] as? String
        let episodeId = request.content.userInfo["episode"] as? String
        let done = Locked(done)
        Task { @MainActor in
            // A failed resume stays on show as a warning in the session's state.
            if let topic { try? await respond(action, to: topic, alertId: alertId, episodeId: episodeId) }
            done.value()
        }
    }
}

/// A faulty translation must not keep Heedful from listening, so then it stays English.
private func useLanguageOfApp() {
    let hours = DateFormatter.dateFormat(fromTemplate: "j", options: 0, locale: .current) ?? ""
    setTwelveHourClock(twelveHours: hours.contains("a"))
    guard let file = Bundle.main.url(forResource: "Heedful", withExtension: "ftl") else { return }
    let language = Bundle.main.preferredLocalizations.first ?? "en"
    do {
        try setCatalogue(language: language, source: String(contentsOf: file, encoding: .utf8))
    } catch {
        NSLog("Heedful: %@", error.localizedDescription)
    }
}

private final class NotificationDelegate: NSObject, UNUserNotificationCenterDelegate, Sendable {
    static let shared = NotificationDelegate()
    let phone = Locked<HeedfulPhone?>(nil)

    // Without this, iOS shows nothing while the app is in front.
    func userNotificationCenter(
        _ center: UNUserNotificationCenter, willPresent notification: UNNotification,
        withCompletionHandler completionHandler: @escaping (UNNotificationPresentationOptions) -> Void
    ) {
        let passive = notification.request.content.interruptionLevel == .passive
        completionHandler(passive ? [.list] : [.list, .banner, .sound])
    }

    func userNotificationCenter(
        _ center: UNUserNotificationCenter, didReceive response: UNNotificationResponse,
        withCompletionHandler completionHandler: @escaping () -> Void
    ) {
        guard let phone = phone.value else { return completionHandler() }
        phone.handle(response, done: completionHandler)
    }
}
#endif
