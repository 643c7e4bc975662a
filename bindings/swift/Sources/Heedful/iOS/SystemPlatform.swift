#if os(iOS)
import AVFoundation
import UIKit
import UserNotifications

/// iOS itself. What to show, and how loudly, has been decided by the session.
final class SystemPlatform: Platform {
    let audio = SystemAudio()
    private let ringer: Ringer
    private let allowedSound = Locked(true)
    private let allowed = Locked(true)
    private let allowedCritical = Locked(false)
    private let charge = Locked<Int32?>(nil)

    init() { ringer = Ringer(audio) }

    var isInForeground: Bool { audio.isInForeground }
    // During a call the audio session is silent, so the notification must be able to sound too.
    var isMuted: Bool { !allowedCritical.value && (audio.isMuted || !allowedSound.value) }
    var canNotify: Bool { allowed.value }
    var batteryPercent: Int32? { charge.value }

    /// Reads again what iOS tells only asynchronously, or only on the main actor.
    func refresh() {
        UNUserNotificationCenter.current().getNotificationSettings {
            [allowed, allowedSound, allowedCritical] settings in
            allowed.value = settings.authorizationStatus == .authorized
            allowedSound.value = settings.soundSetting == .enabled && settings.timeSensitiveSetting != .disabled
            allowedCritical.value = settings.criticalAlertSetting == .enabled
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
        var options: UNAuthorizationOptions = [.alert, .sound]
        // Without Apple's entitlement the request would fail.
        if Bundle.main.object(forInfoDictionaryKey: "HeedfulCriticalAlerts") as? Bool == true {
            options.insert(.criticalAlert)
        }
        allowed.value = (try? await center.requestAuthorization(options: options)) ?? false
        refresh()
        let others = await center.notificationCategories().filter { !$0.identifier.hasPrefix("heedful.") }
        let own = (1...NoticeAction.allCases.count).map { count in
            let actions = NoticeAction.allCases.prefix(count).map(Self.button)
            return UNNotificationCategory(identifier: "heedful.\(count)", actions: actions, intentIdentifiers: [])
        }
        center.setNotificationCategories(others.union(own))
    }

    func microphone(allowingSounds: Bool) -> any Microphone {
        audio.allowSounds(allowingSounds)
        return EngineMicrophone(system: audio)
    }

    func allowSounds(_ allowed: Bool) { audio.allowSounds(allowed) }

    func play(_ pcm: Data) { audio.play(pcm, repeating: false) }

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
        if isLoud && allowedCritical.value {
            (content.interruptionLevel, content.sound) = (.critical, .defaultCritical)
        }
        let center = UNUserNotificationCenter.current()
        var trigger: UNNotificationTrigger?
        if notice.delay > 0 {
            trigger = UNTimeIntervalNotificationTrigger(timeInterval: notice.delay, repeats: false)
            center.removeDeliveredNotifications(withIdentifiers: [notice.topic.identifier])
            // This one is postponed all the while that Heedful listens, which keeps these fresh too.
            refresh()
        }
        center.add(UNNotificationRequest(identifier: notice.topic.identifier, content: content, trigger: trigger))
        ringer.show(notice)
    }

    func withdraw(_ topic: NoticeTopic) {
        ringer.withdraw(topic)
        let center = UNUserNotificationCenter.current()
        center.removePendingNotificationRequests(withIdentifiers: [topic.identifier])
        center.removeDeliveredNotifications(withIdentifiers: [topic.identifier])
    }

    private static func button(_ action: NoticeAction) -> UNNotificationAction {
        UNNotificationAction(identifier: "\(action)", title: actionLabel(action: action))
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
