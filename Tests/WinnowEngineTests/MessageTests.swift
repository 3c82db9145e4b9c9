import Testing

@testable import WinnowEngine

struct MessageTests {
  @Test(arguments: [
    (#"{"type":"integer"}"#, #""3""#, #"must be an integer, not the string "3""#),
    (#"{"type":"integer"}"#, "3.5", "must be an integer, not the number 3.5"),
    (#"{"type":"integer"}"#, "[1]", "must be an integer, not an array"),
    (#"{"enum":[1,2]}"#, #""3""#, #"must be one of 1, 2, not "3""#),
    (
      #"{"oneOf":[{"const":"a"},{"enum":["b",3]},{"type":"null"}]}"#, #""c""#,
      #"must be one of "a", "b", 3, null, not "c""#
    ),
    (#"{"anyOf":[{"type":"string"},{"type":"null"}]}"#, "true", "must be a string or null, not true"),
    (
      #"{"oneOf":[{"properties":{"k":{"const":"a"}}},{"properties":{"k":{"enum":["b"]}}}]}"#, #"{"k":"c"}"#,
      #"matches none of the alternatives: it must be an object whose k is one of "a", "b""#
    ),
    (
      #"{"format":"date-time"}"#, #""2030-02-03T04:05:06""#,
      "must be a valid date-time, but has no time zone; the setting dates.zone can supply one in responses"
    ),
    (#"{"format":"date-time"}"#, #""2030-02-03""#, "must be a valid date-time, but has no time of day"),
    (#"{"format":"uri"}"#, #""/a""#, "must be a valid uri, but is relative"),
    (#"{"type":"integer","format":"password"}"#, #""hush""#, "must be an integer, not a string"),
  ])
  func aMessageSaysWhatIsWrongWithThisValue(schema: String, body: String, message: String) throws {
    let report = try Filtered(body, schema: schema).report
    #expect(report.issues.map(\.message) == [message])
    #expect(!report.header.text.contains("must"))
  }
}
