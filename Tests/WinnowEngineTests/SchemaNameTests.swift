import Testing
import WinnowContracts

@testable import WinnowEngine

struct SchemaNameTests {
  private static let files = [
    "file:///api/api.json": """
    {"openapi":"3.1.0","components":{"schemas":{"Task":{"allOf":[{"properties":{
      "tags":{"items":{"type":"string"}}, "due":{"$ref":"#/components/schemas/Plan/properties/at"},
      "by":{"$ref":"../common/user.json"}, "in":{"$ref":"../common/user.json#/$defs/Team"}}}]},
      "Plan":{"properties":{"at":{"type":"string"}}}}}}
    """,
    "file:///common/user.json": #"{"properties":{"id":{"type":"integer"}},"$defs":{"Team":{"type":"object"}}}"#,
  ]

  @Test func eachSchemaKnowsWhereItIsDeclared() throws {
    let compiler = SchemaCompiler { uri throws(Problem) in
      try JSONNode(json: Array(Self.files[uri, default: ""].utf8), file: uri)
    }
    let root = try compiler.contract(at: "file:///api/api.json#/components/schemas/Task").root
    let typed = Schema.closure(of: [root]) { $0.inPlace + $0.children }.filter { $0.kinds != nil }
    #expect(
      typed.map { "\($0.name) at \($0.name.reference) \(JSONPointer.string($0.name.pointer))" }.sorted() == [
        "../common/user.json.id at ../common/user.json /properties/id",
        "Plan.at at Plan /properties/at",
        "Task.tags.* at Task /allOf/0/properties/tags/items",
        "Team at ../common/user.json#/$defs/Team ",
      ])
  }

  @Test func aContractKnowsWhatItReachesThroughCycles() throws {
    let document = try JSONNode(
      text: """
        {"openapi":"3.1.0","A":{"items":{"$ref":"#/B"}},"B":{"items":{"$ref":"#/A"},"not":{"$ref":"#/C"}},
         "C":{"items":{"writeOnly":true,"x-winnow":{"references":{"in":"/*","route":"/r"}}}},"D":{"items":{"$ref":"#/D"}},
         "E":{"items":{"$ref":"#/B"}}}
        """)
    let compiler = SchemaCompiler { _ in document }
    let contracts = try ["A", "B", "D", "E"].map { try compiler.contract(at: "file:///api.json#/" + $0) }
    #expect(contracts.map(\.hasWriteOnly) == [true, true, false, true])
    #expect(contracts.map(\.lookupRoutes) == [["/r"], ["/r"], [], ["/r"]])
  }
}
