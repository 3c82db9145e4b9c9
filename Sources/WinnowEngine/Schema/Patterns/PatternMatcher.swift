import CPCRE2
import WinnowCore

/// Runs patterns within a budget. Each thread needs its own.
///
/// PCRE2's match limit restarts at each position and counts a scan of any length as one step, so it misses quadratic
/// work. Instead the translator puts a callout wherever matching can loop or branch, and each one charges the meter.
package struct PatternMatcher: ~Copyable {
  private struct Meter {
    var budget = 0
    var position = 0
    var cost = PatternCost()

    /// Whether matching may go on.
    @inline(always)
    mutating func charge(_ checkpoint: UnsafeMutablePointer<pcre2_callout_block_8>) -> Bool {
      let current = checkpoint.pointee.current_position
      budget &-= cost.perCheckpoint &+ max(current &- position, 0)
      budget &-= min(cost.longestRepeat, checkpoint.pointee.subject_length &- current)
      position = current
      if _slowPath(cost.comparesCaptures), let offsets = checkpoint.pointee.offset_vector {
        for group in (0..<Int(checkpoint.pointee.capture_top)).dropFirst() {
          budget -= max(offsets[2 * group + 1] &- offsets[2 * group], 0) / 4
        }
      }
      return budget >= 0
    }
  }

  /// SAFETY: these four live from `init` to `deinit`, and PCRE2 reaches `meter` only during a match.
  private let meter = UnsafeMutablePointer<Meter>.allocate(capacity: 1)
  private let matchData = pcre2_match_data_create_8(1, nil)
  private let context = pcre2_match_context_create_8(nil)
  private let stack = pcre2_jit_stack_create_8(32 << 10, 1 << 20, nil)

  /// A group that repeats over a long string takes some tens of bytes of stack each time.
  private static var largestStack: Int { 256 << 20 }

  package init() {
    meter.initialize(to: Meter())
    pcre2_jit_stack_assign_8(context, nil, UnsafeMutableRawPointer(stack))
    pcre2_set_match_limit_8(context, .max)
    pcre2_set_heap_limit_8(context, UInt32(Self.largestStack >> 10))
    pcre2_set_callout_8(
      context,
      { checkpoint, meter in
        guard let checkpoint, let meter else { return PCRE2_ERROR_CALLOUT }
        return meter.assumingMemoryBound(to: Meter.self).pointee.charge(checkpoint) ? 0 : PCRE2_ERROR_CALLOUT
      }, meter)
  }

  deinit {
    pcre2_match_data_free_8(matchData)
    pcre2_match_context_free_8(context)
    pcre2_jit_stack_free_8(stack)
    meter.deallocate()
  }

  /// Whether the pattern matches anywhere in the text; nil if the budget, in about nanoseconds, ran out first.
  @inline(always)
  mutating func matches(_ pattern: Pattern, _ text: Bytes, budget: inout Int) -> Bool? {
    guard let prefix = pattern.onlyPrefix else { return search(pattern, text, budget: &budget) }
    return text.hasPrefix(prefix)
  }

  @inline(never)
  private mutating func search(_ pattern: Pattern, _ text: Bytes, budget: inout Int) -> Bool? {
    meter.pointee = Meter(budget: budget - 20 - text.count, cost: pattern.cost)
    defer { budget = meter.pointee.budget }
    guard meter.pointee.budget >= 0 else { return nil }
    var result = run(pattern, text)
    var stackSize = 4 << 20
    while result == PCRE2_ERROR_JIT_STACKLIMIT, stackSize <= Self.largestStack {
      result = run(pattern, text, onStackOf: stackSize)
      stackSize *= 4
    }
    // Zero is a match whose captures did not fit.
    return result >= 0 ? true : result == PCRE2_ERROR_NOMATCH ? false : nil
  }

  private func run(_ pattern: Pattern, _ text: Bytes) -> CInt {
    // An empty text may have no address, and PCRE2 wants one.
    let subject = text.baseAddress ?? ("" as StaticString).utf8Start
    return pattern.isMachineCode
      ? pcre2_jit_match_8(pattern.code, subject, text.count, 0, 0, matchData, context)
      : pcre2_match_8(pattern.code, subject, text.count, 0, PCRE2_NO_UTF_CHECK, matchData, context)
  }

  /// The stack is given back at once, so that one long string does not hold memory for ever.
  private func run(_ pattern: Pattern, _ text: Bytes, onStackOf size: Int) -> CInt {
    defer { MemoryMeter.release(size) }
    guard MemoryMeter.record(size) else { return PCRE2_ERROR_NOMEMORY }
    let largeStack = pcre2_jit_stack_create_8(1 << 20, size, nil)
    pcre2_jit_stack_assign_8(context, nil, UnsafeMutableRawPointer(largeStack))
    defer {
      pcre2_jit_stack_assign_8(context, nil, UnsafeMutableRawPointer(stack))
      pcre2_jit_stack_free_8(largeStack)
    }
    return run(pattern, text)
  }
}
