import Foundation
import XCTest

@testable import Heedful

final class DetectionTests: SessionCase {
    /// Half of the first cry at one rate, and all the rest at another.
    private struct ChangingRate: Microphone {
        let isRealTime = false

        func open(_ sink: AudioSink) -> () -> Void {
            let cut = Reference.episodes[0].reduce(0, +) / 2 * 32
            sink.write(Reference.audio.prefix(cut), format: Reference.format)
            sink.write(
                Reference.file("48000.pcm")[(3 * cut)...], format: PcmFormat(sampleRate: 48_000, encoding: .i16Le))
            sink.signal(.finished)
            return {}
        }
    }

    func testDetectorFindsTheEpisodesThatRustFinds() throws {
        let detector = try Detector(model: .embedded(), format: Reference.format, sensitivity: .medium)
        let events = try detector.push(audio: Reference.audio) + detector.finish()
        let found = events.compactMap { if case .episodeEnded(let episode) = $0 { episode.milliseconds } else { nil } }
        XCTAssertFalse(found.isEmpty)
        XCTAssertEqual(found, Reference.episodes)
    }

    func testVoiceMeasuresOfRealCriesReachSwift() throws {
        let analyzer = try VoiceAnalyzer(voice: .toddler)
        let vocalizations = try analyzer.analyze(audio: Reference.audio, format: Reference.format)
        let pitches = vocalizations.flatMap { $0.measures["f0"]?.frames ?? [] }.compactMap { $0.map(Double.init) }
        let mean = try XCTUnwrap(analyzer.features()["f0_mean"])
        XCTAssertEqual(pitches.reduce(0, +) / Double(pitches.count), mean, accuracy: 0.1)
        XCTAssert((250...700).contains(mean))
    }

    func testCorpusAudioGivesRustsEpisodesAnAlertAndAJournalThatSurvivesReopening() async throws {
        try session.start(recording)
        try await expectReferenceEpisodes()
        let ids = try await episodes().map(\.id)
        let alert = try await platform.notice(.protest).alert
        XCTAssert(ids.contains { $0 == alert?.episode })
        let notes = Notes(text: "<script> \"é\"\n🎧", before: ["vacuum"], helped: ["headphones"])
        let last = try session.storage.journal.episode(id: XCTUnwrap(ids.last))
        let record = IncidentRecord(text: notes.text, before: notes.before, helped: notes.helped)
        try session.storage.journal.setRecord(id: XCTUnwrap(last.incident), record: record)
        session.close()

        let journal = try Session(folder: folder).storage.journal
        XCTAssertEqual(try journal.episodes(days: DayRange(), limit: 100).map(\.id), ids.reversed())
        XCTAssertEqual(try journal.episode(id: last.id).notes, notes)
        XCTAssert(try journal.alerts(days: DayRange()).contains { $0.alert.id == alert?.id })
        XCTAssert(try journal.reportHtml(days: DayRange(), title: nil).contains("&lt;script&gt;"))
    }

    func testSampleRateThatChangesInsideAnEpisodeMovesNoEpisode() async throws {
        try session.start(ChangingRate())
        let found = try await episodes().flatMap(\.heard.milliseconds)
        XCTAssert(found.elementsEqual(Reference.episodes.joined()) { abs($0 - $1) <= 500 }, "\(found)")
    }

    func testAppsOwnModelFileIsUsed() async throws {
        let own = Session(folder: folder, model: { try .fromFile(path: "\(Reference.folder)/model.safetensors") })
        record(own)
        try own.start(recording)
        try await expectReferenceEpisodes()
        let foreign = Session(folder: folder, model: { try .fromBytes(bytes: Data("no model".utf8)) })
        await refuses("BadModel", "not a Heedful model") { try foreign.start(microphone) }
    }

    func testErrorsAreTypedAndNameTheirCause() async throws {
        await refuses("BadAudio", "8000 to 192000") {
            try session.start(Recording(Reference.audio, format: PcmFormat(sampleRate: 0, encoding: .i16Le)))
        }
        await refuses("BadSettings", "cooldown_seconds") {
            try session.configure { $0.settings.cooldownSeconds = .nan }
        }
        await refuses("BadRoute", "https://") { try await session.checkRoute(Route(kind: .ntfy, url: "topic")) }
        await refuses("BadArgument", "hexadecimal") { try session.storage.journal.episode(id: "x") }
        await refuses("NoSuchEpisode", "no episode") { try session.storage.journal.episode(id: "0000000000000000") }
        try await phone.start()
        await refuses("BadArgument", "length of time") { try session.snooze(for: -1) }
    }

    func testLessonFromTheLastMinuteSurvivesARestartAndCanBeUndone() async throws {
        await refuses("notListening", "not listening") { try session.learn(.home, fromLast: 60) }
        try await phone.start()
        await refuses("NotLearned", "nothing was learned") { try session.learn(.protest, fromLast: 60) }
        try await hearCrying()
        let lesson = try session.learn(.protest, fromLast: 60)
        session.close()
        let profile = try Session(folder: folder).storage.profile
        XCTAssertEqual(try profile.lessons().map(\.id), [lesson.id])
        XCTAssertEqual(try profile.undo().id, lesson.id)
        XCTAssertEqual(try profile.lessons(), [])
    }

    func testAnIncidentIsReviewedWrittenAboutAndCounted() async throws {
        let episode = try await hearCrying().alert?.episode ?? ""
        await phone.stop()
        let journal = try session.storage.journal
        let id = try XCTUnwrap(journal.episode(id: episode).incident)
        try journal.review(incidents: [id], verdict: .right)
        try journal.setRecord(id: id, record: IncidentRecord(helped: ["headphones"], intensity: 2))
        let incidents = try journal.incidents(days: DayRange(), limit: 10)
        XCTAssertEqual(incidents.map(\.verdict), [.right])
        XCTAssertEqual(incidents.map(\.record.intensity), [2])
        XCTAssertEqual(incidents.map(\.record.helped), [["headphones"]])
        let week = try journal.insights(utcOffsetSeconds: utcOffsetSeconds()).days
        XCTAssertEqual(week.compactMap(\.incidents).reduce(0, +), 1)
    }

    func testMissedOneIsLearnedOnceAndErasingItTakesTheLessonBack() async throws {
        _ = try await hearCrying()
        XCTAssert(try session.missedOne().contains("learned from the last minute"))
        XCTAssert(try session.missedOne().contains("once is enough"))
        await phone.stop()
        let (journal, profile) = try (session.storage.journal, session.storage.profile)
        XCTAssertEqual(try profile.lessons().filter { $0.sound == .protest }.count, 1)
        for incident in try journal.incidents(days: DayRange(), limit: 10) {
            try journal.eraseIncident(id: incident.id)
        }
        XCTAssertEqual(try profile.lessons(), [])
    }
}
