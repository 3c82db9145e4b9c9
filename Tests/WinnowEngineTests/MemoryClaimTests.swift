import Testing
import WinnowCore

@testable import WinnowEngine

struct MemoryClaimTests {
  /// The first claim is still held, as it is while its error is being sent.
  @Test func aBodyThatIsGivenUpLeavesItsRoomToTheOthers() {
    let (budget, limit) = (MemoryBudget(), 12 << 20)
    let body = Array(("[" + String(repeating: "0,", count: 200_000) + "0]").utf8)
    let claims = (0..<3).map { _ in MemoryClaim(on: budget, limit: limit) }
    func filter(under claim: MemoryClaim) -> Bool {
      let result = Filter().run(body, contract: nil, options: FilterOptions(), memory: MemoryShare(claim, prepaid: 0))
      return if case .unchanged = result.body { true } else { false }
    }
    #expect(claims[0].tryGrow(by: 8 << 20))
    #expect(!filter(under: claims[1]))
    #expect(claims[1].size == 0)
    claims[0].resize(to: 0)
    #expect(filter(under: claims[2]))
  }
}
