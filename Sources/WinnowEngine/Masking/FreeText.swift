import WinnowCore

/// Tells whether text of no known grammar, such as a log line, a command, markup or GraphQL, holds a secret. It need not
/// find where, and may say so too often.
struct FreeText {
  let masker: Masker
  let depth: Int

  func holdsSecret(_ raw: Bytes) -> Bool {
    let text = raw.percentDecoded(keepingPlus: true).filter { $0 != .backslash }
    if masker.holdsKnownSecret(raw) || text.withBytes(masker.holdsKnownSecret) || text.contains("PRIVATE KEY-".utf8) {
      return true
    }
    let words = text.split { !$0.isInWord }
    let hasLines = text.contains(.newline)
    return zip(words, words.dropFirst()).contains { isValue($1, ofName: $0, in: text) }
      // The head of a table, as in CSV.
      || hasLines
        && words.contains { word in
          (text[..<word.startIndex].suffix(1) + text[word.endIndex...].prefix(1)).contains { $0.isAny(of: ",\t") }
            && isName(word)
        }
      || text.split { $0 <= .space || $0.isAny(of: "\"'<>()") }.contains(where: isSecretURL)
  }

  private func isValue(_ next: ArraySlice<UInt8>, ofName word: ArraySlice<UInt8>, in text: [UInt8]) -> Bool {
    let between = text[word.endIndex..<next.startIndex]
    if between.contains(where: { $0.isAny(of: ":=") }) {
      return masker.isCredential(word.suffix(40).text, valueLength: next.count)
    }
    let isMarkedUp = word.first == .minus || text[..<word.startIndex].last?.isAny(of: "\"'<[") == true
    let looksRandom = next.count >= 20 || next.dropFirst().contains { $0.isDigit || $0 != $0.lowercased }
    if looksRandom, next.count >= 6, ["Basic", "Bearer", "bearer"].contains(word.text) { return true }
    // A slash or a plus sign between words is usual in base64.
    let isSpaced = between.contains { $0 <= .space }
    return (isMarkedUp || isSpaced && (looksRandom || ["is", "was"].contains(next.text))) && isName(word)
  }

  private func isName(_ word: ArraySlice<UInt8>) -> Bool { masker.rules.names.contains(word.suffix(40).text) }

  private func isSecretURL(_ text: ArraySlice<UInt8>) -> Bool {
    guard text.contains(where: { $0.isAny(of: "/@") }) else { return false }
    if text.first == .slash || text.contains("://".utf8), let masked = URLMasker(masker, depth: depth).urlOrForm(text) {
      return masked[...] != text
    }
    let account = text.lastIndex(of: UInt8(ascii: "@")).map { text[..<$0] } ?? []
    return account.contains(.colon) && !account.starts(with: "mailto:".utf8)
  }
}

extension UInt8 {
  var isInWord: Bool { isLetter || isDigit || self == .minus || self == .period || self == UInt8(ascii: "_") }
}
