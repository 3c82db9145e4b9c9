import Testing
import WinnowCore

@testable import WinnowEngine

struct AssertTests {
  private static let body = """
    {"a":1,"b":2.5,"s":"héé","t":true,"z":null,"l":[1,"x",null],"o":{"k":{"v":7}},"p":{"k":{"v":7.0}},"bad":"x",
     "big":9007199254740993,"huge":1e400,"at":"2030-01-01T01:00:00.5+01:00","odd key":3}
    """

  private func issues(_ rule: String) throws -> [String] {
    let schema = JSONNode.object([
      "properties": try JSONNode(text: #"{"bad":{"type":"array","x-winnow":{"onInvalid":"keep"}}}"#),
      "x-winnow": .object(["assert": .array([.string(rule)])]),
    ])
    return Filtered(Self.body, try .compile(schema)).issues.filter { !$0.hasPrefix("/bad") }
  }

  @Test(arguments: [
    "self.a < self.b", "self.a + self.b * 2 == 6", "(self.a + 1) * 2 == 4", "self.a / 4 == 0.25", "-self.a == 0 - 1",
    "self.big - 9007199254740992 == 1", "9223372036854775807 + self.a > 9223372036854775807", "self.a != '1'",
    "size(self.s) == 3 && self.l.size() == 3", "self.s + \"!\" == 'h\\u00e9é!'", "self.s < 'i'", "'it\\'s' != \"\"",
    "self.a in [3, 1]", "'x' in self.l", "!('q' in self.o)", "null in self.l", "self.o == self.p", "self.l != [1, 'x']",
    "self.l[1] == 'x'", "self['odd key'] >= 3", "[5, 6][self.a] == 6", "self.t ? self.a == 1 : false",
    "has(self.o.k.v) && has(self.z) && !has(self.no) && !has(self.no.no)", "true || self.s > 1",
    "self.z == null", "null != self.a", "self.l[2] == null", "self.z in [1, null]", "(self.t ? self.z : 1) == null",
    "size(self.l + self.l + [1]) == 7", "[1] + ['x', null] == self.l", "'x' in [] + self.l", "([1] + [2])[1] == 2",
    "duration('1s') == duration('999ms') + duration('999us') + duration('1000ns')",
    "duration('1m5ms') > duration('1m')",
    "timestamp(self.at) - timestamp('2030-01-01') == duration('0.5s')",
    "timestamp('2030-01-01') + duration('1d12h') > timestamp(self.at)",
  ])
  func holds(rule: String) throws {
    #expect(try issues(rule) == [])
    #expect(try issues("!(\(rule))") == [" assert rejected"])
  }

  @Test(arguments: [
    "self.no > 1", "self.no == null", "self.z.a != null", "self.z > 1", "self.bad == 'y'", "self.o.no.v == 1",
    "self.l[9] == 1",
  ])
  func isSkipped(rule: String) throws { #expect(try issues(rule) + issues("!(\(rule))") == []) }

  @Test(arguments: [
    ("self.a < self.b", "/1 /2"), ("self.a <= self.b", "/2"), ("self.a == self.b", "/0 /2"), ("self.a != 2", "/1"),
    ("self.a > 1 && self.b >= self.a", "/0 /2"), ("self.a < 9223372036854775807", ""),
  ])
  func countsAreCompared(rule: String, failing: String) throws {
    let schema = #"{"items":{"x-winnow":{"assert":["\#(rule)"]}}}"#
    let filtered = try Filtered(#"[{"a":-1,"b":2},{"b":2,"a":2},{"a":3,"b":2},{"b":1}]"#, schema: schema)
    #expect(filtered.report.issues.map(\.path).joined(separator: " ") == failing)
  }

  @Test(arguments: [
    "0", "-0.0", "-12.50", "100.000", "0.0000000000000001", "999999999999999999", "1.5e3", "-1234567890.1234567891",
  ])
  func aNumberIsReadAlikeInOnePass(spelling: String) throws {
    try spelling.withBytes { bytes in
      let (quick, full) = (try #require(AssertValue(spelling: bytes)), try #require(AssertValue(ExactNumber(bytes))))
      #expect(quick.compare(full) == 0)
    }
  }

  @Test(arguments: [
    "self.s > 1", "self.a / 0 == 1", "self.a.b == 1", "timestamp(self.s) != 1", "self.a", "size(1) == 1",
    "self.l + self.o == []",
  ])
  func failsByError(rule: String) throws { #expect(try issues(rule) == [" assert rejected"]) }

  @Test(arguments: ["self.huge < 1", "1e100 * 1e100 * self.a < 1"])
  func warnsBeyondDecimal(rule: String) throws { #expect(try issues(rule) == [" assert warned"]) }

  @Test(arguments: [
    ("self.a = 1", "write =="), ("a < 1", "self.a"), ("len(self.a) > 1", "unknown function"), ("self.a <", "column 9"),
    ("duration('9 days') > self.a", "90d"), ("self.a + 1", "true or false"), ("has(1)", "takes a member"),
    ("self.s == 'x", "expected '"), (String(repeating: "(", count: 40), "too deeply"),
  ])
  func doesNotLoad(rule: String, cause: String) {
    let error = #expect(throws: Problems.self) { try issues(rule) }
    #expect(error?.description.contains(cause) == true)
  }
}
