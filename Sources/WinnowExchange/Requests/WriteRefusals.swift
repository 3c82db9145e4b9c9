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

  static let boundCredentials = HTTPError(
    409,
    "Nothing was written. The write could erase values that the proxy hides from the app, and its credentials are good for "
      + "one request, so the proxy cannot read those first. Set writeBack: off for this route, or use the mode clean.")

  static let outdatedWrite = HTTPError(
    412, "Nothing was written. The resource has changed since the version in If-Match. Read it again.")

  init(_ conflict: WriteConflict) {
    let place = conflict.place.isEmpty ? "the root" : conflict.place
    let identify =
      "Give such objects an id, or name what identifies them with x-winnow: {sameBy: NAME} or {sameBy: place}"
    let (cause, cure) =
      switch conflict.cause {
      case .unpaired:
        ("it cannot be told whether the write has edited, moved or replaced the value at \(place)", identify)
      case .equalItems:
        ("the write has another number of the items that look like \(place), which differ upstream", identify)
      case .hiddenIdentity:
        ("a new item in \(place) has the identity of one that the app was not shown", "Use another id")
      case .envelope:
        (
          "it cannot be told which part of the write is the resource",
          "Send it in the form that a GET returns, or with its id or its sameBy member"
        )
      case .rebuilt:
        (
          "it changes the value at \(place), which has another form upstream",
          "Replace the whole value in one operation, unless gather made it"
        )
      case .shortenedList:
        (
          "a JSON Patch indexes into the list at \(place), from which the proxy had removed items",
          "Replace the whole list in one operation"
        )
      }
    self.init(409, erasing: cause, cure: cure)
  }

  /// `json` says why the write could not be read, if it could not.
  init(_ obstacle: WriteBack.Obstacle, of json: Result<[UInt8], BodyFault>, limits: Settings.Limits) {
    let (status, cause, cure): (Int, String, String) =
      switch (obstacle, json) {
      case (.unread, .failure(.tooLarge)): (413, "it is over \(limits.jsonBody) bytes", "Raise limits.jsonBody")
      case (.unread, .failure(.unknownCoding)): (415, "its Content-Encoding is unknown", "Send gzip or identity")
      case (.unread, _), (.outOfMemory, _): (503, "too little memory is free", "Try again, raise limits.buffered")
      case (.tooComplex, _): (413, "it is too complex", "Send less at a time, raise limits.jsonDepth")
      }
    self.init(status, erasing: cause, cure: cure)
  }

  private init(_ status: Int, erasing cause: String, cure: String) {
    self.init(
      status,
      "Nothing was written. The write could erase values that the proxy hides from the app, and they cannot be put back, "
        + "since \(cause). \(cure), or set writeBack: off for this route.")
  }
}
