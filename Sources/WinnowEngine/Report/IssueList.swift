import WinnowCore

/// The issues of a full report. Most are never looked at, so each becomes strings only when it is read.
package struct IssueList: RandomAccessCollection, Sendable {
  private struct Row {
    let fault: Int
    let action: Report.Action
    let kind: Node.Kind
    /// Its path and then its value lie in `text`.
    let path: Range<Int>
    let valueEnd: Int?
  }

  static var excerptLength: Int { 80 }

  private var rows: [Row] = []
  private var text: [UInt8] = []
  private var faults: [Fault]

  init(faults: [Fault] = [], capacity: Int = 0) {
    self.faults = faults
    rows.reserveCapacity(capacity)
    text.reserveCapacity(capacity * 48)
  }

  mutating func append(_ fault: Int, _ action: Report.Action, path: Bytes, kind: Node.Kind, value: Bytes?) {
    let start = text.count
    text.append(contentsOf: path)
    if let value { text.append(contentsOf: value) }
    rows.append(
      Row(
        fault: fault, action: action, kind: kind, path: start..<start + path.count,
        valueEnd: value.map { _ in text.count }))
  }

  /// Adds the issues of a value that stands at `path`, while there are fewer than `limit`.
  mutating func append(_ other: IssueList, under path: String, upTo limit: Int) {
    for row in other.rows.prefix(limit - count) {
      let fault = other.faults[row.fault]
      let known = faults.lastIndex(of: fault)
      if known == nil { faults.append(fault) }
      other.text.withBytes { text in
        let value = row.valueEnd.map { text.slice(row.path.upperBound, $0) }
        (path.utf8 + other.text[row.path]).withBytes {
          append(known ?? faults.count - 1, row.action, path: $0, kind: row.kind, value: value)
        }
      }
    }
  }

  package var startIndex: Int { 0 }
  package var endIndex: Int { rows.count }

  package subscript(index: Int) -> Report.Issue {
    let row = rows[index]
    let fault = faults[row.fault]
    let value = row.valueEnd.map { String(decoding: text[row.path.upperBound..<$0], as: UTF8.self) }
    let shown = value == Mask.stars ? nil : value
    let path = text[row.path].text
    let general =
      fault.decodingError(row.action, found: row.kind, at: path)
      ?? fault.message(about: shown, of: row.kind, row.action)
    let quoting = shown.flatMap {
      fault.decodingError(row.action, found: row.kind, $0, at: path) ?? fault.message(quoting: $0, of: row.kind)
    }
    return Report.Issue(
      path: path, rule: fault.rule.rawValue, action: row.action, message: quoting ?? general,
      messageWithoutValue: general,
      value: value?.abridged(to: Self.excerptLength), origin: fault.origin, isString: row.kind == .string)
  }

  /// About how much memory it holds.
  package var byteCount: Int { rows.capacity * MemoryLayout<Row>.stride + text.capacity }
}

extension String {
  package func abridged(to length: Int = 160) -> String {
    unicodeScalars.count > length ? String(unicodeScalars.prefix(length)) + "..." : self
  }
}
