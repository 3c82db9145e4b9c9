import Foundation
import WinnowEngine
import WinnowTestSupport

/// An API of tasks, its document, and recordings of it.
enum Tasks {
  static let document = """
    openapi: 3.0.3
    paths:
      /tasks: {get: {responses: {200: {content: {application/json: {schema: {type: array, items: {$ref: '\(task)'}}}}}}}}
      /export: {get: {responses: {200: {content: {application/x-ndjson: {schema: {$ref: '\(task)'}}}}}}}
      /tasks/{id}:
        get: {responses: {200: {content: {application/json: {schema: {$ref: '\(task)'}}}}}}
        delete: {responses: {204: {}}}
    components:
      schemas:
        Task:
          type: object
          required: [id]
          properties:
            id: {type: integer}
            title: {type: string}
            status: {enum: [open, done]}
            pin: {type: integer}
    """
  private static let task = "#/components/schemas/Task"

  /// A HAR file. A request without an origin goes to api.example.
  static func archive(_ entries: [(request: String, status: Int, body: String)]) -> String {
    let nodes = entries.map { request, status, body in
      let words = request.split(separator: " ").map(String.init)
      let url = words[1].hasPrefix("/") ? "https://api.example" + words[1] : words[1]
      let content = JSONNode.object(["mimeType": .string("application/json"), "text": .string(body)])
      return JSONNode.object([
        "request": .object(["method": .string(words[0]), "url": .string(url)]),
        "response": .object(["status": .integer(status), "content": content]),
      ])
    }
    return JSONNode.object(["log": .object(["entries": .array(nodes)])]).serialized.string
  }
}

extension WinnowProcess {
  /// Runs a command whose words are separated by spaces, and waits for it.
  static func finished(
    _ words: String, _ more: [String] = [], files: [String: String] = [:], environment: [String: String] = [:]
  ) throws -> WinnowProcess {
    let winnow = try WinnowProcess(
      words.split(separator: " ").map(String.init) + more,
      files: files.merging(["api.yaml": Tasks.document]) { own, _ in own },
      environment: environment)
    _ = try winnow.exitStatus()
    return winnow
  }
}
