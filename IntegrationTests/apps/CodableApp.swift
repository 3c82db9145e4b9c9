import Foundation

#if canImport(FoundationNetworking)
  import FoundationNetworking
#endif

// Fetches each URL that it is given, and prints a line for each: what plain models made of it, or why they could not.

struct Task: Codable {
  enum Status: String, Codable { case open, done, unknown }

  struct Owner: Codable { let name: String }

  let id: Int
  let title: String
  let done: Bool
  let status: Status
  let created: Date
  let day: String
  let link: URL
  let score: Double?
  let tags: [String]
  let owner: Owner
  let labels: [String: String]
  let rank: Int
}

func recode<Model: Codable>(_: Model.Type, from url: URL) async throws -> Data {
  let (decoder, encoder) = (JSONDecoder(), JSONEncoder())
  (decoder.dateDecodingStrategy, encoder.dateEncodingStrategy) = (.iso8601, .iso8601)
  let (body, _) = try await URLSession.shared.data(from: url)
  // The client of an API that guards its JSON takes the guard off.
  let guardLine = Data(")]}',\n".utf8)
  let json = body.starts(with: guardLine) ? body.dropFirst(guardLine.count) : body
  return try encoder.encode(decoder.decode(Model.self, from: Data(json)))
}

for url in CommandLine.arguments.dropFirst().compactMap(URL.init(string:)) {
  do {
    let json = try await url.path == "/ping" ? recode(String.self, from: url) : recode([Task].self, from: url)
    print(String(decoding: json, as: UTF8.self))
  } catch {
    print(String(decoding: try JSONEncoder().encode(["error": "\(error)"]), as: UTF8.self))
  }
}
