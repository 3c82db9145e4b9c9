import Foundation

@testable import WinnowConfig
@testable import WinnowCore
@testable import WinnowEngine
@testable import WinnowExchange
@testable import WinnowHAR
@testable import WinnowHTTP

/// Each member asks for another kind of value, so that any text meets every conversion.
private let document = """
  openapi: 3.2.0
  paths:
    /a/{p}:
      get:
        parameters:
          - {name: p, in: path, required: true, style: matrix, explode: true, schema: {type: array, items: {type: integer}}}
          - {name: q, in: query, style: deepObject, schema: {$ref: "#/components/schemas/Item"}}
          - {name: l, in: query, style: pipeDelimited, schema: {type: array, items: {type: number, maximum: 9}}}
          - {name: j, in: query, content: {application/json: {schema: {$ref: "#/components/schemas/Item"}}}}
          - {name: X-H, in: header, schema: {type: object, additionalProperties: {type: boolean}}}
          - {name: c, in: cookie, schema: {type: string, format: date}}
        responses:
          200:
            content:
              application/json: {schema: {$ref: "#/components/schemas/Item"}}
              text/event-stream: {itemSchema: {$ref: "#/components/schemas/Item"}}
              application/jsonl: {itemSchema: {$ref: "#/components/schemas/Item"}}
              application/json-seq: {itemSchema: {$ref: "#/components/schemas/Item"}}
  components:
    schemas:
      Item:
        type: object
        properties:
          id: {type: integer}
          t: {type: string, format: date-time}
          d: {type: string, format: date}
          u: {type: string, format: uri}
          e: {enum: [open, unknown]}
          b: {type: [boolean, "null"], default: true}
          o: {$ref: "#/components/schemas/Item"}
          l: {type: array, items: {$ref: "#/components/schemas/Item", required: [id]}, x-winnow: {uniqueBy: id}}
  """

private let settings = """
  openapi: api.yaml
  mode: repair
  dates: {zone: Europe/Oslo, epoch: seconds, format: milliseconds}
  """

private let snapshot: Snapshot = {
  let folder = FileManager.default.temporaryDirectory.appending(path: "winnow-fuzz-\(getpid())")
  do {
    try FileManager.default.createDirectory(at: folder, withIntermediateDirectories: true)
    defer { try? FileManager.default.removeItem(at: folder) }
    try Data(document.utf8).write(to: folder.appending(path: "api.yaml"))
    try Data(settings.utf8).write(to: folder.appending(path: "winnow.yaml"))
    return try Loader(Invocation(flags: [.config: folder.appending(path: "winnow.yaml").path])) { _, _ in [] }.load()
  } catch {
    fatalError("\(error)")
  }
}()

private var operation: Match {
  guard let match = snapshot.match(method: "GET".utf8, path: "/a/1".utf8) else { fatalError("no operation") }
  return match
}

nonisolated(unsafe) private let checker = RequestChecker()

private func rules(for input: [UInt8]) -> (contract: Contract?, options: FilterOptions) {
  var options = operation.options(forStatus: 200)
  if input.count.isMultiple(of: 2) { options.mode = .mend }
  return (operation.expectation(status: 200, mediaType: "application/json".utf8).contract, options)
}

/// Any body, under conversions, remedies and `dates`: what leaves is left alone the second time.
func fuzzValues(_ input: [UInt8]) {
  let (contract, options) = rules(for: input)
  filterAndCheck(input, contract: contract, options: options)
}

/// The first line is what is stored, and the rest a write. Whatever is put back, the write stays JSON.
func fuzzWrite(_ input: [UInt8]) {
  let stored = Array(input.prefix { $0 != .newline })
  let (body, (contract, options)) = (Array(input.dropFirst(stored.count + 1)), rules(for: input))
  for kind in [Write.Kind.whole, .partial, .mergePatch, .post] {
    let result = sharedFilter.writeBack(Write(body, kind), over: stored, contract: contract, options: options)
    guard case .changed(let merged, _) = result, isJSON(stored), isJSON(body) else { continue }
    check(isJSON(merged), "the write is no longer JSON: \(merged.text)")
  }
}

private func isJSON(_ bytes: [UInt8]) -> Bool { (try? JSONNode(json: bytes, file: "")) != nil }

/// A stream gives the same output however it is split.
func fuzzStream(_ input: [UInt8]) {
  for type in ["text/event-stream", "application/jsonl", "application/json-seq"] {
    let whole = filtered(input, as: type, pieceSize: max(input.count, 1))
    check(whole == filtered(input, as: type, pieceSize: 1 + input.count % 7), "\(type) depends on the split")
  }
}

private func filtered(_ stream: [UInt8], as type: String, pieceSize: Int) -> [UInt8] {
  let policy = ResponsePolicy(match: operation, mode: operation.mode, limits: snapshot.settings.limits)
  let head = ResponseHead(status: 200, headers: Headers(["Content-Type": type]))
  guard case .filterItems(let rules) = policy.plan(for: head, length: nil) else { fatalError("not filtered") }
  let items = ItemFilter(rules, report: policy.report(forStreamIn: rules.options.mode), budget: MemoryBudget())
  let pieces = stride(from: 0, to: stream.count, by: pieceSize).map { Array(stream[$0...].prefix(pieceSize)) }
  var output: [UInt8] = []
  for (piece, ending) in pieces.map({ ($0, nil) }) + [([], ItemFilter.Ending.complete)] {
    var batch = items.run(piece, ending: ending, with: sharedFilter, isOnLoop: false)
    output += batch.output
    while batch.status == .hasBacklog {
      batch = items.run([], ending: ending, with: sharedFilter, isOnLoop: false)
      output += batch.output
    }
  }
  return output
}

/// The rest of a request's target, and its header lines. The quick check agrees with the full one.
func fuzzParameters(_ input: [UInt8]) {
  let lines = input.split(separator: .newline, omittingEmptySubsequences: false)
  var request = RequestHead(method: "GET", target: Array("/a/".utf8) + lines[0], headers: Headers())
  for line in lines.dropFirst() { _ = line.withBytes { request.headers.add(line: $0) } }
  guard let match = snapshot.match(method: "GET".utf8, path: request.path), let contract = match.request else { return }
  let counts = [true, false].map { takesShortcut in
    checker.takesShortcut = takesShortcut
    return checker.issues(inHead: request, under: contract, match: match)?.list.count ?? 0
  }
  check(counts[0] == counts[1], "the shortcut changes the verdict")
}

/// Any bytes are entries, or not an archive, or a problem.
func fuzzHAR(_ input: [UInt8]) {
  let pipe = Pipe()
  pipe.fileHandleForWriting.write(Data(input))
  try? pipe.fileHandleForWriting.close()
  defer { try? pipe.fileHandleForReading.close() }
  guard case .archive(let reader)? = try? HARReader.open(pipe.fileHandleForReading, name: "") else { return }
  while let entry = try? reader.next() { _ = (entry.address, entry.request.body, entry.response.body) }
}
