import Foundation
import Testing
import WinnowEngine
import WinnowTestSupport

/// The real `JSONDecoder` judges what winnow does under a probed contract.
struct PromiseTests {
  private static let strangers = """
    [null,true,false,0,7,-1,1.5,3.0,70000,1e30,"","x","12","true","http://a b/","a b",[],["x"],[null],{},{"a":1},
     "2030-01-02","2030-01-02T00:00:00Z","2030-01-02T03:04:05.678Z","2030-01-02 03:04:05 +0530","2030-01-02T03:04:05"]
    """

  /// Every copy with one value replaced, or one member or item left out.
  private func copies(of node: JSONNode, with values: [JSONNode]) -> [JSONNode] {
    func each<Child>(_ children: [Child], _ variants: (Child) -> [Child]) -> [[Child]] {
      children.indices.flatMap { index in
        ([[]] + variants(children[index]).map { [$0] }).map {
          Array(children[..<index] + $0 + children[(index + 1)...])
        }
      }
    }
    let objects = each(node.members ?? []) { member in
      copies(of: member.value, with: values).map { JSONNode.Member(member.key, $0) }
    }
    return values + objects.map { JSONNode(.object($0)) }
      + each(node.items ?? []) { copies(of: $0, with: values) }.map(JSONNode.array)
  }

  @Test func whatDecodesIsUnchangedAndWhatLeavesDecodes() throws {
    let (app, feed) = (try App(Feed.self), try JSONNode(json: feedBody.bytes, file: "feed"))
    let values = try #require(try JSONNode(json: Self.strangers.bytes, file: "values").items)
    var random = SeededGenerator(seed: 1)
    let single = copies(of: feed, with: values)
    let double = single.shuffled(using: &random).prefix(10).flatMap {
      copies(of: $0, with: values).shuffled(using: &random).prefix(50)
    }
    var (threw, rescued, missed) = (0, 0, Set<String>())
    for body in ([feed] + single + double).map(\.serialized) {
      let (output, report) = app.filtered(body)
      guard !app.decodes(body) else {
        check(output == body && report.outcome == .valid, true, "\(body.string)\n\(report.full.string)")
        continue
      }
      threw += 1
      guard let output else { continue }
      do {
        _ = try app.decoder.decode(Feed.self, from: Data(output))
        rescued += 1
      } catch  where report.warnings == 0 {
        missed.insert(place(of: error))
      } catch {}
    }
    // Keys that must be numbers, and a tag that names no known case, cannot be learned beyond doubt.
    check(missed.sorted(), ["byNumber", "shade"])
    check(rescued * 4 > threw * 3, true, "\(rescued) of \(threw)")
  }

  private func place(of error: any Error) -> String {
    switch error as? DecodingError {
    case .keyNotFound(let key, _): key.stringValue
    case .typeMismatch(_, let context), .valueNotFound(_, let context), .dataCorrupted(let context):
      context.codingPath.map(\.stringValue).last { $0.count > 1 } ?? "\(error)"
    default: "shade"
    }
  }

  @Test(arguments: [
    "\u{FEFF}" + #"{"legs":4,"weeks":8}"#, #"{"legs":4,"legs":"x","weeks":8}"#, #"{"legs":4,"weeks":8,}"#,
    #"{"legs":4,"weeks":8,"bio":"cut \ud83d"}"#, "{\"legs\":4,\"weeks\":8,\"bio\":\"a\nb\"}",
    #"{"legs":4.0,"weeks":1e1}"#,
  ])
  func whatFoundationOverlooksStays(body: String) throws {
    let app = try App(Puppy.self)
    check(app.decodes(body.bytes), true)
    check(app.output(body), body)
  }

  @Test func textThatTheAppReadsIsMended() throws {
    let app = try App([String].self)
    check(app.output(#"["cut \ud83d","a\u202eb"]"#), "[\"cut \u{FFFD}\",\"ab\"]")
    check(app.output("[\"a\nb\"]"), #"["a\nb"]"#)
    check(app.output(#"["a""#), nil)
  }

  @Test func keysAreMatchedAsFoundationConvertsThem() throws {
    struct Keys: Decodable {
      let iso6391: Int
      let avatarUrl: Int?
      let has2Fa: Int?
      let homeURL: Int?
    }
    let app = try App(Keys.self)
    var random = SeededGenerator(seed: 2)
    for name in ["iso6391", "avatarurl", "has2fa", "homeurl"] {
      for _ in 0..<300 {
        let key = name.map {
          (Int.random(in: 0..<4, using: &random) == 0 ? "_" : "")
            + (Int.random(in: 0..<5, using: &random) == 0 ? $0.uppercased() : String($0))
        }.joined()
        let body =
          #"{"\#(key)":"7"\#(name == "iso6391" ? "" : #","iso_639_1":1"#),"padding":"to be well before the end"}"#
        let isRead = !app.decodes(body.bytes) && app.decodes(body.replacing(#""7""#, with: "7").bytes)
        check(app.output(body)?.contains(":7") == true, isRead, key)
      }
    }
  }

  @Test func anAddedMemberHasAKeyThatTheAppFinds() throws {
    struct Notes: Decodable {
      private enum CodingKeys: CodingKey { case lastNote, homeURL, iso6391 }

      init(from decoder: any Decoder) throws {
        let container = try decoder.container(keyedBy: CodingKeys.self)
        for key in [CodingKeys.lastNote, .homeURL, .iso6391] { _ = try container.decode(String?.self, forKey: key) }
      }
    }
    check(try App(Notes.self).output("{}"), #"{"homeURL":null,"iso6391":null,"last_note":null}"#)
  }

  @Test(arguments: [
    ("yyyy-MM-dd'T'HH:mm:ss.SSS'Z'", "2030-01-02 03:04:05+05:30", "2030-01-01T21:34:05.000Z"),
    ("yyyy-MM-dd'T'HH:mm:ss'Z'", "2030-01-02T03:04:05.999999Z", "2030-01-02T03:04:05Z"),
    ("yyyy-MM-dd'T'HH:mm:ss'Z'", "Wed, 02 Jan 2030 03:04:05 GMT", "2030-01-02T03:04:05Z"),
    ("yyyy-MM-dd HH:mm:ss", "2030-01-02T03:04:05", "2030-01-02 03:04:05"),
    ("yyyy-MM-dd", "2030-01-02T00:00:00Z", "2030-01-02"),
    // A zone or a time of day is never guessed, nor left out.
    ("yyyy-MM-dd'T'HH:mm:ssXXXXX", "2030-01-02T03:04:05", nil), ("yyyy-MM-dd HH:mm:ss", "2030-01-02T03:04:05Z", nil),
    ("yyyy-MM-dd", "2030-01-02T03:04:05Z", nil), ("yyyy-MM-dd", "soon", nil),
    ("yyyy-MM-dd", "02/01/2030", "02/01/2030"),
  ])
  func aTimeIsConvertedToASpellingThatDecodes(format: String, sent: String, expected: String?) throws {
    let formatter = DateFormatter()
    (formatter.locale, formatter.dateFormat) = (Locale(identifier: "en_US_POSIX"), format)
    let app = try App([Date].self, dates: .formatted(formatter))
    check(app.output(#"["\#(sent)"]"#), expected.map { #"["\#($0)"]"# } ?? "[]")
  }

  @Test func aTimeBecomesTheNumberThatTheAppCounts() throws {
    let body = #"["2030-01-02T03:04:05.5+01:00"]"#
    check(try App([Date].self, dates: .secondsSince1970).output(body), "[1893549845]")
    check(try App([Date].self, dates: .millisecondsSince1970).output(body), "[1893549845500]")
  }
}
