import Testing

@testable import WinnowEngine

struct ErrorPathTests {
  @Test(arguments: [
    (#"["a",0,"n"]"#, #"["a",0,"n"]"#), (#"["a",1,"n"]"#, #"["a"]"#), (#"["a",2,"n"]"#, #"["a",1,"n"]"#),
    (#"["a",2,"l",1]"#, #"["a",1,"l",0]"#), (#"["b",2]"#, #"["b",2]"#), (#"["a",9]"#, #"["a",9]"#),
  ])
  func aPathFollowsTheData(before: String, after: String) throws {
    let item = #"{"required":["n"],"properties":{"l":{"items":{"minimum":1}}}}"#
    let schema = #"{"properties":{"data":{"properties":{"a":{"items":\#(item)}}}}}"#
    let body = #"{"errors":[{"path":\#(before)}],"data":{"a":[{"n":1},{},{"n":3,"l":[0,1]}]}}"#
    let expected = #"{"errors":[{"path":\#(after)}],"data":{"a":[{"n":1},{"n":3,"l":[1]}]}}"#
    let filtered = try Filtered(body, schema: schema)
    #expect(
      filtered.output == expected && filtered.issues.contains("/errors/0/path/1 path replaced") == (before != after))
    #expect(try Filtered("[\(body)]", schema: #"{"items":\#(schema)}"#).output == "[\(expected)]")
  }
}
