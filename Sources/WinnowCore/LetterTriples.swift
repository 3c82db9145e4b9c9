/// A set of three letters in a row, in any case.
struct LetterTriples: Sendable {
  /// By the five bits of each of the first two letters, a bit for each third one.
  private var thirds = [UInt32](repeating: 0, count: 1024)

  init(beginning words: [StaticString]) {
    for word in words.map(\.bytes) { thirds[Int(word[0] & 31) << 5 | Int(word[1] & 31)] |= 1 << (word[2] & 31) }
  }

  /// What is not a letter is passed over, so `p_in` has `pin`.
  func occur(in text: Bytes, within letters: Int = .max) -> Bool {
    var (pair, left) = (0, letters)
    for letter in text where letter.isLetter {
      if thirds[pair] &>> (letter & 31) & 1 == 1 { return true }
      (pair, left) = ((pair &<< 5 | Int(letter & 31)) & 1023, left &- 1)
      if left == 0 { break }
    }
    return false
  }
}
