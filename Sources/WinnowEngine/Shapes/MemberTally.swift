/// How many members there are, and how many of them are required, in one word so that one addition counts both.
struct MemberTally: BitwiseCopyable, Equatable {
  private var bits: Int

  private init(bits: Int) { self.bits = bits }
  init() { bits = 0 }

  static var optional: MemberTally { MemberTally(bits: 1) }
  static var required: MemberTally { MemberTally(bits: 1 << 32 | 1) }

  var count: Int { bits & 0xFFFF_FFFF }
  var required: Int { bits >> 32 }

  mutating func add(_ other: MemberTally) { bits &+= other.bits }
  mutating func loseOne() { bits &-= 1 }
}
