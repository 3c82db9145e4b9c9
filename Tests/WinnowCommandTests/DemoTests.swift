import Foundation
import Testing
import WinnowTestSupport

/// The sample settings, through the proxy.
struct DemoTests {
  private struct Item: Decodable {
    let id: String
  }

  private struct Meals: Decodable, Equatable {
    struct Meal: Decodable, Equatable {
      let id: String
      let name: String
      let instructions: String
      let thumb: URL?
      let ingredients: [Ingredient]
    }

    struct Ingredient: Decodable, Equatable {
      let id: Int
      let name: String
      let measure: String
    }

    let meals: [Meal]
  }

  private struct FullReport: Decodable {
    struct Issue: Decodable {
      let path: String
      let rule: String
      let action: String
      let message: String
    }

    let issues: [Issue]
  }

  private func demo(_ arguments: [String] = []) throws -> WinnowProcess {
    let winnow = try WinnowProcess(["demo", "--listen", "127.0.0.1:0"] + arguments)
    try winnow.awaitListening()
    return winnow
  }

  private func decode<Value: Decodable>(_ type: Value.Type, _ message: Message) throws -> Value {
    try JSONDecoder().decode(type, from: Data(message.body))
  }

  private func issues(of path: String, _ winnow: WinnowProcess) throws -> [FullReport.Issue] {
    try decode(FullReport.self, winnow.request("GET " + path, ["X-Validation-Mode: explain"])).issues
  }

  @Test func theBinaryAloneRunsItAndLeavesNothingBehind() throws {
    let winnow = try demo()
    try eventually("it names its rules") { winnow.standardError.contains("edits apply") }
    let name = try #require(winnow.standardError.firstMatch(of: /The rules are in (.*);/)).1
    let rules = name.hasPrefix("/") ? String(name) : winnow.folder.appending(path: name).path
    #expect(rules.contains("winnow-demo-") && FileManager.default.fileExists(atPath: rules))
    winnow.signal(SIGTERM)
    #expect(try winnow.exitStatus() == 0 && !FileManager.default.fileExists(atPath: rules))
  }

  @Test func theCatalogComesOutClean() throws {
    let winnow = try demo()
    let books = try winnow.request("GET /books")
    #expect(try decode([Item].self, books).map(\.id) == ["b1", "b2", "b4", "b8"])
    #expect(books.report?.verdict == "repaired" && books.report?.rejected == 4)
    let found = try Set(issues(of: "/books", winnow).map { "\($0.path) \($0.rule) \($0.action)" })
    let expected: Set = [
      "/1/title text sanitized", "/1/subtitle blank sanitized", "/1/totalCopies type converted",
      "/2/title minLength rejected", "/3/isbn format dropped", "/3/rating maximum dropped", "/3/pages minimum dropped",
      "/3/coverURL url dropped", "/4 assert rejected", "/5 uniqueBy rejected", "/6/id required rejected",
      "/6/availableCopies minimum rejected", "/7/pages maximum warned",
    ]
    #expect(expected.subtracting(found) == [])
    #expect(try ["b1", "b3", "b0"].map { try winnow.request("GET /books/" + $0).status } == [200, 502, 404])
  }

  @Test func loansAreCheckedAgainstTheValidatedCatalog() throws {
    let winnow = try demo()
    #expect(try decode([Item].self, winnow.request("GET /loans")).map(\.id) == ["l1", "l7"])
    let issues = try issues(of: "/loans", winnow)
    #expect(
      issues.map { "\($0.path) \($0.rule)" }.sorted() == [
        "/1/bookId references", "/2/bookId references", "/3 assert", "/4 assert", "/5/start format",
      ])
    #expect(issues.filter { $0.rule == "references" && $0.message.contains("rejected") }.map(\.path) == ["/1/bookId"])
  }

  @Test func aMealDecodesIntoAPlainStruct() throws {
    let response = try demo().request("GET /lookup.php?i=1001")
    let soup = Meals.Meal(
      id: "1001", name: "Leek and Potato Soup",
      instructions: "Soften the leeks in the butter.\nAdd the potatoes and stock, and simmer for 20 minutes.\nBlend.",
      thumb: URL(string: "https://images.meals.example/leek-soup.jpg"),
      ingredients: [
        .init(id: 1, name: "Leeks", measure: "3 large"), .init(id: 2, name: "Potatoes", measure: "400g"),
        .init(id: 3, name: "Butter", measure: "25g"), .init(id: 5, name: "Vegetable stock", measure: "1 litre"),
      ])
    let toast = Meals.Meal(
      id: "1002", name: "Toast", instructions: "Toast the bread.", thumb: nil,
      ingredients: [.init(id: 1, name: "Bread", measure: "2 slices")])
    #expect(try decode(Meals.self, response).meals == [soup, toast])
    #expect(!response.text.contains("\"str"))
  }

  @Test(arguments: [
    (#"{"meals":null}"#, #"{"meals":[]}"#),
    (
      #"{"meals":[{"idMeal":"1","strMeal":"a","strInstructions":"b""#
        + (1...6).map { #","strIngredient\#($0)":"c""# }.joined() + "}]}",
      #"{"meals":[{"id":"1","name":"a","instructions":"b","ingredients":[]}]}"#
    ),
  ])
  func mealsSurviveWhatIsMissing(input: String, expected: String) throws {
    let upstream = try ScriptedUpstream(json: input)
    #expect(try demo(["--upstream", upstream.url]).request("GET /lookup.php").text == expected)
  }

  @Test func theOpenAPIExampleWorks() throws {
    let winnow = try demo(["--config", Shared.checkout.appending(path: "config/openapi/winnow.yaml").path])
    #expect(winnow.standardError.contains("2 of 3 operations covered"))
    #expect(winnow.standardError.contains("not covered: GET /books/{id}/cover: its 2xx is image/jpeg"))
    #expect(try decode([Item].self, winnow.request("GET /books")).map(\.id) == ["b1", "b2", "b4", "b1", "b8"])
    let reported = try winnow.request("GET /books/b3")
    #expect(reported.status == 200 && reported.report?.verdict == "invalid")
  }
}
