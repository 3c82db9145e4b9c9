import WinnowCore

/// RFC 6901.
package enum JSONPointer {
  /// The unescaped segments, or nil if `pointer` is not a JSON Pointer.
  package static func segments(_ pointer: String) -> [String]? {
    guard pointer.isEmpty || pointer.utf8.first == .slash else { return nil }
    return pointer.utf8.split(separator: .slash, omittingEmptySubsequences: false).dropFirst().map { escaped in
      var segment: [UInt8] = []
      var followsTilde = false
      for byte in escaped {
        if followsTilde, byte == UInt8(ascii: "1") {
          segment[segment.count - 1] = .slash
        } else if !followsTilde || byte != .digitZero {
          segment.append(byte)
        }
        followsTilde = byte == tilde
      }
      return String(decoding: segment, as: UTF8.self)
    }
  }

  package static func string(_ segments: [String]) -> String {
    var pointer: [UInt8] = []
    for segment in segments {
      pointer.append(.slash)
      escape(segment.utf8) { pointer.append($0) }
    }
    return String(decoding: pointer, as: UTF8.self)
  }

  @inline(always)
  static func escape(_ segment: some Sequence<UInt8>, emit: (UInt8) -> Void) {
    for byte in segment {
      if byte == tilde || byte == .slash {
        emit(tilde)
        emit(byte == tilde ? .digitZero : UInt8(ascii: "1"))
      } else {
        emit(byte)
      }
    }
  }

  private static var tilde: UInt8 { UInt8(ascii: "~") }
}
