import WinnowContracts
import WinnowCore
import WinnowEngine
import WinnowHAR

/// What tells apart the requests of a replay that have the same `RequestKey`.
struct RequestContent {
  /// JSON, a form's fields, or else a string.
  private let body: JSONNode
  /// More than one in a batch.
  private let calls: [RemoteCall]
  /// The digits of each mask, and the URL's numbers, since a number's mask is only its digits.
  private let masks: Set<Substring>
  private let headerMasks: Set<Substring>

  init(target: ArraySlice<UInt8>, headers: [String] = [], body bytes: [UInt8], note: HARNote? = nil) {
    func object(of form: String) -> JSONNode {
      let fields = Dictionary(grouping: form.utf8.queryFields(), by: \.name)
      return JSONNode(.object(fields.map { .init($0, .string($1.map(\.value).joined(separator: "\n"))) }))
    }
    let query = target.drop { $0 != UInt8(ascii: "?") }.dropFirst()
    let isForm = bytes.contains(UInt8(ascii: "=")) && bytes.allSatisfy { $0 > .space }
    let whole = (try? JSONNode(json: bytes, file: "")) ?? (isForm ? object(of: bytes.text) : .string(bytes.text))
    // The text alone, as `application/graphql` has it.
    let requests =
      whole.items ?? [bytes.isEmpty ? object(of: query.text) : whole.string == nil ? whole : .object(["query": whole])]
    let names = note?.operation?.split(separator: ",", omittingEmptySubsequences: false).map(String.init) ?? []
    calls = requests.enumerated().compactMap { index, request in
      let name = names.count == requests.count && !names[index].isEmpty ? names[index] : nil
      return RemoteCall(request, noted: (name, note?.arguments?.child(String(index))))
    }
    // A client numbers its calls anew in each run.
    body = calls.first?.isRPC == true ? .array(requests.map { $0["params"] ?? .null }) : whole
    let url = target.text.percentDecoded
    masks = Set(
      Mask.digits(in: url + " " + whole.serialized.text)
        + url.split(whereSeparator: "/?=&".contains).filter { $0.count == 9 && Int($0) != nil })
    headerMasks = Set(headers.flatMap(Mask.digits(in:)))
  }

  /// For a recording's note.
  var operation: String? {
    // A method such as `token:get` looks like a secret, and is masked in the body.
    let names = calls.map {
      $0.identifiers["operation"] ?? $0.identifiers["method"].flatMap { $0.contains(":") ? $0 : nil } ?? ""
    }
    return names.allSatisfy(\.isEmpty) ? nil : names.joined(separator: ",")
  }

  /// The same for the arguments of each call, which are still to be masked.
  var arguments: JSONNode? {
    calls.contains { $0.arguments != nil } ? .array(calls.map { $0.arguments ?? .null }) : nil
  }

  /// What keeps a recorded request from answering this one, as in "the method add". Nil if nothing does.
  func difference(from recorded: RequestContent, _ comparison: BodyComparison) -> RemoteCall.Difference? {
    guard calls.count == recorded.calls.count else {
      let own = calls.first?.identifiers.min { $0.key < $1.key }.map { "the \($0) \($1.prefix(100))" }
      return (0, calls.count > 1 ? "a batch of \(calls.count)" : own ?? "a body that names no operation or method")
    }
    return zip(calls, recorded.calls).lazy.compactMap { $0.difference(from: $1, comparison) }.first
  }

  /// The highest wins.
  func rank(of recorded: RequestContent, _ comparison: BodyComparison) -> [Int] {
    let likeness = comparison.likeness(of: body, to: recorded.body)
    return [
      min(likeness.rawValue, 1), masks.count(where: recorded.masks.contains), likeness.rawValue,
      headerMasks.count(where: recorded.headerMasks.contains),
    ]
  }
}
