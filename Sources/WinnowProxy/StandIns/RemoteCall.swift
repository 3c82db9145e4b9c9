import WinnowContracts
import WinnowCore
import WinnowEngine

/// A GraphQL operation or a JSON-RPC call. All of them go to one URL, and no answer to one will do for another.
struct RemoteCall {
  /// Of several, the one with the highest `nearness` is told.
  typealias Difference = (nearness: Int, text: String)

  /// Such as its `operation` or its `method`. A client may send only some of them.
  private(set) var identifiers: [String: String] = [:]
  private var variables = JSONNode.object([:])
  /// The literals in its text, each as an object of one member. Nil if those are not known.
  private(set) var arguments: JSONNode?
  private var isMutation = false

  private static let idNames = ["documentId", "doc_id", "queryId", "id"]
  private static let memberNames = ["query", "operationName", "variables", "extensions"] + idNames

  var isRPC: Bool { identifiers["method"] != nil }

  /// Nil for any other request.
  /// - Parameter noted: What a recording says of it, since its text may be masked or left out.
  init?(_ request: JSONNode, noted: (operation: String?, arguments: JSONNode?)) {
    if let method = request["method"]?.string,
      request["jsonrpc"] != nil || request["params"] != nil && request["id"] != nil
    {
      identifiers = ["method": noted.operation ?? method]
      return
    }
    let document = request["query"]?.string.flatMap { GraphQLDocument(Array($0.utf8)) }
    let given = request["operationName"]?.string.flatMap { $0.isEmpty ? nil : $0 }
    let operation = document?.operations.first { given == nil || $0.name == given }
    identifiers["operation"] = given ?? operation?.name ?? noted.operation ?? document?.selection
    identifiers["hash"] = Self.value(request["extensions"])?["persistedQuery"]?["sha256Hash"]?.string
    // Other APIs have members of these names too.
    if request["query"]?.string == nil, request.members?.allSatisfy({ Self.memberNames.contains($0.key) }) == true {
      let names = Self.idNames.dropLast(request.members?.count == 1 ? 1 : 0)
      identifiers["document id"] = names.lazy.compactMap { request[$0]?.string ?? request[$0]?.number }.first
    }
    guard !identifiers.isEmpty else { return nil }
    isMutation = operation?.isMutation == true
    if !isMutation { arguments = document.map { .array($0.arguments.map(Self.argument)) } ?? noted.arguments }
    if let given = Self.value(request["variables"]), !given.isNull { variables = given }
  }

  /// A recording masks it as it does any member. A long value is also secret as in `checkToken(a:)` or `a(session:)`.
  private static func argument(field: String, name: String, value: String) -> JSONNode {
    let isSecret = value.count >= 8 && (Masker.standard.isCredential(name) || SecretNames().contains(field))
    return .object([isSecret && !SecretNames().contains(name) ? "secret" : name: .string(value)])
  }

  /// A URL has JSON as text.
  private static func value(_ node: JSONNode?) -> JSONNode? {
    node?.string.flatMap { try? JSONNode(json: Array($0.utf8), file: "") } ?? node
  }

  /// What keeps a recorded call from answering this one. Nil if nothing does.
  func difference(from recorded: RemoteCall, _ comparison: BodyComparison) -> Difference? {
    let shared = identifiers.keys.sorted().filter { recorded.identifiers[$0] != nil }
    if let kind = shared.first(where: { identifiers[$0] != recorded.identifiers[$0] })
      ?? (shared.isEmpty ? identifiers.keys.min() : nil)
    {
      return (1, "the \(kind) \((identifiers[kind] ?? "").prefix(100))")
    }
    guard !isRPC, !isMutation, !recorded.isMutation else { return nil }
    // An old recording may have one mask for all the variables in a URL.
    if recorded.variables.string == nil, comparison.likeness(of: variables, to: recorded.variables) == .differs {
      let names = [variables, recorded.variables].flatMap { ($0.members ?? []).prefix(100) }.map(\.key).distinct
      let differing = names.filter {
        comparison.likeness(of: variables[$0], to: recorded.variables[$0], named: $0) == .differs
      }
      return (2, "this value of " + differing.prefix(5).map { "$" + $0.prefix(100) }.joined(separator: ", "))
    }
    guard arguments?.items != nil, recorded.arguments?.items != nil,
      comparison.likeness(of: arguments, to: recorded.arguments) == .differs
    else { return nil }
    return (2, "these arguments in the query")
  }
}
