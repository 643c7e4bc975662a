// The Swift column of `scripts/bench/wide.py`.
import Foundation
import Heedful

func time(_ name: String, _ work: () throws -> Any) rethrows {
    let start = Date()
    _ = try work()
    print(name, Date().timeIntervalSince(start))
}

let folder = URL(fileURLWithPath: CommandLine.arguments[1])
let sound = try Data(contentsOf: folder.appendingPathComponent("sound.pcm"))
let session = try Data(contentsOf: folder.appendingPathComponent("voice.pcm"))
let format = PcmFormat(sampleRate: 16_000, encoding: .i16Le)
let journal = try Journal(path: folder.appendingPathComponent("journal.db").path)

try time("detect") { try Detector(model: .embedded(), format: format, sensitivity: .medium).push(audio: sound) }
try time("voice") { try VoiceAnalyzer(voice: .toddler).analyze(audio: session, format: format) }
try time("list") { try journal.incidents(days: DayRange(), limit: 100) }
try time("report") { try journal.reportHtml(days: DayRange(), title: nil) }
try time("export") { try journal.exportJson(days: DayRange()) }
