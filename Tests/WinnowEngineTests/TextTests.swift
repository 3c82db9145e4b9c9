import Foundation
import Testing
import WinnowCore

@testable import WinnowEngine

extension TextCleaner {
  /// Bytes, because `String`'s equality ignores normalization.
  fileprivate mutating func cleaned(_ text: String, as profile: TextProfile) -> [UInt8] {
    text.withBytes { Array(clean($0, as: profile) ?? $0) }
  }
}

struct TextTests {
  @Test func everyCaseGivesItsExpectedText() throws {
    let cases = try JSONDecoder().decode([[String: String]].self, from: Data(contentsOf: Shared.cases("text.json")))
    var cleaner = TextCleaner()
    for example in cases {
      let input = try #require(example["input"])
      for profile in TextProfile.allCases {
        let expected = Array((example[profile.rawValue] ?? input).utf8)
        #expect(cleaner.cleaned(input, as: profile) == expected, "\(profile): \(example["why"] ?? "")")
      }
    }
  }

  @Test(.needsShared) func realTextInEveryScriptIsLeftAlone() throws {
    var cleaner = TextCleaner()
    let lines = try Data(contentsOf: Shared.url("cases/text/legit.jsonl")).split(separator: .newline)
    let changed = try lines.map { try JSONDecoder().decode(String.self, from: $0) }
      .filter { line in line.withBytes { cleaner.clean($0, as: .safe) ?? cleaner.clean($0, as: .strict) != nil } }
    #expect(lines.count > 10_000 && changed.isEmpty, "\(changed.prefix(5))")
  }

  @Test(arguments: [
    ("Cafe\u{301}", "Caf\u{E9}"), ("\u{AC00}\u{11A8}", "\u{AC01}"), ("\u{1100}\u{1161}\u{11A8}", "\u{AC01}"),
    ("\u{CC6}\u{CC2}\u{CD5}", "\u{CCB}"), ("\u{E1}\u{323}", "\u{1EA1}\u{301}"), ("\u{212B}\u{F900}", "\u{C5}\u{8C48}"),
    ("\u{B140}\u{11A7}", "\u{B140}\u{11A7}"), ("\u{958}", "\u{915}\u{93C}"),
    ("\u{1113}\u{1175}", "\u{1113}\u{1175}"), ("\u{1100}\u{1176}", "\u{1100}\u{1176}"),
    ("\u{AC00}\u{11C3}", "\u{AC00}\u{11C3}"), ("\u{1D160}", "\u{1D158}\u{1D165}\u{1D16E}"),
  ])
  func aLineIsComposed(input: String, expected: String) {
    var cleaner = TextCleaner()
    #expect(cleaner.cleaned(input, as: .line) == Array(expected.utf8))
  }

  /// Each alphabet has starters, marks of several classes, and scalars that NFC takes apart.
  @Test(arguments: [
    "aeouAêáệơǘ\u{300}\u{301}\u{302}\u{308}\u{31B}\u{323}\u{328}\u{331}\u{334}\u{340}\u{344}\u{212B}",
    "αηωἀᾴ\u{1F71}\u{301}\u{313}\u{314}\u{342}\u{345}",
    "בשוי\u{FB2C}\u{5B0}\u{5B4}\u{5B8}\u{5BC}\u{5C1}\u{591}\u{5A8}",
    "اوي\u{64E}\u{651}\u{653}\u{654}\u{655}",
    "कन\u{958}\u{93C}\u{93E}\u{94D}\u{951}\u{9C7}\u{9BE}\u{CC6}\u{CC2}\u{CD5}\u{DD9}\u{DCF}\u{DCA}",
    "ཀ\u{F43}\u{F71}\u{F72}\u{F73}\u{F74}\u{F80}か\u{3099}\u{F900}\u{1D160}\u{1D165}\u{11099}\u{110BA}",
    "a가각힣\u{1100}\u{1112}\u{1161}\u{1175}\u{11A8}\u{11C2}\u{301}",
  ])
  func composingAgreesWithFoundation(alphabet: String) {
    var random = SeededGenerator(seed: 2)
    var composer = Composer()
    var buffer = TextBuffer()
    let scalars = Array(alphabet.unicodeScalars)
    for length in 0..<2000 {
      let text = String(String.UnicodeScalarView((0...length % 9).map { _ in random.pick(scalars) }))
      var output = buffer.output(reserving: text.utf8.count * Composer.maximumGrowth)
      _ = text.withBytes { composer.compose($0, into: &output) }
      let expected = text.decomposedStringWithCanonicalMapping.precomposedStringWithCanonicalMapping
      #expect(Array(output.bytes) == Array(expected.utf8), "\(text.unicodeScalars.map(\.value))")
    }
  }

  @Test func everyKindOfWhitespaceIsFoundAtEveryOffset() {
    var cleaner = TextCleaner()
    for space in (0...0x3000).compactMap(Unicode.Scalar.init).filter(\.properties.isWhitespace) {
      for word in (1...17).map({ String(repeating: "a", count: $0) }) {
        #expect(cleaner.cleaned("\(word) \(space)b\(space)", as: .line) == Array("\(word) b".utf8))
      }
    }
  }

  private static let trickyTexts: [String] = {
    let alphabet = Array(
      ("ae1m[\u{1B}\u{1D}\u{FEFF} \t\r\n}{\u{A0}\u{AD}\u{0}\u{301}\u{323}\u{344}\u{34F}\u{5D0}\u{915}\u{94D}\u{E01}\u{1100}\u{1161}\u{200B}"
        + "\u{200C}\u{200D}\u{200F}\u{202B}\u{202C}\u{202E}\u{2060}\u{4E00}\u{FE0F}\u{1F3F4}\u{E0067}\u{E007F}")
        .unicodeScalars)
    var random = SeededGenerator(seed: 1)
    return ["a\u{AD}\nb", "\u{93C}\u{334}\u{200D}", "e\u{301}\u{93C}\u{200D}"]
      + (0..<3000).map { length in
        String(String.UnicodeScalarView((0..<length % 16).map { _ in random.pick(alphabet) }))
      }
  }()

  @Test(arguments: TextProfile.allCases, [false, true])
  func whatTheScannerLetsByIsClean(profile: TextProfile, isEscaped: Bool) throws {
    let escaped = Self.trickyTexts.map { "\"" + $0.utf16.map { String(format: "\\u%04X", $0) }.joined() + "\"" }
    let body = isEscaped ? Data("[\(escaped.joined(separator: ","))]".utf8) : try JSONEncoder().encode(Self.trickyTexts)
    var options = FilterOptions()
    options.text = profile
    let output = try #require(Filtered(bytes: Array(body), nil, options).bytes)
    var cleaner = TextCleaner()
    for (text, filtered) in zip(Self.trickyTexts, try JSONDecoder().decode([String].self, from: Data(output))) {
      #expect(Array(filtered.utf8) == cleaner.cleaned(text, as: profile), "\(text.debugDescription)")
    }
  }

  @Test func cleaningTwiceChangesNothingMore() {
    var cleaner = TextCleaner()
    for text in Self.trickyTexts {
      for profile in TextProfile.allCases {
        let once = cleaner.cleaned(text, as: profile)
        #expect(once.withBytes { cleaner.clean($0, as: profile) == nil }, "\(text.debugDescription)")
      }
    }
  }

  @Test func ordinaryTextNeedsNoWork() {
    let flagged = "éñßЖλ漢かが한ก".unicodeScalars.filter { ScalarTraits.of($0.value) != .letter }
    #expect(flagged.map(\.value) == [])
  }

  @Test(arguments: ["", "plain", "a\r\nb", "Cafe\u{301}", "漢字 한글", "👩‍👩‍👧 🇳🇴🇸🇪", "क्षि", "\u{600}1", "\u{FEFF}a", "👍🏽"])
  func lengthsAgreeWithTheStandardLibrary(text: String) {
    let lengths = LengthUnit.allCases.map { unit in text.withBytes(unit.length) }
    #expect(lengths == [text.unicodeScalars.count, text.count, text.utf16.count, text.utf8.count])
  }

  @Test func aCutFallsBetweenGraphemes() {
    let cuts = LengthUnit.allCases.map { unit in "ae\u{301}😀b".withBytes { unit.prefixByteCount(of: $0, limit: 2) } }
    #expect(cuts == [1, 4, 1, 1])
  }

  @Test func blankMeansOnlyWhitespace() {
    #expect(["", " \n\u{3000}", " a", "\u{200B}"].map { $0.withBytes(isBlank) } == [true, true, false, false])
  }
}
