#if os(iOS)
import AVFoundation
import UIKit

/// The phone's own microphone, for a ``Listener``. The app must ask for the permission first.
public func phoneMicrophone() -> any Microphone {
    let audio = SystemAudio()
    audio.allowSounds(true)
    Task { @MainActor in audio.followApp {} }
    return EngineMicrophone(system: audio)
}

/// `AVAudioSession`.
final class SystemAudio: AudioSystem, Loudspeaker {
    private let inForeground = Locked(true)
    private let allowsSounds = Locked(false)
    private let player = Locked<AVAudioPlayer?>(nil)

    var isInForeground: Bool { inForeground.value }

    /// Keeps ``isInForeground`` up to date, and calls `onActive` whenever the app has come to the front.
    @MainActor
    func followApp(onActive: @escaping @Sendable () -> Void) {
        inForeground.value = UIApplication.shared.applicationState != .background
        let (active, left) = (UIApplication.didBecomeActiveNotification, UIApplication.didEnterBackgroundNotification)
        _ = NotificationCenter.default.addObserver(forName: left, object: nil, queue: nil) { [inForeground] _ in
            inForeground.value = false
        }
        _ = NotificationCenter.default.addObserver(forName: active, object: nil, queue: nil) { [inForeground] _ in
            inForeground.value = true
            onActive()
        }
    }

    /// Whether the system's sounds and haptics stay on while it records.
    func allowSounds(_ allowed: Bool) {
        allowsSounds.value = allowed
        try? AVAudioSession.sharedInstance().setAllowHapticsAndSystemSoundsDuringRecording(allowed)
    }

    /// Whether what is played would not be heard in the room.
    var isMuted: Bool {
        let audio = AVAudioSession.sharedInstance()
        return audio.outputVolume < 0.1 || !audio.currentRoute.outputs.contains { $0.portType == .builtInSpeaker }
    }

    func play(_ pcm: Data, repeating: Bool) {
        player.update {
            $0?.stop()
            $0 = try? AVAudioPlayer(data: waveFile(pcm))
            $0?.numberOfLoops = repeating ? -1 : 0
            $0?.play()
        }
    }

    func stop() { player.update { $0?.stop() } }

    func makeEngine() throws -> any AudioEngine {
        guard AVCaptureDevice.authorizationStatus(for: .audio) == .authorized else {
            throw SessionError.permissionDenied
        }
        try unlessUnavailable {
            let audio = AVAudioSession.sharedInstance()
            // Measurement turns gain control off. Mixing keeps another app's music from interrupting. With A2DP,
            // headphones go on playing, and the phone's own microphone still records.
            let options: AVAudioSession.CategoryOptions = [.mixWithOthers, .defaultToSpeaker, .allowBluetoothA2DP]
            try audio.setCategory(.playAndRecord, mode: .measurement, options: options)
            try audio.setAllowHapticsAndSystemSoundsDuringRecording(allowsSounds.value)
            // A call that is not answered must not end the listening.
            try audio.setPrefersNoInterruptionsFromSystemAlerts(true)
            try audio.setActive(true)
            // Otherwise earbuds would take over from the microphone that is in the room.
            try? audio.setPreferredInput(audio.availableInputs?.first { $0.portType == .builtInMic })
        }
        return SystemEngine()
    }

    func deactivate() {
        try? AVAudioSession.sharedInstance().setActive(false, options: .notifyOthersOnDeactivation)
    }

    func observe(_ send: @escaping @Sendable (AudioSink.Signal) -> Void) -> @Sendable () -> Void {
        func on(
            _ name: Notification.Name, _ signal: @escaping @Sendable (Notification) -> AudioSink.Signal?
        ) -> any NSObjectProtocol {
            NotificationCenter.default.addObserver(forName: name, object: nil, queue: nil) { note in
                if let signal = signal(note) { send(signal) }
            }
        }
        // A new device may have taken the input. Any other change of route that leaves the engine running needs nothing.
        let observers = Locked([
            on(AVAudioSession.interruptionNotification) { note in
                let type = note.userInfo?[AVAudioSessionInterruptionTypeKey] as? UInt
                return type == AVAudioSession.InterruptionType.began.rawValue ? .interrupted : .changed
            },
            on(.AVAudioEngineConfigurationChange) { note in
                (note.object as? AVAudioEngine)?.isRunning == true ? nil : .changed
            },
            on(AVAudioSession.routeChangeNotification) { note in
                let reason = note.userInfo?[AVAudioSessionRouteChangeReasonKey] as? UInt
                guard reason == AVAudioSession.RouteChangeReason.newDeviceAvailable.rawValue else { return nil }
                let audio = AVAudioSession.sharedInstance()
                guard audio.currentRoute.inputs.contains(where: { $0.portType != .builtInMic }) else { return nil }
                try? audio.setPreferredInput(audio.availableInputs?.first { $0.portType == .builtInMic })
                return .changed
            },
            on(AVAudioSession.mediaServicesWereLostNotification) { _ in .lost },
            on(AVAudioSession.mediaServicesWereResetNotification) { _ in .changed },
        ])
        return { for observer in observers.value { NotificationCenter.default.removeObserver(observer) } }
    }
}

/// Its calls come one at a time, from the session's effects.
private final class SystemEngine: AudioEngine, @unchecked Sendable {
    private let engine = AVAudioEngine()

    var isRunning: Bool { engine.isRunning }

    func run(into sink: AudioSink) throws {
        let input = engine.inputNode
        // A tap in any format but the hardware's own aborts the app.
        let live = input.inputFormat(forBus: 0)
        guard live.sampleRate > 0, live.channelCount > 0 else {
            throw SessionError.microphoneUnavailable("there is no audio input")
        }
        input.removeTap(onBus: 0)
        input.installTap(onBus: 0, bufferSize: AVAudioFrameCount(live.sampleRate / 10), format: live) { buffer, _ in
            guard let first = buffer.floatChannelData?[0] else { return }
            let audio = Data(bytesNoCopy: first, count: Int(buffer.frameLength) * buffer.stride * 4, deallocator: .none)
            let rate = UInt32(buffer.format.sampleRate)
            sink.write(audio, format: PcmFormat(sampleRate: rate, encoding: .f32Le, channels: UInt16(buffer.stride)))
        }
        if !engine.isRunning { try unlessUnavailable(engine.start) }
        if let port = AVAudioSession.sharedInstance().currentRoute.inputs.first {
            sink.setName(name: port.portType == .builtInMic ? words(key: "home-built-in") : port.portName)
        }
    }

    func stop() {
        engine.stop()
        engine.inputNode.removeTap(onBus: 0)
    }
}

private func unlessUnavailable(_ call: () throws -> Void) throws {
    do { try call() } catch { throw SessionError.microphoneUnavailable(error.localizedDescription) }
}
#endif
