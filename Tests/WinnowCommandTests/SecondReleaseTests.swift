import Foundation
import Testing
import WinnowTestSupport

/// What 0.2.0 stored opens whole, and means what it did.
struct SecondReleaseTests {
  private static func path(_ name: String) -> String { Shared.cases("0.2.0/" + name).path }
  private static func text(_ name: String) throws -> String { try String(contentsOfFile: path(name), encoding: .utf8) }
  private let document = ["--openapi", path("config/openapi/library.yaml")]

  @Test(arguments: ["config/winnow.yaml", "config/openapi/winnow.yaml", "stored/winnow.yaml"])
  func itsSettingsHaveNoProblem(file: String) throws {
    let winnow = try WinnowProcess(["lint", "--config", Self.path(file)])
    #expect(try winnow.exitStatus() == 0, "\(winnow.standardOutput)\(winnow.standardError)")
  }

  @Test func itsSettingsAmendmentsAndRecordingAnswerAsTheyDid() throws {
    // Its certificate is for no host, so the copy lacks that line.
    let settings = try Self.text("stored/winnow.yaml").replacing(/tls: .*\n/, with: "").replacing(
      "../", with: Self.path("") + "/")
    let files = try ["amendments.yaml", "traffic.har"].map { ($0, try Self.text("stored/" + $0)) }
    let winnow = try WinnowProcess.serve(settings: settings, files: Dictionary(uniqueKeysWithValues: files))
    let books = try winnow.request("GET /books")
    #expect(books.text.contains(#""rating": 7"#) && books.report?.verdict == "valid")
    #expect(try winnow.request("GET /books?api_key=other&page=2").text == "[]")
    let json = ["Content-Type: application/json"]
    #expect(try winnow.request("POST /login", json, body: Array(#"{"password":"x"}"#.utf8)).text.contains("********"))
    for name in ["Loans", "Shelf"] {
      let query = #"{"operationName":"\#(name)","query":"query \#(name) { id }"}"#
      #expect(try winnow.request("POST /graphql", json, body: Array(query.utf8)).text.contains(name))
    }
    let times = try winnow.request("GET /times")
    #expect(times.status == 201 && times["X-Made"] == "by hand")
    #expect(times.text == #"["2030-07-01T12:00:00.000+02:00","2030-02-03T04:05:06.000Z"]"#)
    #expect(try winnow.request("GET /shelf/loans").text == Self.text("config/samples/loans.json"))
  }

  @Test func itsBaselineExcusesTheSameAndIsWrittenBackUnchanged() throws {
    let (check, baseline) = (["check", Self.path("stored/traffic.har")] + document, try Self.text("stored/known.txt"))
    #expect(try WinnowProcess(check).exitStatus() == 1)
    for update in [[], ["--update-baseline"]] {
      let winnow = try WinnowProcess(check + ["--baseline", "known.txt"] + update, files: ["known.txt": baseline])
      #expect(try winnow.exitStatus() == 0 && winnow.read("known.txt") == baseline)
    }
  }

  @Test func itsAuthorityStillVouchesForTheProxy() throws {
    let files = try ["ca.pem", "intermediate.pem", "intermediate.key"].map {
      ("winnow/tls/" + $0, try Self.text("stored/tls/" + $0))
    }
    let winnow = try WinnowProcess.serve(
      upstream: "http://127.0.0.1:1", arguments: ["--tls"], files: Dictionary(uniqueKeysWithValues: files))
    #expect(files.allSatisfy { winnow.read($0) == $1 })
    #expect(throws: Never.self) { try RawSocket(port: winnow.port).startTLS(trusting: Self.path("stored/tls/ca.pem")) }
  }
}
