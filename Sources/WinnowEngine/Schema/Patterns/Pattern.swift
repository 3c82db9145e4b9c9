import CPCRE2
import WinnowCore

/// An ECMA-262 regular expression, compiled by PCRE2.
///
/// Compiled code is never written to again, so threads can share it (pcre2api, "Multithreading").
package final class Pattern: @unchecked Sendable {
  package let source: String
  let code: OpaquePointer
  /// False where the system forbids executable memory; PCRE2 then interprets the pattern.
  let isMachineCode: Bool
  let cost: PatternCost
  /// For a pattern such as `^https://`, which only says how a text begins.
  let onlyPrefix: Bytes?
  private var prefixStorage = Buffer<UInt8>()

  package init(_ source: String) throws(Problem) {
    let (code, cost): (OpaquePointer, PatternCost)
    do { (code, cost) = try Self.compile(source, isCompact: false) } catch {
      (code, cost) = try Self.compile(source, isCompact: true)
    }
    self.source = source
    self.code = code
    self.cost = cost
    isMachineCode = pcre2_jit_compile_8(code, PCRE2_JIT_COMPLETE) == 0
    onlyPrefix = Self.readPrefix(source, into: &prefixStorage) ? prefixStorage.bytes : nil
  }

  private static func compile(_ source: String, isCompact: Bool) throws(Problem) -> (OpaquePointer, PatternCost) {
    let (translated, cost) = try PatternTranslator.translate(source, isCompact: isCompact)
    let context = pcre2_compile_context_create_8(nil)
    defer { pcre2_compile_context_free_8(context) }
    pcre2_set_compile_extra_options_8(context, PCRE2_EXTRA_ALLOW_SURROGATE_ESCAPES)
    let options = PCRE2_UTF | PCRE2_DOLLAR_ENDONLY | PCRE2_MATCH_UNSET_BACKREF
    var error: CInt = 0
    var offset = 0
    guard let code = pcre2_compile_8(translated, translated.utf8.count, options, &error, &offset, context) else {
      var message = [UInt8](repeating: 0, count: 256)
      let length = Int(pcre2_get_error_message_8(error, &message, message.count))
      throw Problem("the pattern is not supported: \(String(decoding: message.prefix(max(length, 0)), as: UTF8.self))")
    }
    return (code, cost)
  }

  private static func readPrefix(_ source: String, into prefix: inout Buffer<UInt8>) -> Bool {
    let syntax = #"^$\.*+?()[]{}|"#.utf8
    var rest = source.utf8[...]
    guard rest.popFirst() == UInt8(ascii: "^") else { return false }
    while let byte = rest.popFirst() {
      let isEscape = byte == .backslash
      guard let literal = isEscape ? rest.popFirst() : byte, literal == .slash || syntax.contains(literal) == isEscape
      else { return false }
      prefix.append(literal)
    }
    return true
  }

  deinit { pcre2_code_free_8(code) }
}

/// Bounds the work that a pattern can do unseen, between two of its checkpoints.
struct PatternCost {
  /// For its literals and failed alternatives.
  var perCheckpoint = 0
  /// The largest minimum count: a repeat can read this far and fail.
  var longestRepeat = 0
  var comparesCaptures = false
}
