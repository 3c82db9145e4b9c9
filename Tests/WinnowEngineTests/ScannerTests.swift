import Testing
import WinnowCore

@testable import WinnowEngine

/// The scanner's and the walk's loops that take many values at a time.
struct ScannerTests {
  /// Writes a random text, and lists each value as `listing(of:)` should find it.
  private struct Writer {
    var random: SeededGenerator
    let space: String
    var listing: [String] = []

    private static let keys = ["", "a", "id", "name", "fourteen_bytes", String(repeating: "k", count: 40)]
    private static let scalars = [
      "0", "7", "10", "-3", "123456789", "1234567890", "0.5", "12e3", "1E2", "true", "false", "null", #""""#, #""é""#,
      #""a\"b""#, #""\",\"""#, #"",""#,
    ]

    mutating func value(at path: String, depth: Int) -> String {
      let text: String
      switch Int.random(in: 0..<(depth < 3 ? 10 : 7), using: &random) {
      case 0..<4: text = random.pick(Self.scalars)
      case 4..<7: text = plainString()
      case 7:
        let items = (0..<Int.random(in: 0..<60, using: &random)).map { index in
          guard Int.random(in: 0..<12, using: &random) > 0 else { return value(at: "\(path)/\(index)", depth: 3) }
          let item = plainString()
          listing.append("\(path)/\(index) \(item)")
          return item
        }
        text = "[\(space)\(items.joined(separator: ",\(space)"))\(space)]"
      default:
        let members = Self.keys.filter { _ in Int.random(in: 0..<8, using: &random) > 0 }
          .map { "\"\($0)\":\(space)\(value(at: "\(path)/\($0)", depth: depth + 1))" }
        text = "{\(space)\(members.joined(separator: ",\(space)"))\(space)}"
      }
      listing.append("\(path) \(text)")
      return text
    }

    private mutating func plainString() -> String {
      "\"\(String(repeating: "x", count: Int.random(in: 0...random.pick([2, 2, 20, 100]), using: &random)))\""
    }
  }

  private func listing(of node: NodeID, at path: String, on tape: inout Tape) -> [String] {
    var lines: [String] = []
    for child in tape.children(of: node) {
      let isMember = tape[node].kind == .object
      #expect(tape.parent(of: child) == node)
      #expect(!isMember || tape.key(of: child, is: KeyName(tape.key(of: child))))
      let step = isMember ? tape.key(of: child).text : String(tape[child].keyStart)
      lines += listing(of: child, at: "\(path)/\(step)", on: &tape)
    }
    let spelling = tape.spelling(of: node).text
    #expect(tape[node].smallInteger == (spelling.count <= 9 ? Int(spelling) : nil))
    return lines + ["\(path) \(spelling)"]
  }

  @Test(arguments: ["", " ", "\r\n\t  "]) func everyValueIsFoundWhereItWasWritten(space: String) throws {
    var tape = Tape()
    for seed in 0..<150 as Range<UInt64> {
      // A new tape runs out of room in the middle of a run, and an old one expects the keys.
      if seed % 10 == 0 { tape = Tape() }
      var writer = Writer(random: SeededGenerator(seed: seed), space: space)
      try writer.value(at: "", depth: 0).withBytes { text in
        tape.reset(to: text)
        try tape.scan(maxDepth: 8)
        let found = listing(of: .root, at: "", on: &tape)
        #expect(found == writer.listing, "seed \(seed)")
      }
    }
  }

  @Test(arguments: ["01", "00", "1.", "1e", "-", "tru", "nul", "1 2", #""a"b"#, #""\x""#])
  func aBadValueIsFoundAmongExpectedKeys(value: String) {
    let padding = String(repeating: "x", count: 100)
    let items = ["1", "2", value, "3"].map { #"{"a":true,"b":\#($0),"c":"\#(padding)"}"# }
    #expect(Filtered("[\(items.joined(separator: ","))]", nil).issues == [" syntax rejected"])
  }

  @Test func plainTextEndsAtTheFirstOtherByte() {
    for byte in UInt8.min ... .max {
      for (offset, length) in [(0, 1), (3, 9), (8, 16), (15, 32), (16, 33), (20, 48), (47, 60), (70, 90), (89, 90)] {
        var text = [UInt8](repeating: UInt8(ascii: "~"), count: length)
        text[offset] = byte
        #expect(text.withBytes { $0.endOfPlainText(from: 0) } == (byte.isPlainText ? length : offset))
      }
    }
  }

  @Test func straySpacesAreFoundAtAnyLengthAndPlace() {
    var random = SeededGenerator(seed: 1)
    for _ in 0..<4000 {
      let content = String(
        (0..<Int.random(in: 0..<70, using: &random)).map { _ in Int.random(in: 0..<9, using: &random) == 0 ? " " : "a" }
      )
      let isStray = content.hasPrefix(" ") || content.hasSuffix(" ") || content.contains("  ")
      let text = "  \"\(content)\"" + String(repeating: " ", count: random.pick([0, 80]))
      #expect(text.withBytes { $0.hasStraySpace(inStringAt: 2, count: content.count + 2) } == isStray, "'\(content)'")
    }
  }

  /// The scanner can number only so many keys in one body, and begins anew between two.
  @Test func membersAreFoundAfterManyOtherKeys() throws {
    let contract = try Contract.compile(#"{"items":{"required":["n"],"properties":{"n":{"type":"integer"}}}}"#)
    let others = (0..<70_000).map { #""k\#($0)":0,"# }.joined()
    let filter = Filter()
    for members in ["", others, ""] {
      let body = Array(#"[{"n":1},{\#(members)"m":0,"n":"2"},{"m":0,"z":0,"n":"3"},{"m":4}]"#.utf8)
      let filtered = Filtered(input: body, result: filter.run(body, contract: contract, options: FilterOptions()))
      #expect(filtered.issues == ["/1/n type converted", "/2/n type converted", "/3/n required rejected"])
    }
  }
}
