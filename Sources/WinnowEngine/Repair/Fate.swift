/// Where a value stands in its container.
enum Place: BitwiseCopyable {
  case root, optionalMember, requiredMember, item
  /// In a tuple or a list of numbers, where taking one out would shift the meaning of the rest.
  case positionalItem
}

/// What becomes of a value that fails and that nothing valid can replace.
enum Fate {
  case failsParent
  /// It stays, and its failures are warnings.
  case warned
  /// It stays, and its failures make the body invalid.
  case kept
  case becomesNull
  case removed

  /// - Parameter mayDelete: False in `mend`, unless the value broke a rule that was written for winnow.
  @inline(always)
  init(at place: Place, onInvalid: RepairRules.OnInvalid?, allowsNull: @autoclosure () -> Bool, mayDelete: Bool) {
    let fate: Fate =
      switch (onInvalid, place) {
      case (.keep, _): .warned
      case (.reject, _), (_, .root): .failsParent
      case (_, .requiredMember): allowsNull() ? .becomesNull : .failsParent
      case (_, .positionalItem): onInvalid == .drop ? .removed : .failsParent
      case (_, .optionalMember), (_, .item): .removed
      }
    let losesValue = fate == .becomesNull || fate == .removed
    self = losesValue && !mayDelete && onInvalid != .drop ? .kept : fate
  }
}
