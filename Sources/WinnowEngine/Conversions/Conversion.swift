import WinnowCore

/// Other spellings of a value that fails. None loses anything or guesses; the walk takes the first that is valid.
struct Conversion {
  /// In the order in which they are tried.
  enum Kind: UInt8 {
    case listedValue, modelTime, dateTime, date, link, base64, number, boolean, null, emptyArray, emptyObject, quoted
  }

  /// An integer is not written out with more zeros than this, so that `1e999999` cannot fill memory.
  private static var zeroLimit: Int { 64 }

  private let node: NodeID
  private let shape: ShapeID
  private let needsInteger: Bool
  /// A bit for each kind that has not been tried.
  private var untried: UInt16 = 0

  /// It reads only kinds and a few bytes, since in `mend` a fault that nothing mends may be in every item.
  /// - Parameter chosen: The shape with the branch that the value took.
  @inline(always)
  init(
    of node: NodeID, at place: Place, _ shape: ShapeID, chosen: ShapeID, knowsZone: Bool, _ tape: inout Tape,
    _ shapes: inout ShapeTable
  ) {
    let allowed = shapes.allowedKinds(shape)
    let wanted =
      chosen == shape ? allowed.possible : allowed.possible.intersection(shapes.allowedKinds(chosen).possible)
    let hasWrongType = !tape.value(node, isOf: wanted)
    (self.node, self.shape, needsInteger) = (node, shape, !wanted.contains(Kinds(.decimal)))
    guard hasWrongType || tape[node].kind == .string else { return }
    let targets = shapes.conversionTargets(shape)
    func allows(_ kind: Node.Kind) -> Bool { hasWrongType && allowed.possible.contains(Kinds(kind)) }
    func wants(_ kind: Node.Kind) -> Bool { hasWrongType && wanted.contains(Kinds(kind)) }
    add(.modelTime, if: targets.times != nil && (tape[node].kind == .string || tape[node].kind.isNumber))
    switch tape[node].kind {
    case .string:
      let (spelling, isEscaped) = (tape.spelling(of: node), tape[node].traits.contains(.escaped))
      let beginsWithLetter = spelling[1].isLetter
      add(.listedValue, if: targets.listsStrings)
      add(
        .dateTime,
        if: targets.hasDateTime && (knowsZone || isEscaped || beginsWithLetter || spelling.mayEndInOffset))
      add(.date, if: targets.hasDate)
      // Text that was cleaned under another branch must not come back as a link.
      add(.link, if: targets.hasLink && (isEscaped || beginsWithLetter) && !tape[node].traits.contains(.cleaned))
      add(.base64, if: targets.hasBase64)
      add(.number, if: allows(.integer))
      add(.boolean, if: allows(.boolean))
      add(.null, if: allowed.invitesNull)
    case .integer, .decimal:
      add(.dateTime, if: hasWrongType && targets.hasDateTime)
      add(.date, if: hasWrongType && targets.hasDate)
      add(.number, if: allows(.integer) && tape[node].kind == .decimal)
      add(.boolean, if: allows(.boolean))
      add(.quoted, if: allows(.string) && targets.times == nil)
    case .null:
      // An `onInvalid` that names the list to use knows better.
      add(.emptyArray, if: wants(.array) && place != .optionalMember && shapes[chosen].onInvalid != .default)
    case .object: add(.emptyArray, if: wants(.array) && place != .root)
    case .array: add(.emptyObject, if: wants(.object) && place != .root)
    case .boolean: break
    }
  }

  var isExhausted: Bool { untried == 0 }

  @inline(always)
  private mutating func add(_ kind: Kind, if condition: Bool) { if condition { untried |= 1 &<< kind.rawValue } }

  /// The next spelling to try, as JSON that is valid until the tape is next used.
  @inline(always)
  mutating func next(in walker: inout Walker) throws(Halt) -> Bytes? {
    while let kind = Kind(rawValue: UInt8(truncatingIfNeeded: untried.trailingZeroBitCount)) {
      untried &= untried &- 1
      if let json = try spelling(as: kind, in: &walker) { return json }
    }
    return nil
  }

  @inline(always)
  private func spelling(as kind: Kind, in walker: inout Walker) throws(Halt) -> Bytes? {
    let isString = walker.tape[node].kind == .string
    let text = isString ? try walker.tape.text(of: node) : walker.tape.spelling(of: node)
    switch kind {
    case .listedValue:
      let listed = walker.shapes.conversionTargets(shape).listedValues
      return listed.use { $0.value(resembling: text) }.map { walker.tape.quoted($0) }
    case .modelTime:
      let (times, rules) = (walker.shapes.conversionTargets(shape).times?.object, walker.options.dates)
      return times?.json(for: text, isNumber: !isString, rules, in: &walker.tape.scratch)
    case .dateTime, .date:
      let time = isString ? CalendarTime(anySpelling: text) : walker.options.dates.epoch?.time(sinceEpoch: text)
      guard var time else { return nil }
      if kind == .date { return time.isMidnight ? time.dateJSON(in: &walker.tape.scratch) : nil }
      if time.offset == nil { time.offset = walker.options.dates.zone?.offset(at: time) }
      return time.offset == nil ? nil : time.dateTimeJSON(in: &walker.tape.scratch)
    case .link: return LinkEscaper.json(for: text, &walker.tape, &walker.cleaner)
    case .base64: return Base64.json(for: text, &walker.tape.scratch)
    case .number: return number(from: text.trimmingWhitespace, &walker.tape.scratch)
    case .boolean: return Self.boolean(from: text)
    case .null: return isBlank(text) ? ("null" as StaticString).bytes : nil
    case .emptyArray: return walker.tape.hasChildren(node) ? nil : ("[]" as StaticString).bytes
    case .emptyObject: return walker.tape.hasChildren(node) ? nil : ("{}" as StaticString).bytes
    case .quoted: return walker.tape.quoted(text)
    }
  }

  /// Many decoders take neither `3.0` nor `1e2` for an integer.
  private func number(from text: Bytes, _ output: inout Buffer<UInt8>) -> Bytes? {
    guard text.isJSONNumber else { return nil }
    guard needsInteger, !text.dropFirst().allSatisfy(\.isDigit) else { return text }
    let number = ExactNumber(text)
    guard number.isWhole, number.exponent <= Self.zeroLimit else { return nil }
    output.truncate(to: 0)
    if number.isNegative { output.append(.minus) }
    for digit in number.digits { output.append(digit) }
    output.append(.digitZero, times: number.isZero ? 1 : number.exponent)
    return output.bytes
  }

  private static func boolean(from text: Bytes) -> Bytes? {
    func spells(_ word: StaticString, _ digit: StaticString) -> Bytes? {
      text.equals(digit) || text.equalsIgnoringCase(word) ? word.bytes : nil
    }
    return spells("true", "1") ?? spells("false", "0")
  }
}

extension Bytes {
  /// Whether a quoted time ends in a zone's name, or has a sign where `-08`, `+0530` or `+05:30` would begin.
  @inline(always)
  fileprivate var mayEndInOffset: Bool {
    func isSign(fromEnd distance: Int) -> Bool { self[count &- distance] == .plus || self[count &- distance] == .minus }
    return count > 7 && (!self[count &- 2].isDigit || isSign(fromEnd: 4) || isSign(fromEnd: 6) || isSign(fromEnd: 7))
  }

  /// Without the whitespace at its ends. It must be valid UTF-8.
  var trimmingWhitespace: Bytes {
    if count > 0, self[0] &- 0x21 < 0x5E, self[count &- 1] &- 0x21 < 0x5E { return self }
    var (start, end) = (0, count)
    while start < end, let next = endOfWhitespace(at: start) { start = next }
    while start < end, let last = self[start..<end].lastIndex(where: { !UTF8.isContinuation($0) }),
      endOfWhitespace(at: last) != nil
    {
      end = last
    }
    return slice(start, end)
  }

  private func endOfWhitespace(at start: Int) -> Int? {
    var end = start
    return ScalarTraits.of(nextScalar(at: &end)).contains(.whitespace) ? end : nil
  }
}
