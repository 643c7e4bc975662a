import Foundation
import Heedful

public enum AppTab: Hashable, Sendable { case home, history, insights, settings }

/// A screen that lies on top of the tabs, or of the welcome.
public enum Screen: Hashable, Sendable {
    case placement(firstRun: Bool)
    case pairing(staysWithChild: Bool, firstRun: Bool)
    case check(firstRun: Bool)
    case incident(String)
    case correction(String)
    case addIncident, days, presence, unsure, teach, about
}

public typealias Send = @MainActor (Event) -> Void

/// What a caregiver does. A view only sends these, and ``AppModel`` carries them out.
public enum Event: Sendable {
    case open(Screen)
    case back, goHome

    case importFile(Result<URL, any Error>)
    case place(withChild: Bool, firstRun: Bool)
    case editPairing(PairingForm)
    case answerRingTest(rang: Bool, staysWithChild: Bool, firstRun: Bool)
    case sendRingTest, playTestCry, checkDistance, eraseSetup

    case perform(HomeAction)
    case respond(AlertCard, NoticeAction)
    case missedOne, playDemo, stop

    case review(incident: String, Verdict?)
    case reviewUnsure(episode: String, Verdict?)
    case toggleTag(incident: String, TagKind, TagChip)
    case setIntensity(incident: String, UInt8?)
    case setText(incident: String, String)
    case addIncident(Date, minutes: UInt32?, isSilent: Bool)
    case correct(incident: String, Date, minutes: UInt32?)
    case undoCorrection(incident: String)
    case erase(incident: String)

    case setDayNote(day: String, String)
    case beginPhase(day: String, name: String)
    case endPhase(day: String)
    case removePhase(firstDay: String)
    case setAway(Bool)
    case markDays(first: Date, last: Date, Whereabouts?)
    case saveWeek([ScheduleDay], always: Bool)
    case viewReport(wholeTime: Bool)
    case shareReport(wholeTime: Bool)
    case shareTable(wholeTime: Bool)

    case configure(@Sendable (inout Setup) -> Void)
    case learn(LessonSound)
    case copyDaily(to: Result<URL, any Error>)
    case merge(Result<URL, any Error>)
    case testAlert, undoLesson, forgetLessons, stopDailyCopy, exportFile, eraseEverything
}

/// What the caregiver has chosen and typed for a second phone.
public struct PairingForm: Equatable, Sendable {
    public let topic = (try? randomTopic()) ?? ""
    public var isIphone = true
    public var hasOwnServer = false
    public var server = "https://"
    public var token = ""

    public func makePairing() throws -> Pairing {
        try pairing(
            server: hasOwnServer ? server : nil, topic: topic, token: hasOwnServer ? token : "", forIphone: isIphone)
    }
}
