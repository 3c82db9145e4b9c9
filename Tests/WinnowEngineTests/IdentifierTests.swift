import Testing

@testable import WinnowEngine

struct IdentifierTests {
  @Test(arguments: [
    "id", "userId", "USER_ID", "next-cursor", "ETag", "eTags", "hashes", "apiKeys", "filePath", "slug", "password",
    "x_signature",
  ])
  func aMemberWithSuchANameIsLeftWithAWarning(name: String) {
    for value in [#""a\u200b""#, #"["a\u200b"]"#] {
      let filtered = Filtered(#"{"\#(name)":\#(value)}"#, nil, .strict)
      #expect(filtered.isUnchanged && filtered.report.warnings == 1)
    }
  }

  @Test(arguments: [("Ids", 2), ("Names", 0)])
  func aLongNameGoesByItsEnd(end: String, warnings: Int) {
    let name = String(repeating: "long", count: 100) + end
    #expect(Filtered(#"{"\#(name)":["a\u200b","b\u200b"]}"#, nil, .strict).report.warnings == warnings)
  }

  @Test(arguments: ["valid", "monkey", "idea", "id_name", "pathology"])
  func anyOtherIsCleaned(name: String) {
    #expect(Filtered(#"{"\#(name)":"a\u200b"}"#, nil, .strict).output == #"{"\#(name)":"a"}"#)
  }

  @Test(arguments: [
    Example(
      "a link is left, and a sentence is not", "{}", #"["https://a.example/\u200b","https://a.example/ is\u202e it"]"#,
      #"["https://a.example/\u200b","https://a.example/ is it"]"#, "/0 text warned", "/1 text sanitized"),
    Example(
      "what lies under an identifier's name is not one", "{}", #"{"key":{"title":"a\u200b"}}"#,
      #"{"key":{"title":"a"}}"#, "/key/title text sanitized"),
    Example(
      "a key goes by its clean form", "{}", #"{"val\u0001id":"a\u200b"}"#, #"{"valid":"a"}"#,
      "/val\u{1}id text sanitized", "/val\u{1}id text sanitized"),
    Example(
      "a password is left", #"{"properties":{"p":{"format":"password"}}}"#, #"{"p":"a\u200b"}"#, #"{"p":"a\u200b"}"#,
      "/p text warned"),
    Example(
      "its own profile cleans it", #"{"properties":{"id":{"x-winnow":{"text":"strict"}}}}"#, #"{"id":"a\u200b"}"#,
      #"{"id":"a"}"#, "/id text sanitized"),
    Example(
      "it is cleaned if that makes it valid", #"{"properties":{"id":{"pattern":"^a$"}}}"#, #"{"id":"a\u200b"}"#,
      #"{"id":"a"}"#, "/id text sanitized"),
    Example(
      "and converted then", #"{"properties":{"id":{"type":"integer"}}}"#, #"{"id":"1\u200b"}"#, #"{"id":1}"#,
      "/id text sanitized", "/id type converted"),
  ])
  func examples(_ example: Example) throws { try example.check(options: .strict) }
}
