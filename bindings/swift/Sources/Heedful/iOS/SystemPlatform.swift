#if os(iOS)
import AVFoundation
import UIKit
import UserNotifications

/// iOS itself. What to show, and how loudly, has been decided by the session.
final class SystemPlatform: Platform {
    private let allowed = Locked(true)
    private let charge = Locked<Int32?>(nil)

    var canNotify: Bool { allowed.value }
    var batteryPercent: Int32? { charge.value }

    /// Reads again what iOS tells only asynchronously, or only on the main actor.
    func refresh() {
        UNUserNotificationCenter.current().getNotificationSettings { [allowed] settings in
            allowed.value = settings.authorizationStatus == .authorized
        }
        Task { @MainActor [charge] in
            let device = UIDevice.current
            device.isBatteryMonitoringEnabled = true
            charge.value = device.batteryState == .unplugged ? Int32(device.batteryLevel * 100) : nil
        }
    }

    func askForMicrophone() async -> Bool { await AVCaptureDevice.requestAccess(for: .audio) }

    func askToNotify() async {
        let center = UNUserNotificationCenter.current()
        allowed.value = (try? await center.requestAuthorization(options: [.alert, .sound])) ?? false
        let others = await center.notificationCategories().filter { !$0.identifier.hasPrefix("heedful.") }
        let own = (1...NoticeAction.allCases.count).map { count in
            let actions = NoticeAction.allCases.prefix(count).map(Self.button)
            return UNNotificationCategory(identifier: "heedful.\(count)", actions: actions, intentIdentifiers: [])
        }
        center.setNotificationCategories(others.union(own))
    }

    func microphone(allowingSounds: Bool) -> any Microphone { EngineMicrophone(allowingSounds: allowingSounds) }

    func keepingAwake(_ work: @Sendable () async -> Void) async {
        let task = await BackgroundTask()
        await work()
        await task.end()
    }

    func show(_ notice: Notice) {
        let content = UNMutableNotificationContent()
        content.title = notice.title
        content.body = notice.text
        content.categoryIdentifier = "heedful.\(notice.actions.count)"
        content.userInfo = ["alert": notice.alert?.id, "episode": notice.alert?.episode].compactMapValues { $0 }
        let isLoud = notice.loudness == .alert || notice.loudness == .urgent
        content.interruptionLevel = isLoud ? .timeSensitive : .passive
        content.sound = isLoud ? .default : nil
        let center = UNUserNotificationCenter.current()
        var trigger: UNNotificationTrigger?
        if notice.delay > 0 {
            trigger = UNTimeIntervalNotificationTrigger(timeInterval: notice.delay, repeats: false)
            center.removeDeliveredNotifications(withIdentifiers: [notice.topic.identifier])
            // This one is postponed all the while that Heedful listens, which keeps these fresh too.
            refresh()
        }
        center.add(UNNotificationRequest(identifier: notice.topic.identifier, content: content, trigger: trigger))
    }

    func withdraw(_ topic: NoticeTopic) {
        let center = UNUserNotificationCenter.current()
        center.removePendingNotificationRequests(withIdentifiers: [topic.identifier])
        center.removeDeliveredNotifications(withIdentifiers: [topic.identifier])
    }

    private static func button(_ action: NoticeAction) -> UNNotificationAction {
        let title = actionLabel(action: action)
        // An app translates these in its own strings file.
        return UNNotificationAction(identifier: "\(action)", title: NSLocalizedString(title, comment: ""))
    }
}

@MainActor
private final class BackgroundTask {
    private var id = UIBackgroundTaskIdentifier.invalid

    init() {
        id = UIApplication.shared.beginBackgroundTask(withName: "Heedful") { [weak self] in self?.end() }
    }

    func end() {
        if id != .invalid { UIApplication.shared.endBackgroundTask(id) }
        id = .invalid
    }
}
#endif
