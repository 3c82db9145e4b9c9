import Testing
import WinnowCore
import WinnowHTTP
import WinnowTestSupport

struct HeadersTests {
  private func written(_ headers: Headers) -> String {
    var output: [UInt8] = []
    headers.write(to: &output)
    return output.text
  }

  @Test(arguments: 0..<10 as Range<UInt64>) func editsAgreeWithAPlainListAndLeaveCopiesAlone(seed: UInt64) {
    var random = SeededGenerator(seed: seed)
    var (headers, model) = (Headers(), [(name: String, value: String)]())
    for step in 0..<120 {
      let (copy, before) = (headers, written(headers))
      let value = String(
        repeating: "\(step % 10)", count: Int.random(in: 0...(step % 9 == 0 ? 3000 : 30), using: &random))
      switch Int.random(in: 0..<10, using: &random) {
      case 0:
        headers.remove(.vary)
        model.removeAll { $0.name == "vary" }
      case 1:
        headers.remove(spelled: [Array("x-other".utf8)])
        model.removeAll { $0.name == "X-Other" }
      case 2:
        headers.rewrite(.link) { _ in Array(value.utf8) }
        model = model.map { $0.name == "Link" ? ($0.name, value) : $0 }
      case let kind:
        let name = ["vary", "X-Other", "Link", "X-Kept"][kind % 4]
        headers.add(name, value)
        model.append((name, value))
      }
      #expect(written(headers) == model.map { "\($0.name): \($0.value)\r\n" }.joined())
      #expect(written(copy) == before)
    }
  }

  @Test func aListRunsOverItsLinesWithoutEmptyMembers() {
    let headers = Headers(["Vary": "a ,, \tB c,", "Link": "x", "vary": ",d"])
    #expect(headers.list(.vary).map(\.text) == ["a", "B c", "d"])
    #expect(headers.contains(.vary, token: "D"))
    #expect(!headers.contains(.vary, token: "x"))
  }
}
