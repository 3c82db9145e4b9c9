/// A node's place on its tape.
struct NodeID: BitwiseCopyable, Hashable {
  let rawValue: UInt32

  /// As a link it means none, since the root is nobody's child or sibling.
  static var root: NodeID { NodeID(rawValue: 0) }

  init(rawValue: UInt32) { self.rawValue = rawValue }
  init(index: Int) { rawValue = index.narrow }

  var index: Int { Int(rawValue) }
}

/// A key's length and, for a short one that the scanner has learnt, the number under which it keeps the key's hash.
struct KeyTag: BitwiseCopyable {
  /// A length never has the top bit, which says that the number is in the low half.
  let bits: UInt32

  init(length: UInt32) { bits = length }
  init(length: UInt8, number: UInt16) { bits = 1 << 31 | UInt32(length) << 16 | UInt32(number) }

  @inline(always)
  var number: Int? { Int32(bitPattern: bits) < 0 ? Int(bits & 0xFFFF) : nil }

  @inline(always)
  var length: UInt32 { Int32(bitPattern: bits) < 0 ? bits >> 16 & 0xFF : bits }
}

/// One value on a tape, together with its key. 32 bytes. Offsets count through the body and on into the tape's arena.
package struct Node: BitwiseCopyable {
  package enum Kind: UInt8, CaseIterable, BitwiseCopyable {
    case null, boolean
    /// A number without fraction or exponent.
    case integer
    case decimal, string, array, object

    var isNumber: Bool { self == .integer || self == .decimal }
    var isContainer: Bool { rawValue >= Kind.array.rawValue }
  }

  /// What the scanner saw in a value or key.
  struct Traits: OptionSet {
    let rawValue: UInt8

    static var escaped: Traits { Traits(rawValue: 1) }
    /// Text that `strict` may change; on a container, such text anywhere inside.
    static var suspect: Traits { Traits(rawValue: 2) }
    /// Whitespace other than U+0020.
    static var loose: Traits { Traits(rawValue: 4) }
    /// Invalid UTF-8 or a lone surrogate; on an object, a key that may need mending.
    static var malformed: Traits { Traits(rawValue: 8) }
    /// An integer whose value is in `payload`.
    static var small: Traits { Traits(rawValue: 16) }
    /// A key that is not the one in the body.
    static var renamed: Traits { Traits(rawValue: 32) }
    /// A string that is not the one in the body. Keys have the same bit as `renamed`.
    static var cleaned: Traits { renamed }
    /// A key that the contract names.
    static var declared: Traits { Traits(rawValue: 64) }
    /// A string that NFC may change. Keys have the same bit as `declared`.
    static var composable: Traits { declared }
    /// A string that went for being blank, which is all that needs saying about it.
    static var blank: Traits { Traits(rawValue: 128) }
    /// A key that was found to name no secret. Strings have the same bit as `blank`.
    static var notSecret: Traits { blank }
  }

  /// What has happened to a value since it was scanned.
  struct State: OptionSet {
    let rawValue: UInt8

    /// Stays linked, so that it can be counted, reported and restored.
    static var removed: State { State(rawValue: 1) }
    /// A container whose bytes no longer spell it.
    static var edited: State { State(rawValue: 2) }
    /// Has validities in the cache. Any edit inside clears it.
    static var remembered: State { State(rawValue: 4) }
    /// Failed its schema and is still there.
    static var invalid: State { State(rawValue: 8) }
    /// An array or item that `gather` made.
    static var gathered: State { State(rawValue: 16) }
    /// A string that was left with text that is not clean, or an object with such a key.
    static var spared: State { State(rawValue: 32) }
    /// A lone value that was made the one item of a list. In the body it stood where that list stands.
    static var wrapped: State { State(rawValue: 64) }
    static var secret: State { State(rawValue: 128) }
  }

  var kind = Kind.null
  var traits = Traits(rawValue: 0)
  var keyTraits = Traits(rawValue: 0)
  var state = State(rawValue: 0)
  /// The value as it is spelled, quotes included.
  var start: UInt32 = 0
  var end: UInt32 = 0
  /// A container's first child, a small integer's value, or where an escaped string's decoded text is kept.
  var payload: UInt32 = 0
  var next = NodeID.root
  var parent = NodeID.root
  /// A member's decoded key. An item keeps its index in the body in `keyStart`.
  var keyStart: UInt32 = 0
  var keyTag = KeyTag(length: 0)

  var keyLength: UInt32 {
    @inline(always) get { keyTag.length }
    set { keyTag = KeyTag(length: newValue) }
  }

  /// Only for a container.
  var firstChild: NodeID {
    get { NodeID(rawValue: payload) }
    set { payload = newValue.rawValue }
  }

  var isRemoved: Bool { state.contains(.removed) }
  var smallInteger: Int? { traits.contains(.small) ? Int(Int32(bitPattern: payload)) : nil }
}

extension Int {
  /// A tape's offsets and indexes fit 32 bits: see `Tape.sizeLimit`.
  @inline(always)
  var narrow: UInt32 { UInt32(truncatingIfNeeded: self) }
}
