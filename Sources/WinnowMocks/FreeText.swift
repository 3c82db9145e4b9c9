import WinnowCore
import WinnowEngine

/// Other texts for the strings that people read.
struct FreeText {
  private var isForPrograms: [String: Bool] = [:]

  private static let prose =
    "and so the text goes on far past the end of the line to show what the screen does with it "
  /// Arabic, Hebrew, Chinese, Japanese, Korean and emoji; and one character of three of them.
  private static let scripts = ["مرحبا بالعالم שלום עולם 你好世界 こんにちは 안녕하세요 👩🏽‍💻🎉", "مرحبا 你好 🎉", "ع中🎉", "中"]
  private static let usualLength = 300
  /// A `maxLength` above this is a way to write "no limit".
  private static let longest = 65_535

  mutating func isFree(_ text: String, key: String, under limits: Limits) -> Bool {
    guard limits.listed == nil, limits.format == nil, limits.samples.isEmpty else { return false }
    if isForPrograms[key] == nil { isForPrograms[key] = MemberName(key).isForPrograms }
    return isForPrograms[key] == false && !text.withBytes(Self.hasFormat)
  }

  /// The best first.
  static func inOtherScripts(under limits: Limits) -> [String] {
    scripts.map { filled($0, with: $0 + " ", to: min(limits.minLength, longest)) }
  }

  /// The best first.
  static func lengthened(_ text: String, under limits: Limits) -> [String] {
    let length = limits.maxLength.flatMap { $0 <= longest ? $0 : nil } ?? usualLength
    guard text.scalarCount < length else { return [] }
    let own = filled(text, with: text.utf8.allSatisfy { $0 < 0x80 } ? prose : text + " ", to: length)
    // The second is for a length in other units, and the third for a pattern of letters.
    return limits.maxLength == nil && limits.patterns.isEmpty
      ? [own] : [own, filled("", with: prose, to: length), filled("", with: "long", to: length)]
  }

  private static func filled(_ start: String, with filler: String, to length: Int) -> String {
    var (text, missing) = (Array(start.utf8), length - start.scalarCount)
    guard missing > 0 else { return start }
    if !start.isEmpty, missing > 1 { (text, missing) = (text + [.space], missing - 1) }
    filler.withBytes { filler in
      let count = filler.count { !UTF8.isContinuation($0) }
      for _ in 0..<missing / count { text += filler }
      var rest = missing % count
      text += Bytes(
        rebasing: filler.prefix { byte in
          if !UTF8.isContinuation(byte) { rest -= 1 }
          return rest >= 0
        })
    }
    // A text profile would trim a last space or joiner.
    let trimmed = text.last == .space ? 1 : text.suffix(3).elementsEqual("\u{200D}".utf8) ? 3 : 0
    if trimmed > 0 { text.replaceSubrange((text.count - trimmed)..., with: [.period]) }
    return text.text
  }

  /// Whether it looks like a link, a time, a number, an address, a token or a constant, though no contract says so.
  private static func hasFormat(_ text: Bytes) -> Bool {
    if text.isAbsoluteURL || text.first == .slash { return true }
    guard !text.isEmpty, text.allSatisfy({ $0 < 0x80 }) else { return false }
    let (digits, lowercase) = (text.count(where: \.isDigit), text.count { $0.isLetter && $0 == $0.lowercased })
    guard !text.contains(.space) else { return digits >= 3 && text.count <= 32 && (text[0].isDigit || digits >= 6) }
    return lowercase == 0 && (text.count > 1 || digits > 0) || digits > 1
      || text.dropLast().contains { $0.isAny(of: "_@/.") } || text.equals("true") || text.equals("false")
  }
}

extension String {
  /// Several times as fast as counting `unicodeScalars`.
  fileprivate var scalarCount: Int { withBytes { $0.count { !UTF8.isContinuation($0) } } }
}
