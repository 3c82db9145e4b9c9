import WinnowCore

typealias ExpectedKey = UnsafeMutablePointer<KeyPredictor.Key>

/// Remembers what stood between one value and the next in an object: the comma, the whitespace, the key and the colon.
///
/// An API's objects repeat their keys in the same order, so the scanner can confirm all of that with a comparison or
/// two in place of scanning and hashing it. A wrong guess costs only time.
///
/// SAFETY: every guess points at `unknown` or into `keys`, and every pattern into `spellings`, none of which moves.
struct KeyPredictor: ~Copyable {
  /// The last two keys that were seen at one place. With two, an optional member is no surprise.
  struct Guesses: BitwiseCopyable {
    var first: ExpectedKey
    var second: ExpectedKey
  }

  struct Key: BitwiseCopyable {
    /// These come first, and in this order: see `Place`.
    fileprivate var next: Guesses
    fileprivate var inside: Guesses
    fileprivate(set) var pattern = SpellingPattern()
    fileprivate(set) var hash: UInt64 = 0
    /// Where the name lies in the pattern.
    fileprivate(set) var offset: UInt32 = 0
    fileprivate(set) var tag = KeyTag(length: 0)

    /// That of its last value that was a string, with the quotes.
    var stringLength = 0

    /// `offset` and `tag` in one word.
    @inline(always)
    var span: UInt64 { UInt64(tag.bits) << 32 | UInt64(offset) }
  }

  /// Where a key is expected: after another, or at the start of an object under another.
  struct Place: BitwiseCopyable {
    fileprivate let guesses: UnsafeMutablePointer<Guesses>

    @inline(always)
    init(after key: ExpectedKey) {
      guesses = UnsafeMutableRawPointer(key).assumingMemoryBound(to: Guesses.self)
    }

    /// `outer` must be a place after a key.
    @inline(always)
    init(inside outer: Place) { guesses = outer.guesses + 1 }

    @inline(always)
    func key(in input: Bytes, at start: Int) -> ExpectedKey? {
      _fastPath(start <= input.count &- 16) ? key(in: input, wellBeforeEnd: start) : nil
    }

    /// Sixteen bytes must follow.
    @inline(always)
    func key(in input: Bytes, wellBeforeEnd start: Int) -> ExpectedKey? {
      if _fastPath(guesses.pointee.first.pointee.pattern.stands(in: input, at: start)) { return guesses.pointee.first }
      return guesses.pointee.second.pointee.pattern.stands(in: input, at: start) ? guesses.pointee.second : nil
    }
  }

  private static var slotCount: Int { 1024 }
  /// How many slots a key can have. They are two apart.
  private static var ways: Int { 4 }
  private static var longestSpelling: Int { 72 }

  /// Matches nothing, and stands above the root.
  private let unknown = ExpectedKey.allocate(capacity: 1)
  /// These are sized on first use, and never move after that.
  private var keys = Buffer<Key>()
  private var spellings = Buffer<UInt8>()
  /// Sets of keys that were found to have no repeats, each as the sum of its keys' seeded 64-bit hashes.
  private var distinctSets = Buffer<UInt64>()
  /// By the numbers in key tags. A number is never given to another key while a body may hold it.
  private(set) var hashes = Buffer<UInt64>()
  private var dice: UInt64 = 0
  /// Whether `hashes` are those of the keys' names under `SnakeCase`.
  let convertsKeys: Bool

  init(convertsKeys: Bool = false) {
    self.convertsKeys = convertsKeys
    let none = Guesses(first: unknown, second: unknown)
    unknown.initialize(to: Key(next: none, inside: none))
  }

  deinit { unknown.deallocate() }

  var root: Place { Place(after: unknown) }

  /// Between two bodies. Keys that are data, such as identifiers, use the numbers up.
  mutating func renewNumbers() { if hashes.count > 1 << 14 { self = KeyPredictor(convertsKeys: convertsKeys) } }

  /// For a predictor that has learnt nothing, on a tape that takes over another's nodes.
  mutating func adoptNumbers(of other: borrowing KeyPredictor) { hashes.append(contentsOf: other.hashes.all) }

  /// Only for a set whose keys have been through `learn` or were guessed.
  @inline(always)
  func knowsAsDistinct(_ keySet: UInt64) -> Bool { distinctSets[Self.slot(for: keySet)] == keySet }

  func learnAsDistinct(_ keySet: UInt64) { distinctSets[Self.slot(for: keySet)] = keySet }

  private static func slot(for hash: UInt64) -> Int {
    Int(truncatingIfNeeded: hash) & (slotCount - 1)
  }

  /// Learns a key that was not guessed, and returns the place after it. One name has a slot for each enclosing key.
  /// - Parameter name: Its place in `spelling`, if it needs no decoding or cleaning. Others keep the chain, but never
  ///   match.
  mutating func learn(
    _ spelling: Bytes, name: Range<Int>?, hash: UInt64, at place: Place, inside outer: Place,
    tagging tag: inout KeyTag
  ) -> Place {
    if keys.isEmpty {
      keys.append(unknown.pointee, times: Self.slotCount)
      spellings.grow(toHold: Self.slotCount * Self.longestSpelling)
      distinctSets.append(0, times: Self.slotCount)
    }
    // A guess outlives what its slot held. First keys have the odd slots, so that none is taken for one with a comma.
    let isFirst = place.guesses == Place(inside: outer).guesses
    let surroundings = UInt64(UInt(bitPattern: outer.guesses)) &+ UInt64(truncatingIfNeeded: spelling.count)
    let mixed = hash &+ (surroundings &* 0x9E37_79B9_7F4A_7C15) >> 40
    let home = Self.slot(for: mixed) & ~(2 * Self.ways - 1) | (isFirst ? 1 : 0)
    var key = keys.base + home
    if let name, spelling.count <= Self.longestSpelling {
      key = find(spelling, hash: hash, among: key) ?? store(spelling, name: name, hash: hash, among: home)
      tag = key.pointee.tag
    }
    if place.guesses.pointee.first != key {
      place.guesses.pointee = Guesses(first: key, second: place.guesses.pointee.first)
    }
    return Place(after: key)
  }

  private func find(_ spelling: Bytes, hash: UInt64, among first: ExpectedKey) -> ExpectedKey? {
    for way in 0..<Self.ways where first[2 * way].hash == hash && first[2 * way].pattern.bytes.equals(spelling) {
      return first + 2 * way
    }
    return nil
  }

  /// The way is picked at random, so that keys which share a home soon stop displacing each other.
  @inline(never)
  private mutating func store(_ spelling: Bytes, name: Range<Int>, hash: UInt64, among home: Int)
    -> ExpectedKey
  {
    dice = dice &* 0x9E37_79B9_7F4A_7C15 &+ 1
    let slot = home + 2 * (Int(dice >> 40) % Self.ways)
    let copy = UnsafeMutableBufferPointer(start: spellings.base + slot * Self.longestSpelling, count: spelling.count)
    _ = copy.update(fromContentsOf: spelling)
    (keys[slot].pattern, keys[slot].hash) = (SpellingPattern(Bytes(copy)), hash)
    (keys[slot].offset, keys[slot].tag) = (name.lowerBound.narrow, KeyTag(length: name.count.narrow))
    if let number = UInt16(exactly: hashes.count) {
      keys[slot].tag = KeyTag(length: UInt8(truncatingIfNeeded: name.count), number: number)
      hashes.append(convertsKeys ? SnakeCase.hash(ofKey: spelling.slice(name.lowerBound, name.upperBound)) : hash)
    }
    return keys.base + slot
  }
}
