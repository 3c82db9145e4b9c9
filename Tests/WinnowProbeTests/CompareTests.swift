import Foundation
import Testing
import WinnowEngine
import WinnowTestSupport

struct CompareTests {
  private struct Release: Decodable {
    let name: String
    let size: Int
    let role: Role
    let userName: String
    let createdAt: Date
    let note: String?
    let pets: [Pet]
  }

  private let api = """
    openapi: 3.0.3
    paths: {'/{page}': {get: {responses: {200: {content: {application/json: {schema: {$ref: '#/components/schemas/R'}}}}}}}}
    components:
      schemas:
        R:
          required: [name, size, role, created_at, pets]
          properties:
            name: {type: string, nullable: true}
            size: {oneOf: [{type: number, minimum: 5}, {type: boolean}]}
            role: {enum: [admin, owner, bot]}
            user_name: {type: string}
            created_at: {type: string, format: date-time}
            note: {type: string, nullable: true}
            unread: {type: string, nullable: true}
            pets: {type: array, items: {required: [pet_type], properties: {pet_type: {enum: [fish, cat]}, lives: {type: integer}}}}
    """

  @Test func eachFindingHasAnExampleThatTheDecoderThrowsOn() throws {
    let app = try App(Release.self)
    let files = ["app.json": app.document.string, "api.yaml": api, "known": "CompareTests.Release.role [enum] bot"]
    let command = ["compare", "--models", "app.json", "--openapi", "api.yaml"]
    let winnow = try WinnowProcess(
      command + ["--report", "r.json", "--junit", "j.xml", "--baseline", "known"], files: files)
    check(try winnow.exitStatus(), 1)
    check(winnow.standardOutput, contains: "Release.name`: the API may send null, and `")
    let findings = try JSONNode(json: winnow.read("r.json").bytes, file: "")["findings"]?.items ?? []
    check(
      findings.map { "\($0["path"]?.string ?? "") \($0["rule"]?.string ?? "")" }.sorted(),
      [
        "/created_at format", "/name type", "/pets/0/lives required", "/role enum", "/role enum", "/size type",
        "/size type", "/user_name required",
      ])
    check(findings.filter { app.decodes($0["example"]?.serialized ?? []) }.count, 0)
    check(winnow.standardOutput, contains: "values: \"owner\"\n")
    check(winnow.read("j.xml"), contains: #"failures="6""#)

    let same = try WinnowProcess(
      ["compare", "--models", "app.json", "--openapi", "copy.json"],
      files: [
        "app.json": app.document.string, "copy.json": app.document.string.replacing("convertFromSnakeCase", with: ""),
      ])
    check(try same.exitStatus(), 0, same.standardOutput)
  }
}
