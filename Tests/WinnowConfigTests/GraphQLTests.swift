import Testing
import WinnowContracts

@testable import WinnowConfig

struct GraphQLTests {
  @Test(
    arguments: [
      ("", #"{"query":"query B {a}","operationName":"A"}"#, "A"), ("operationName=B", #"{"operationName":"A"}"#, "A"),
      ("x=1&operationName=A", #"{"query":"query B {a}"}"#, "A"), ("query=query+A%7Ba%7D", "", "A"),
      ("", #"{"operationName":null,"query":"mutation A($a: Int) {a}"}"#, "A"),
      ("operationName=", "subscription A{a}", "A"),
      ("", #"{"variables":{"operationName":"B","query":"query B {a}"},"x":"query","query":"query\nA @live {a}"}"#, "A"),
      ("", ##"{"query":"# query B\nfragment query on T { a(b: \"} query C\") { c } } query A { a }"}"##, "A"),
      ("", #"{"query":"\"\"\"query \" B\"\"\" query A { a }"}"#, "A"),
      ("", #"{"query":"{ query A }"}"#, nil), ("", #"{"query":"query ($A: Int) { a }"}"#, nil),
      ("", #"{"query":"red shoes"}"#, nil),
      ("", #"[{"operationName":"A"},{"operationName":"B"}]"#, nil), ("", #"{"query":"\"#, nil), ("", "", nil),
    ] as [(String, String, String?)])
  func anOperationIsKnownByItsName(query: String, body: String, name: String?) {
    #expect(GraphQL.operationName(urlQuery: ArraySlice(query.utf8), body: Array(body.utf8)) == name)
  }

  @Test func theFirstRouteThatMatchesWins() throws {
    let snapshot = try load(
      """
      routes:
        - {match: /first}
        - {match: /graphql, operation: A}
        - {match: POST /graphql, operation: B}
        - {match: /graphql}
        - {match: /graphql, operation: C}
      """)
    func name(_ operation: String) -> String? {
      snapshot.match(method: "POST".utf8, path: "/graphql".utf8, body: Array("query \(operation) {a}".utf8))?.name
    }
    #expect(["A", "B", "C", "a"].map(name) == ["/graphql A", "POST /graphql B", "/graphql", "/graphql"])
    #expect(snapshot.match("GET /graphql?operationName=A")?.name == "/graphql A")
    #expect(["POST /graphql", "POST /first"].map { snapshot.match($0)?.dependsOnBody } == [true, false])
    #expect(snapshot.overview.mistakes.map(\.position.line) == [6])
  }

  @Test(arguments: [
    #"{"query":"fragment F on A @d(o: {a: {b: 1}}) { a } query Q { ...F }"}"#,
    #"{"query":"fragment F on A { a(s: \"\"\"} \\\"\"\" }\"\"\") } query Q($a: I = {b: 1}) { a }"}"#,
    "{" + String(repeating: #""query":"","#, count: 1000) + #""query":"query Q { a }"}"#,
  ])
  func theOperationIsFoundPastOtherText(body: String) {
    #expect(GraphQL.operationName(urlQuery: [], body: Array(body.utf8)) == "Q")
  }
}
