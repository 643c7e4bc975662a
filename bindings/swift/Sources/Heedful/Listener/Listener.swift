import Foundation

/// A microphone in; episodes, distress and health out. It shows nothing, stores nothing and sends nothing.
public struct Listener: Sendable {
    private let microphone: any Microphone
    private let sensitivity: Sensitivity
    private let model: @Sendable () throws -> Model

    /// On iOS, the microphone is `phoneMicrophone()`.
    public init(
        _ microphone: any Microphone, sensitivity: Sensitivity = .medium,
        model: @escaping @Sendable () throws -> Model = { try Model.embedded() }
    ) {
        (self.microphone, self.sensitivity, self.model) = (microphone, sensitivity, model)
    }

    /// Listens until the stream is dropped or its task is cancelled, or until a recording ends. It throws if the
    /// microphone cannot be opened at first. Later trouble is a change of health, and the microphone is tried again.
    ///
    /// Read one stream at a time. A reader that is 1,000 events behind loses the oldest.
    public func events() -> AsyncThrowingStream<ListenerEvent, any Error> {
        AsyncThrowingStream(bufferingPolicy: .bufferingNewest(1000)) { reader in
            let isWanted = Locked(true)
            reader.onTermination = { _ in isWanted.value = false }
            spawn("heedful-listen") {
                do {
                    try listen(while: isWanted) { reader.yield($0) }
                    reader.finish()
                } catch {
                    reader.finish(throwing: error)
                }
            }
        }
    }

    private func listen(while isWanted: Locked<Bool>, tell: (ListenerEvent) -> Void) throws {
        let core = try ListenerCore(model: model(), sensitivity: sensitivity, realTime: microphone.isRealTime)
        var (close, hasOpened): ((() -> Void)?, Bool) = (nil, false)
        defer {
            core.shutDown()
            close?()
            microphone.release()
        }
        while isWanted.value {
            for effect in try core.nextEffects() {
                switch effect {
                case .openMicrophone(let sink, _):
                    let opening = Result { try microphone.open(sink) }
                    if hasOpened { close = try? opening.get() } else { close = try opening.get() }
                    hasOpened = true
                    sink.report(fact: MicrophoneFact(opening: opening))
                case .closeMicrophone:
                    close?()
                    close = nil
                case .tell(let event): tell(event)
                case .finished: return
                }
            }
        }
    }
}
