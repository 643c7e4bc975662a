import Foundation

/// Sounds alerts through the audio session, since the silent switch mutes a notification but not that.
final class Ringer: Sendable {
    private let loudspeaker: any Loudspeaker
    /// The urgent alerts that ring until they are answered or replaced.
    private let urgent = Locked(Set<NoticeTopic>())

    init(_ loudspeaker: any Loudspeaker) { self.loudspeaker = loudspeaker }

    func show(_ notice: Notice) {
        guard notice.delay == 0 else { return }
        withdraw(notice.topic)
        guard notice.loudness == .alert || notice.loudness == .urgent else { return }
        urgent.update { topics in
            if notice.loudness == .urgent { topics.insert(notice.topic) }
            loudspeaker.play(Self.chime, repeating: !topics.isEmpty)
        }
    }

    func withdraw(_ topic: NoticeTopic) {
        urgent.update { if $0.remove(topic) != nil && $0.isEmpty { loudspeaker.stop() } }
    }

    /// Three strokes of a bell, and a pause in which the room can be heard.
    private static let chime: Data = {
        let samples = (0..<64_000).map { index -> Int16 in
            let time = Double(index % 8000) / 16_000
            let stroke: Double = sin(2 * .pi * 1320 * time) * exp(-8 * time)
            return index < 24_000 ? Int16(30_000 * stroke) : 0
        }
        return samples.withUnsafeBytes { Data($0) }
    }()
}
