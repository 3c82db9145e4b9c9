import WinnowCore

/// NFC, one scalar at a time (UAX #15).
///
/// What has been written is always in NFC, and the next scalar can change only its last cluster: a starter and the
/// marks after it. Mostly the starter and the new scalar alone tell how.
struct Composer: ~Copyable {
  /// NFC at most triples UTF-8 (UAX #15, section 9).
  static var maximumGrowth: Int { 3 }

  struct Mark: BitwiseCopyable {
    let scalar: EncodedScalar
    let combiningClass: UInt8
  }

  private var forms = NormalForms()
  /// Those of the last cluster, by rising class.
  private var marks = Buffer<Mark>()
  private var input = TextBuffer()

  /// The text must have passed `HiddenScalarFilter`, which bounds the size of a cluster.
  /// Returns whether that filter may now find more to remove: NFC gives hidden scalars new neighbours, and adds marks.
  @inline(never)
  mutating func compose(_ text: Bytes, into destination: inout TextOutput) -> Bool {
    forms.prepare()
    // A copy, so that a whole word can be read at any scalar, and a run of ASCII ends with the text.
    var padded = input.output(reserving: text.count &+ 8)
    padded.append(text, 0..<text.count)
    padded.append(firstOf: .max, count: 8)
    var output = destination
    defer { destination = output }
    var (index, seen, hasRearranged) = (0, ScalarTraits(), false)
    var (starter, starterEnd) = (EncodedScalar.none, 0)

    @inline(always)
    func beginCluster(at last: EncodedScalar) { (starter, starterEnd) = (last, output.count) }

    @inline(always)
    func write(starter scalar: EncodedScalar, replacing: Bool = false) {
      if replacing { output.truncate(to: starterEnd &- starter.width) }
      output.append(scalar)
      beginCluster(at: scalar)
    }

    while index < text.count {
      var word = padded.bytes.word(at: index)
      if word & 0x80 == 0 {
        let ascii = Bytes.asciiCount(in: word)
        output.append(firstOf: word, count: ascii)
        beginCluster(at: EncodedScalar(firstOf: word &>> (8 &* (ascii &- 1)), width: 1))
        index &+= ascii
        guard ascii < 8, index < text.count else { continue }
        word = padded.bytes.word(at: index)
      }
      let (scalar, value) = EncodedScalar.first(beyondASCIIIn: word)
      let traits = ScalarTraits.of(value)
      index &+= scalar.width
      seen.formUnion(traits)
      guard traits.contains(.composable) else {
        write(starter: scalar)
        continue
      }
      let followsStarter = output.count == starterEnd
      if EncodedScalar.isHangulVowelOrFinal(value) {
        let syllable = followsStarter ? starter.syllable(adding: value) : nil
        write(starter: syllable ?? scalar, replacing: syllable != nil)
        continue
      }
      switch forms.pairing(of: starter, and: scalar) {
      case .apart(combiningClass: 0): write(starter: scalar)
      case .apart(let combiningClass):
        add(Mark(scalar: scalar, combiningClass: combiningClass), after: starterEnd, to: &output)
      case .merged(let merged) where followsStarter: write(starter: merged, replacing: true)
      case .merged, .rearranged:
        let start = index &- scalar.width
        index = text.endOfMarks(from: index)
        output.append(text, start..<index)
        let last: EncodedScalar
        (output, last) = rearranging(output, from: starterEnd &- starter.width)
        beginCluster(at: last)
        hasRearranged = true
      }
    }
    guard hasRearranged || seen.contains(.hidden) else { return false }
    return !output.bytes.equals(text) && (seen.contains(.hidden) || output.bytes.hasHiddenScalarOrManyMarks)
  }

  /// Puts a mark that stays apart from its starter in its place among the others.
  @inline(always)
  private mutating func add(_ mark: Mark, after starterEnd: Int, to output: inout TextOutput) {
    if output.count == starterEnd { marks.truncate(to: 0) }
    var place = marks.count
    marks.append(mark)
    while place > 0, marks[place &- 1].combiningClass > mark.combiningClass {
      output.truncate(to: output.count &- marks[place &- 1].scalar.width)
      (marks[place], marks[place &- 1]) = (marks[place &- 1], mark)
      place &-= 1
    }
    for index in place..<marks.count { output.append(marks[index].scalar) }
  }

  /// Composes the whole of the last cluster. No mark follows it, so only its last scalar can merge with what does.
  @inline(never)
  private mutating func rearranging(_ output: TextOutput, from start: Int) -> (TextOutput, last: EncodedScalar) {
    var output = output
    let composed = forms.composition(of: output.bytes.slice(unchecked: start, output.count))
    output.truncate(to: start)
    output.append(composed, 0..<composed.count)
    let last = composed.lastIndex { !UTF8.isContinuation($0) } ?? 0
    return (output, EncodedScalar(firstOf: composed.paddedWord(at: last), width: composed.count - last))
  }
}

extension Bytes {
  fileprivate func endOfMarks(from start: Int) -> Int {
    var (end, next) = (start, start)
    while next < count, ScalarTraits.of(nextScalar(at: &next)).contains(.mark) { end = next }
    return end
  }

  /// Any base may carry four marks.
  fileprivate var hasHiddenScalarOrManyMarks: Bool {
    var marks: UInt32 = 0
    return !allScalars { scalar in
      let traits = ScalarTraits.of(scalar)
      marks = (marks &+ 1) & traits.markMask
      return marks <= 4 && !traits.contains(.hidden)
    }
  }
}
