// Reads a list of tasks into plain Codable models, toggles each, and writes it back. Argument: the base URL.
import Foundation

#if canImport(FoundationNetworking)
  import FoundationNetworking
#endif

struct Person: Codable {
  let id: Int
  let name: String
  let avatar: URL?
}

struct Todo: Codable {
  enum State: String, Codable { case open, closed, unknown }
  enum Label: String, Codable { case bug, idea }

  let id: Int
  let title: String
  var done: Bool
  let state: State
  let due: Date?
  let labels: [Label]
  let assignee: Person?
  let watchers: [Person]
}

let (decoder, encoder) = (JSONDecoder(), JSONEncoder())
decoder.dateDecodingStrategy = .iso8601
encoder.dateEncodingStrategy = .iso8601

guard let list = URL(string: CommandLine.arguments[1] + "/tasks") else { exit(2) }
for var todo in try decoder.decode([Todo].self, from: await URLSession.shared.data(from: list).0) {
  todo.done.toggle()
  var request = URLRequest(url: list.appending(path: String(todo.id)))
  request.httpMethod = "PUT"
  request.setValue("application/json", forHTTPHeaderField: "Content-Type")
  request.httpBody = try encoder.encode(todo)
  _ = try decoder.decode(Todo.self, from: await URLSession.shared.data(for: request).0)
}
