import WinnowConfig
import WinnowEngine
import WinnowHTTP

/// Why a write was not sent on. Each says first that nothing was written, so that the client may try again.
extension HTTPError {
  static func failedRead(_ what: String) -> HTTPError {
    HTTPError(
      502,
      "Nothing was written. The proxy first reads what a write would overwrite, and its GET of this URL \(what). "
        + "Try again, or set writeBack: off for this route.")
  }

  init(_ conflict: PatchConflict) {
    let cause =
      switch conflict.cause {
      case .lostItems: "indexes into a list from which the proxy had removed items, so it could hit another item"
      case .replacedValue: "leads into a value that the proxy had converted or filled in, and that the upstream lacks"
      case .movedValues: "follows one that moves values, and could erase what the proxy had removed from them"
      }
    self.init(
      409,
      "Nothing was written. The JSON Patch operation at index \(conflict.operation) \(cause). "
        + "Replace the whole list or value in one operation.")
  }

  /// `fault` is why the write could not be read, if it could not.
  init(_ obstacle: WriteBack.Obstacle, of fault: BodyFault?, limits: Settings.Limits) {
    let (status, cause, cure): (Int, String, String) =
      switch (obstacle, fault) {
      case (.unread, .tooLarge): (413, "it is over \(limits.jsonBody) bytes", "Raise limits.jsonBody")
      case (.unread, .unknownCoding): (415, "its Content-Encoding is unknown", "Send gzip or identity")
      case (.unread, _), (.outOfMemory, _): (503, "too little memory is free", "Try again, raise limits.buffered")
      case (.tooComplex, _): (413, "it is too complex", "Send less at a time, raise limits.jsonDepth")
      case (.unclearItem, _):
        (
          409, "it cannot be told which item of the write is the one that has them",
          "Save fewer changes at a time, give the items an id or uniqueBy"
        )
      case (.unclearEnvelope, _):
        (409, "it cannot be told which part of the write is the resource", "Send it in the form that a GET returns")
      }
    self.init(
      status,
      "Nothing was written. The write could erase values that the proxy hides from the app, and they cannot be put back, "
        + "since \(cause). \(cure), or set writeBack: off for this route.")
  }
}
