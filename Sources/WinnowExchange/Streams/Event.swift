import WinnowCore
import WinnowHTTP

/// The fields of one server-sent event (HTML, §9.2.6), as views of its frame.
struct Event {
  private struct Line {
    let name: Bytes
    /// All that stands before the value.
    let prefix: Bytes
    let value: Bytes
    let ending: Bytes
  }

  private let frame: Bytes
  private(set) var name: Bytes?
  private var id: Bytes?
  private var retry: Bytes?
  private(set) var dataLineCount = 0
  /// Whether a line that is no field could hold part of a JSON value.
  private(set) var hasStrayJSON = false

  /// Adds the event's data to `data`.
  init(_ frame: Bytes, data: inout [UInt8]) {
    self.frame = frame
    var rest = frame
    while let line = Self.takeLine(from: &rest) {
      if line.name.equals("data") {
        if dataLineCount > 0 { data.append(.newline) }
        data.append(contentsOf: line.value)
        dataLineCount += 1
      } else if line.name.equals("event") {
        name = line.value.isEmpty ? nil : line.value
      } else if line.name.equals("id") {
        id = line.value
      } else if line.name.equals("retry") {
        retry = line.value
      } else if !line.name.isEmpty, line.name.mayHoldMembers || line.value.mayHoldMembers {
        hasStrayJSON = true
      }
    }
  }

  var isError: Bool { name?.equals("error") == true }

  /// The other fields, as the object that OpenAPI describes. An event without a name is a `message`.
  func fields(namingMessage: Bool) -> [UInt8] {
    var json: [UInt8] = []
    if let name = name?.text ?? (namingMessage ? "message" : nil) { json.appendMember("event", name) }
    if let id { json.appendMember("id", id.text) }
    if let milliseconds = retry?.decimalValue { json.appendMember("retry", milliseconds) }
    return [.openBrace] + json.dropFirst() + [.closeBrace]
  }

  /// Writes the event with other JSON as its data, which keeps to the lines that the old data had.
  /// - Parameter replacing: Gives other text for a field's value, or for a line that is no field.
  func write(data: Bytes, to output: inout [UInt8], replacing: (Bytes) -> [UInt8]? = { _ in nil }) {
    var (rest, data, linesLeft) = (frame, data, dataLineCount)
    while let line = Self.takeLine(from: &rest) {
      let isData = line.name.equals("data")
      if isData, data.isEmpty, !line.value.isEmpty { continue }
      let isField = isData || ["", "event", "id", "retry"].contains { line.name.equals($0) }
      if isField { output.append(contentsOf: line.prefix) }
      if isData {
        linesLeft -= 1
        if line.prefix.count == line.name.count { output.append(.colon) }
        output.append(onOneLine: data.take(linesLeft == 0 ? data.count : data.offset(of: .newline) ?? data.count))
        _ = data.take(1)
      } else {
        let text = (isField ? [] : Array(line.prefix)) + line.value
        output += text.withBytes(replacing) ?? text
      }
      output.append(contentsOf: line.ending)
    }
  }

  private static func takeLine(from rest: inout Bytes) -> Line? {
    guard !rest.isEmpty else { return nil }
    var content = rest.take(rest.lengthOfEventLine ?? rest.count)
    let ending = rest.take(rest.hasPrefix("\r\n") ? 2 : 1)
    let name = content.slice(0, content.firstIndex(of: .colon) ?? content.count)
    let hasSpace = name.count + 1 < content.count && content[name.count + 1] == .space
    let prefix = content.take(name.count + (hasSpace ? 2 : 1))
    return Line(name: name, prefix: prefix, value: content, ending: ending)
  }
}

extension [UInt8] {
  /// Appends JSON with spaces for its line breaks, which would be taken for framing.
  mutating func append(onOneLine json: Bytes) {
    guard json.lengthOfEventLine != nil else { return append(contentsOf: json) }
    append(contentsOf: json.lazy.map { $0.endsEventLine ? .space : $0 })
  }
}
