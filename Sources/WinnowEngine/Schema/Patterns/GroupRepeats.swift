/// Spells large repeats of groups. PCRE2 compiles `(x){1,1024}` into 1,024 copies of the group, and has room for few.
///
/// Here the group is written once, as a subroutine, and further subroutines call it 32, 1,024 or more times.
struct GroupRepeats {
  private static var base: Int { 32 }

  private var subroutines: [String] = []

  /// For the end of the pattern.
  var definitions: String {
    subroutines.isEmpty ? "" : "(?(DEFINE)" + subroutines.enumerated().map { "(?<g\($0)>\($1))" }.joined() + ")"
  }

  mutating func repeating(_ group: String, _ counts: PatternReader.Counts) -> String {
    var blocks = [(call: define(group), times: 1)]
    while let last = blocks.last, last.times * Self.base <= counts.maximum ?? counts.minimum {
      blocks.append((define("\(last.call){\(Self.base)}"), last.times * Self.base))
    }
    let least = blocks.reversed().map { "\($0.call){\(counts.minimum / $0.times % Self.base)}" }.joined()
    guard let maximum = counts.maximum else { return least + blocks[0].call + "*" }
    return least + Self.atMost(maximum - counts.minimum, blocks[...])
  }

  /// Each count matches in one way only: as many of the largest block as fit, or fewer and then any smaller count.
  private static func atMost(_ count: Int, _ blocks: ArraySlice<(call: String, times: Int)>) -> String {
    guard let (call, times) = blocks.last, count > 0 else { return "" }
    let smaller = blocks.dropLast()
    guard times > 1 else { return "\(call){0,\(count)}" }
    guard count >= times else { return atMost(count, smaller) }
    let anySmaller = smaller.reversed().map { "\($0.call){0,\(base - 1)}" }.joined()
    let most = count / times
    return "(?:\(call){0,\(most - 1)}\(anySmaller)|\(call){\(most)}\(atMost(count % times, smaller)))"
  }

  private mutating func define(_ body: String) -> String {
    subroutines.append(body)
    return "(?&g\(subroutines.count - 1))"
  }
}
