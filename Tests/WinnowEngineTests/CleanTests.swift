import Testing
import WinnowContracts

@testable import WinnowEngine

struct CleanTests {
  @Test(arguments: [
    Example(
      "nothing is converted, filled in or removed",
      #"{"required":["a"],"properties":{"a":{"default":1,"x-winnow":{"onInvalid":"default"}},"n":{"type":"integer"},"#
        + #""d":{"maximum":1,"x-winnow":{"onInvalid":"drop"}}}}"#,
      #"{"n":"1","d":2}"#, #"{"n":"1","d":2}"#, "/a required kept", "/n type kept", "/d maximum kept"),
    Example(
      "the other bytes stay beside an override", "{}", "\u{FEFF} " + #"{"a" : NaN , "a" : "\ud800\/\u202e\u00e9"} "#,
      "\u{FEFF} " + #"{"a" : NaN , "a" : "\ud800\/\u00e9"} "#, " encoding kept", "/a syntax kept",
      "/a duplicateKey kept",
      "/a encoding kept", "/a text sanitized"),
    Example(
      "both values of a repeated key are cleaned", "{}", #"{"a":["x\u202e"],"a":"y\u202e"}"#, #"{"a":["x"],"a":"y"}"#,
      "/a duplicateKey kept", "/a/0 text sanitized", "/a text sanitized"),
    Example(
      "broken halves are not joined", "{}", #"["\udb40\u202e\udc41"]"#, "[\"\u{FFFD}\u{FFFD}\"]", "/0 encoding kept",
      "/0 text sanitized"),
    Example(
      "hidden text stays though it fails", #"{"items":{"enum":["ab"]}}"#, #"["a\u200bb"]"#, #"["a\u200bb"]"#,
      "/0 text warned", "/0 enum kept"),
    Example(
      "a member's text can only spare it",
      #"{"properties":{"a":{"x-winnow":{"text":"raw"}},"b":{"x-winnow":{"text":"line"}}}}"#,
      #"{"a":"\u202e","b":" b\u202e"}"#, #"{"a":"\u202e","b":" b"}"#, "/b text sanitized", "/b text warned"),
    Example(
      "a body is checked in the shape that it would get",
      #"{"required":["a"],"properties":{"a":{"type":"string","x-winnow":{"from":"z"}},"t":{"x-winnow":{"gather":"t{n}"}}}}"#,
      #"{"z":1,"t1":"x\u202e"}"#, #"{"z":1,"t1":"x"}"#, "/z type kept", "/t1 text sanitized"),
  ])
  func examples(_ example: Example) throws { try example.check(options: FilterOptions { $0.mode = .clean }) }

  @Test func theTextSettingAppliesToKeysToo() {
    let options = FilterOptions { ($0.mode, $0.text) = (.clean, .line) }
    #expect(Filtered(#"{"a\u200b" :" x\n y ","n":NaN}"#, nil, options).output == #"{"a" :"x y","n":NaN}"#)
  }

  @Test func aURLUnderARepeatedKeyIsMapped() {
    let options = FilterOptions { ($0.mode, $0.urlMappings) = (.clean, [("http://a", "http://b")]) }
    #expect(Filtered(#"{"u":"http://a/1","u":2}"#, nil, options).output == #"{"u":"http://b/1","u":2}"#)
  }

  @Test func aWriteOnlyValueIsKeptAndNeverShown() throws {
    let contract = try Contract.compile(
      openAPI: "3.0.3", schemas: #"{"Root":{"properties":{"p":{"writeOnly":true,"maxLength":1}}}}"#)
    let filtered = Filtered(#"{"p":"hush"}"#, contract, FilterOptions { $0.mode = .clean })
    #expect(filtered.isUnchanged && filtered.issues == ["/p writeOnly kept", "/p maxLength kept"])
    #expect(!filtered.report.full.text.contains("hush"))
  }

  @Test(arguments: [
    Example(
      "safe warns of what only strict removes", "{}", #"{"k\u202e":"a\u0001\u202e"}"#, #"{"k\u202e":"a\u0001"}"#,
      "/k\u{202E} text warned", "/k\u{202E} text sanitized", "/k\u{202E} text warned"),
    Example(
      "it goes where that makes a value valid", #"{"items":{"enum":["ab"]}}"#, #"["a\u200bb"]"#, #"["ab"]"#,
      "/0 text sanitized"),
    Example(
      "or a tag", #"{"oneOf":[{"properties":{"k":{"const":"a"}}},{"properties":{"k":{"const":"b"}}}]}"#,
      #"{"k":"b\u200b"}"#, #"{"k":"b"}"#, "/k text sanitized"),
    Example(
      "or a key that is needed", #"{"required":["id"],"properties":{"n":{}}}"#, #"{"\ufeffid":1,"\ufeffn":2}"#,
      #"{"id":1,"\ufeffn":2}"#, "/\u{FEFF}id text sanitized", "/\u{FEFF}n text warned"),
    Example(
      "or one that would be dropped", #"{"properties":{"n":{}},"additionalProperties":false}"#, #"{"\ufeffn":2}"#,
      #"{"n":2}"#, "/\u{FEFF}n text sanitized"),
    Example(
      "or one that a pattern allows", #"{"patternProperties":{"^n$":{}},"additionalProperties":false}"#,
      #"{"\ufeffn":2}"#,
      #"{"n":2}"#, "/\u{FEFF}n text sanitized"),
    Example(
      "or a list", #"{"contains":{"const":"b"}}"#, #"["b\u200b"]"#, #"["b"]"#, "/0 text sanitized"),
    Example(
      "or an object, but not its identifiers", #"{"x-winnow":{"assert":["self.a == 'x'"]}}"#,
      #"{"a":"x\u200b","id":"\u200b"}"#,
      #"{"a":"x","id":"\u200b"}"#, "/a text sanitized", "/id text warned"),
    Example(
      "or its keys", #"{"propertyNames":{"pattern":"^[a-z]+$"}}"#, #"{"b\u200b":1}"#, #"{"b":1}"#,
      "/b\u{200B} text sanitized"),
    Example(
      "base64 in other spellings is converted, and words are not", #"{"items":{"format":"byte"}}"#,
      #"["-_8","AAEC\r\nAw","AA=","hello","abd","a-b/","a b="]"#, #"["+/8=","AAECAw=="]"#, "/0 format converted",
      "/1 format converted", "/2 format rejected", "/3 format rejected", "/4 format rejected", "/5 format rejected",
      "/6 format rejected"),
  ])
  func inRepair(_ example: Example) throws { try example.check() }
}
