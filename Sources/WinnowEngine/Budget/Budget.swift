import WinnowCore

/// The work and the stack that the body in hand may still take. All that works on the body holds a copy of this handle.
///
/// A unit of work is a nanosecond of pattern matching, or up to five of anything else.
struct Budget: BitwiseCopyable {
  private struct State: ~Copyable {
    var work = 0
    var lowestStackAddress = 0
    var isOutOfMemory = false
    var matcher = PatternMatcher()
  }

  /// SAFETY: `MemoryMeter` allocates the state and frees it. A `Filter` keeps its meter for as long as it keeps any
  /// copy of the handle, and uses them on one thread at a time.
  private let state: UnsafeMutablePointer<State>

  static func allocate() -> Budget {
    let state = UnsafeMutablePointer<State>.allocate(capacity: 1)
    state.initialize(to: State())
    return Budget(state: state)
  }

  func deallocate() { state.deinitialize(count: 1).deallocate() }

  /// In proportion to the body, so that no contract makes a body's cost grow faster than its size.
  static func work(forBodyOf size: Int) -> Int { 50_000_000 + 400 * size }

  func begin(work: Int) {
    (state.pointee.work, state.pointee.isOutOfMemory) = (work, false)
    // The other half is for what the deepest visit calls, such as comparing two deep values.
    state.pointee.lowestStackAddress = stackAddress &- ProcessResources.stackSize / 2
  }

  var isOutOfWork: Bool { state.pointee.work < 0 && !state.pointee.isOutOfMemory }

  @inline(always)
  func spend(_ work: Int) throws(Halt) {
    state.pointee.work &-= work
    if _slowPath(state.pointee.work < 0) { throw exhaustion }
  }

  /// Makes the next `spend` throw.
  func runOutOfMemory() { (state.pointee.work, state.pointee.isOutOfMemory) = (-1, true) }

  /// For each step of a recursion. A body's depth does not bound them: unions nest on one value, and a remedy can make
  /// a deeper value that needs the same remedy.
  @inline(always)
  func checkStack() throws(Halt) {
    guard _fastPath(stackAddress > state.pointee.lowestStackAddress) else { throw .tooComplex }
  }

  @inline(always)
  func matches(_ pattern: Unretained<Pattern>, _ text: Bytes) throws(Halt) -> Bool {
    var work = state.pointee.work
    let isMatch = pattern.use { state.pointee.matcher.matches($0, text, budget: &work) }
    state.pointee.work = work
    guard let isMatch else { throw exhaustion }
    return isMatch
  }

  private var exhaustion: Halt { state.pointee.isOutOfMemory ? .tooLarge : .tooComplex }

  /// A slot of varying size is on the real stack, even under AddressSanitizer.
  @inline(always)
  private var stackAddress: Int {
    withUnsafeTemporaryAllocation(byteCount: 1 &+ state.pointee.work & 1, alignment: 1) {
      Int(bitPattern: $0.baseAddress)
    }
  }
}
