import Foundation

#if canImport(FoundationNetworking)
  import FoundationNetworking
#endif

// An app with one screen, a list of books. Given a URL, it prints that screen. Given a path, it probes its models.

struct Book: Decodable {
  enum Binding: String, Decodable { case paper, cloth }

  let id: String
  let title: String
  let pageCount: Int
  let binding: Binding
  let addedAt: Date
  let cover: URL?
}

struct Shelf: Decodable { let data: [Book] }

@main
enum ShelfApp {
  static func main() async throws {
    let (decoder, argument) = (JSONDecoder(), CommandLine.arguments[1])
    (decoder.keyDecodingStrategy, decoder.dateDecodingStrategy) = (.convertFromSnakeCase, .iso8601)
    guard let url = URL(string: argument + "/records?_sort=id"), url.scheme != nil else {
      return try Winnow.write(to: argument, decoder: decoder, routes: ["GET /records": Shelf.self])
    }
    do {
      for book in try await decoder.decode(Shelf.self, from: URLSession.shared.data(from: url).0).data {
        print("\(book.title), \(book.pageCount) pages, \(book.cover == nil ? "no cover" : "a cover")")
      }
    } catch is DecodingError {
      print("Something went wrong")
    }
  }
}
