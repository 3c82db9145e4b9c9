import WinnowCore

/// Tells whether text of no known grammar, such as a log line, a command, markup or GraphQL, holds a secret. It need not
/// find where, and may say so too often.
struct FreeText {
  let masker: Masker
  let depth: Int

  func holdsSecret(_ raw: Bytes) -> Bool {
    let text = raw.percentDecoded(keepingPlus: true).filter { $0 != .backslash }
    let (words, hasLines) = (text.split { !$0.isInWord }, text.contains(.newline))
    return masker.holdsKnownSecret(raw)
      || text.withBytes { masker.holdsKnownSecret($0) || $0.holdsIgnoringCase(Array("PRIVATE KEY-".utf8)) }
      || words.indices.contains { isBesideSecret($0, of: words, in: text, hasLines: hasLines) }
      || text.split { $0 <= .space || $0.isAny(of: "\"'<>()") }.contains(where: isSecretURL)
  }

  private func isBesideSecret(_ index: Int, of words: [ArraySlice<UInt8>], in text: [UInt8], hasLines: Bool) -> Bool {
    let (word, next) = (words[index], index + 1 < words.count ? words[index + 1] : [])
    let (before, name) = (text[..<word.startIndex].suffix(1), word.suffix(40).text)
    let after = text[word.endIndex..<(next.isEmpty ? text.count : next.startIndex)]
    let isAssigned = (next.isEmpty ? after.dropLast(2) : after).contains { $0.isAny(of: ":=") }
    if isAssigned && masker.isCredential(name, valueLength: next.count) { return true }
    if ["Basic", "Bearer", "bearer"].contains(name), Self.looksRandom(next) { return true }
    if name == "-u" || name == "--user" || name.hasPrefix("-p") && Self.looksRandom(word) { return true }
    // A name can be two words, as `API key` is. A slash or a plus sign between words is usual in base64.
    guard masker.rules.names.contains(name + (next.text.lowercased() == "key" ? " key" : "")),
      !(before + after.prefix(1)).allSatisfy({ $0.isAny(of: "+/=") })
    else { return false }
    return !next.isEmpty
      && (word.first == .minus || before.first?.isAny(of: "\"'<[") == true || ["is", "was"].contains(next.text))
      // The head of a table, as in CSV.
      || hasLines && (before + after.prefix(1)).contains { $0.isAny(of: ",\t") }
      || (words[..<index].suffix(4) + words[index...].dropFirst().prefix(4)).contains(where: Self.looksRandom)
  }

  private static func looksRandom(_ word: ArraySlice<UInt8>) -> Bool {
    word.count >= 20 || word.count >= 6 && word.dropFirst().contains { $0.isDigit || $0 != $0.lowercased }
  }

  private func isSecretURL(_ text: ArraySlice<UInt8>) -> Bool {
    guard text.contains(where: { $0.isAny(of: "/@") }) else { return false }
    if text.first == .slash || text.drop(while: { $0 != .colon }).starts(with: "://".utf8),
      let masked = URLMasker(masker: masker, depth: depth).urlOrForm(text)
    {
      return masked[...] != text
    }
    let account = text.lastIndex(of: UInt8(ascii: "@")).map { text[..<$0] } ?? []
    return account.contains(.colon) && !account.starts(with: "mailto:".utf8)
  }
}
