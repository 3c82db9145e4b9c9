import WinnowCore

extension MemoryClaim {
  func grow(by count: Int) throws(BodyFault) {
    guard tryGrow(by: count) else { throw .overBudget }
  }
}
