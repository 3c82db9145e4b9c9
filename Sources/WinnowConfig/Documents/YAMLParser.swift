import CYaml
import WinnowCore
import WinnowEngine

/// libyaml's events, as Swift values.
enum YAMLEvent {
  /// Only a plain scalar, one without quotes or a block indicator, can be anything but a string.
  case scalar(String, isPlain: Bool, tag: String?, anchor: String?)
  case alias(String)
  case collectionStart(isMapping: Bool, tag: String?, anchor: String?)
  case collectionEnd

  /// Text that is copied from a web page often has these for spaces.
  static let noBreakSpace: Character = "\u{A0}"

  /// Calls `receive` with each event in the text and the place where it starts.
  static func each(
    in text: [UInt8], file: String, _ receive: (YAMLEvent, SourcePosition) throws(Problem) -> Void
  ) throws(Problem) {
    // SAFETY: the parser points into itself and at its input, so both have addresses that last until this returns.
    let parser = UnsafeMutablePointer<yaml_parser_t>.allocate(capacity: 1)
    defer { parser.deallocate() }
    let input = UnsafeMutablePointer<UInt8>.allocate(capacity: text.count)
    defer { input.deallocate() }
    input.initialize(from: text, count: text.count)
    guard yaml_parser_initialize(parser) == 1 else { throw Problem("out of memory") }
    defer { yaml_parser_delete(parser) }
    yaml_parser_set_input_string(parser, input, text.count)

    while true {
      var raw = yaml_event_t()
      guard yaml_parser_parse(parser, &raw) == 1 else { throw problem(of: parser.pointee, in: text, file: file) }
      defer { yaml_event_delete(&raw) }
      if raw.type == YAML_STREAM_END_EVENT { return }
      if let event = YAMLEvent(raw) { try receive(event, SourcePosition(file: file, line: raw.start_mark.line + 1)) }
    }
  }

  private init?(_ raw: yaml_event_t) {
    func string(_ pointer: UnsafeMutablePointer<UInt8>?) -> String? { pointer.map { String(cString: $0) } }
    switch raw.type {
    case YAML_SCALAR_EVENT:
      let scalar = raw.data.scalar
      let text = String(decoding: UnsafeBufferPointer(start: scalar.value, count: scalar.length), as: UTF8.self)
      let isPlain = scalar.style == YAML_PLAIN_SCALAR_STYLE
      self = .scalar(text, isPlain: isPlain, tag: string(scalar.tag), anchor: string(scalar.anchor))
    case YAML_ALIAS_EVENT: self = .alias(string(raw.data.alias.anchor) ?? "")
    case YAML_SEQUENCE_START_EVENT:
      let start = raw.data.sequence_start
      self = .collectionStart(isMapping: false, tag: string(start.tag), anchor: string(start.anchor))
    case YAML_MAPPING_START_EVENT:
      let start = raw.data.mapping_start
      self = .collectionStart(isMapping: true, tag: string(start.tag), anchor: string(start.anchor))
    case YAML_SEQUENCE_END_EVENT, YAML_MAPPING_END_EVENT: self = .collectionEnd
    default: return nil
    }
  }

  private static func problem(of parser: yaml_parser_t, in text: [UInt8], file: String) -> Problem {
    let cause = parser.problem.map { String(cString: $0) } ?? "out of memory"
    if parser.error == YAML_READER_ERROR {
      let line = text.prefix(parser.problem_offset).count { $0 == .newline } + 1
      let cure = cause.hasPrefix("control") ? "" : "; save it as UTF-8 text"
      return Problem("not valid YAML: \(cause)\(cure)", at: SourcePosition(file: file, line: line))
    }
    let mark = parser.problem_mark
    var message = "not valid YAML: \(cause) at column \(mark.column + 1)"
    if let context = parser.context {
      message += ", \(String(cString: context)) from line \(parser.context_mark.line + 1)"
    }
    let lines = text.split(separator: .newline, omittingEmptySubsequences: false).prefix(mark.line + 1)
    if lines.last?.first(where: { $0 != .space }) == UInt8(ascii: "\t") {
      message += "; indent with spaces, not tabs"
    } else if let index = lines.lastIndex(where: { String(decoding: $0, as: UTF8.self).contains(noBreakSpace) }) {
      message += "; line \(index + 1) has a no-break space (U+00A0), which YAML does not take for a space"
    } else if let line = lines.last, hasBracketInText(line, upTo: mark.column) {
      message += "; put quotes around text that has { or [ in it, as in \"GET /books/{id}\""
    }
    return Problem(message, at: SourcePosition(file: file, line: mark.line + 1))
  }

  /// Whether unquoted text runs into a bracket (`/books/{id}`) or out of one (`[a-z]+`), up to where the parser stopped.
  private static func hasBracketInText(_ line: ArraySlice<UInt8>, upTo column: Int) -> Bool {
    var previous: Character = ","
    var quote: Character?
    for next in String(decoding: line, as: UTF8.self).trimmingPrefix("\u{FEFF}").prefix(column + 1) where next != " " {
      defer { previous = next }
      let startsValue = "{[,:-".contains(previous)
      if quote != nil {
        if next == quote { quote = nil }
      } else if startsValue {
        if next == "\"" || next == "'" { quote = next }
      } else if next == "{" || next == "[" {
        // After a finished value, it is a comma that is missing.
        if !"}]\"'".contains(previous) { return true }
      } else if "}]".contains(previous), !",}]".contains(next) {
        return true
      }
    }
    return false
  }
}
